"""`models import`: a published VARS or SlowFast checkpoint as a model that needs no torch."""

from pathlib import Path

from touchline.models import Model, open_model
from touchline.models.card import check_model_output
from touchline.system.extras import require_train_extra
from touchline.system.output import check_output
from touchline.system.paths import StrPath


def import_model(checkpoint: StrPath, out: StrPath, *, overwrite: bool = False) -> Model:
    """Convert VARS's `14_model.pth.tar` or PyTorchVideo's `SLOWFAST_8x8_R50.pyth`, or their like.

    The first becomes a foul model. The second gives features for `train proposals`.

    Raises:
        ModelError: The file is no checkpoint, or one of another network, which is then named.
    """
    require_train_extra("importing a checkpoint")
    check_model_output(Path(out), overwrite)
    check_output(Path(out), overwrite=overwrite, inputs=[Path(checkpoint)])
    from touchline.training.fouls.vars_checkpoint import import_checkpoint
    from touchline.training.recognition.kinetics import import_kinetics
    from touchline.training.recognition.weights import is_slowfast
    from touchline.training.weights import read_tensors

    convert = import_kinetics if is_slowfast(read_tensors(Path(checkpoint))) else import_checkpoint
    convert(Path(checkpoint), Path(out), overwrite)
    return open_model(Path(out))
