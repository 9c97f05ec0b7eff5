"""Exports encoders, and remembers the frozen ones, which many runs share."""

import copy
import hashlib
import tempfile
from importlib.metadata import version
from pathlib import Path

import torch
from platformdirs import user_cache_path
from torch import Tensor, nn

from touchline.domain.errors import ModelError
from touchline.models.hub import strip_weights
from touchline.system.output import whole
from touchline.training.export import export_network
from touchline.training.fouls.encoders import Backbone


class _OneClip(nn.Module):
    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.backbone = backbone.eval().for_export()

    def forward(self, pictures: Tensor) -> Tensor:
        return self.backbone(pictures[None])[0]


def export_encoder(backbone: Backbone, path: Path) -> None:
    """Write the file that `fouls.encoder.Encoder` runs. `backbone` is of no use afterwards."""
    width, height = backbone.size
    frames = 2 if backbone.per_frame else backbone.frames
    noise = torch.Generator().manual_seed(0)
    pictures = torch.randint(256, (frames, height, width, 3), generator=noise, dtype=torch.uint8)
    try:
        export_network(_OneClip(backbone), [pictures], path, [(0,) if backbone.per_frame else ()])
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise ModelError(f"this encoder cannot be exported to ONNX: {cause}") from error


def check_export(backbone: Backbone) -> None:
    """Export a copy, so that hours of fine-tuning do not end in a network that cannot be saved."""
    with tempfile.TemporaryDirectory() as folder:
        export_encoder(copy.deepcopy(backbone), Path(folder, "trial.onnx"))


def frozen_graph(backbone: Backbone) -> Path:
    """The exported encoder in the user's cache, less the weights that the hub holds."""
    form = [backbone, backbone.size, backbone.per_frame or backbone.frames, backbone.source]
    digest = hashlib.sha256(repr([version("touchline"), *form]).encode())
    for tensor in backbone.state_dict().values():
        digest.update(tensor.contiguous().numpy())
    path = user_cache_path("touchline") / "encoders" / f"{digest.hexdigest()[:20]}.onnx"
    if not path.is_file():
        with whole(path, overwrite=True) as draft:
            export_encoder(backbone, draft)
            if backbone.source:
                strip_weights(draft, backbone.source)
    return path
