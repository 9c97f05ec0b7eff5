"""`models import`: the published VARS checkpoint as a model that the plain install runs."""

from pathlib import Path

from touchline.models import Model, open_model
from touchline.models.card import check_model_output
from touchline.system.extras import require_train_extra
from touchline.system.output import StrPath, check_output


def import_model(checkpoint: StrPath, out: StrPath, *, overwrite: bool = False) -> Model:
    """Convert `14_model.pth.tar`, or another checkpoint of that network.

    Raises:
        ModelError: The file is no checkpoint, or one of another network, which is then named.
    """
    require_train_extra("importing a checkpoint")
    check_model_output(Path(out), overwrite)
    check_output(Path(out), overwrite=overwrite, inputs=[Path(checkpoint)])
    from touchline.training.fouls.vars_checkpoint import import_checkpoint

    import_checkpoint(Path(checkpoint), Path(out), overwrite)
    return open_model(Path(out))
