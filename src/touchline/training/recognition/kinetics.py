"""PyTorchVideo's Kinetics SlowFast as a model that gives features, and knows no football."""

from pathlib import Path

from touchline.models import ModelCard, save_model
from touchline.training.recognition.network import ClipNetwork
from touchline.training.recognition.presets import PRESETS
from touchline.training.recognition.recipe import write
from touchline.training.recognition.weights import read_kinetics, take_backbone
from touchline.training.weights import fill

KINETICS_CLASSES = 400


def import_kinetics(checkpoint: Path, out: Path, overwrite: bool) -> None:
    settings = PRESETS["sf-32"]
    network, tensors = ClipNetwork(settings, KINETICS_CLASSES), read_kinetics(checkpoint)
    refusal = f"{checkpoint}: not PyTorchVideo's slowfast_r50"
    take_backbone(network, tensors, refusal)
    last = {name.removeprefix("classes."): tensor for name, tensor in tensors.items()}
    fill(network.get_submodule("classes"), last, refusal)
    card = ModelCard(
        task="events",
        description=f"SlowFast R50's features, imported from {checkpoint.name}",
        labels=[],
        settings=settings.model_dump(mode="json") | {"name": "kinetics"},
        training_data=["That of the checkpoint; for the published one, Kinetics-400"],
        licence="That of the checkpoint; PyTorchVideo is under Apache-2.0",
    )
    with save_model(out, card, overwrite=overwrite) as folder:
        write(network, settings, None, folder)
