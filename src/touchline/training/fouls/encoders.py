"""The encoders, by name. Each maps clips of bytes to features."""

import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from touchline.domain.errors import ModelError
from touchline.domain.size import Size
from touchline.models.hub import WEIGHTS_FILE, HubSource, keep_hub_quiet
from touchline.training.fouls.mvit import LeanMViT
from touchline.training.weights import load_weights

FULL_FRAME = (398, 224)
DINOV2 = "facebook/dinov2-small"
ALIASES = {
    "dinov2": DINOV2,
    "xclip": "microsoft/xclip-base-patch32",
    "resnet": "timm/resnet18.a1_in1k",
}
CHOICES = "dinov2-ball, dinov2, xclip, resnet, r2plus1d, mvit, timm/NAME, OWNER/NAME or a folder"
# 16:9 in whole patches.
_SIZE_BY_PATCH = {14: (266, 154), 16: (304, 176), 32: (384, 224)}


class Backbone(nn.Module):
    """Maps (clips, frames, height, width, 3) bytes to (clips, steps, width) features.

    Attributes:
        per_frame: Each frame is a step of its own; otherwise a clip has one step, or one a frame.
        source: Where the plain install can fetch the weights, as long as they are not fine-tuned.
    """

    per_frame = False
    source: HubSource | None = None

    def __init__(self, size: Size, frames: int, mean: Sequence[float], std: Sequence[float]):
        super().__init__()
        self.size, self.frames = size, frames
        self.mean = nn.Buffer(255 * torch.tensor(mean).reshape(3, 1, 1))
        self.std = nn.Buffer(255 * torch.tensor(std).reshape(3, 1, 1))

    def forward(self, clips: Tensor) -> Tensor:
        return self.encode((clips.permute(0, 1, 4, 2, 3).float() - self.mean) / self.std)

    def encode(self, clips: Tensor) -> Tensor:
        """Takes normalised (clips, frames, 3, height, width)."""
        raise NotImplementedError

    def for_export(self) -> "Backbone":
        """The same function of one clip, in the form that runs best once exported."""
        return self


def build_encoder(
    name: str, size: Size | None, frames: int | None, weights: Path | None
) -> Backbone:
    """Load a pretrained encoder. `size` and `frames` default to what suits it."""
    name = ALIASES.get(name, name)
    keep_hub_quiet()
    if name not in ("mvit", "r2plus1d") and "/" not in name and not Path(name).is_dir():
        raise ModelError(f"unknown encoder {name!r}; choose {CHOICES}")
    try:
        if name == "mvit":
            return MViT.pretrained(size or FULL_FRAME, frames or 16, weights)
        if name == "r2plus1d":
            return _R2Plus1D(size or (200, 112), frames or 16, weights)
        if name.startswith("timm/"):
            return _Timm(name.removeprefix("timm/"), size or FULL_FRAME, frames or 8, weights)
        return HubModel(name, size, frames, weights)
    except (OSError, RuntimeError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise ModelError(
            f"the encoder {name} cannot be loaded ({cause}); without a connection, "
            "give its weights with --weights, or its folder as --encoder"
        ) from error


class MViT(Backbone):
    """MViTv2-S. Its positions are relative, so it takes other sizes than it learnt at."""

    def __init__(self, network: Any, size: Size, frames: int) -> None:
        super().__init__(size, frames, [0.45] * 3, [0.225] * 3)
        network.pos_encoding.spatial_size = (-(-size[1] // 4), -(-size[0] // 4))
        network.pos_encoding.temporal_size = -(-frames // 2)
        self.network = network

    @classmethod
    def pretrained(cls, size: Size, frames: int, weights: Path | None) -> "MViT":
        network = _kinetics("mvit_v2_s", weights)
        network.head = nn.Identity()
        return cls(network, size, frames)

    def encode(self, clips: Tensor) -> Tensor:
        return self.network(clips.transpose(1, 2))[:, None]

    def for_export(self) -> Backbone:
        self.network = LeanMViT(self.network)
        return self


class _R2Plus1D(Backbone):
    def __init__(self, size: Size, frames: int, weights: Path | None) -> None:
        super().__init__(size, frames, (0.43216, 0.394666, 0.37645), (0.22803, 0.22145, 0.216989))
        self.network = _kinetics("r2plus1d_18", weights)
        self.network.fc = nn.Identity()

    def encode(self, clips: Tensor) -> Tensor:
        return self.network(clips.transpose(1, 2))[:, None]


def _kinetics(name: str, weights: Path | None) -> Any:
    from torchvision.models import get_model

    network = get_model(name, weights=None if weights else "KINETICS400_V1")
    if weights:
        load_weights(network, weights, name)
    return network


class _Timm(Backbone):
    per_frame = True

    def __init__(self, name: str, size: Size, frames: int, weights: Path | None) -> None:
        import timm

        network = timm.create_model(name, pretrained=weights is None)
        if weights:
            load_weights(network, weights, name)
        network.reset_classifier(0)
        known = network.pretrained_cfg
        super().__init__(size, frames, known["mean"], known["std"])
        self.network = network
        self.fixed_size = known["input_size"][1:] if known.get("fixed_input_size") else None

    def encode(self, clips: Tensor) -> Tensor:
        pictures = _squeezed(clips.flatten(0, 1), self.fixed_size)
        return self.network(pictures).unflatten(0, clips.shape[:2])


class HubModel(Backbone):
    """A transformers model of pictures or of video, or the vision half of a model with text."""

    def __init__(self, name: str, size: Size | None, frames: int | None, weights: Path | None):
        network, pixels = _from_hub(name, weights)
        config = network.config
        own_frames = getattr(config, "num_frames", None)
        self.is_xclip = config.model_type == "xclip_vision_model"
        self.takes_clips = bool(own_frames) and not self.is_xclip
        if self.takes_clips and frames not in (None, own_frames):
            raise ModelError(f"{name} takes {own_frames} frames, not {frames}")
        stretches = "interpolate_pos_encoding" in inspect.signature(network.forward).parameters
        self.options = {"interpolate_pos_encoding": True} if stretches else {}
        any_size = stretches or config.model_type.startswith("dino")
        side = None if any_size else getattr(config, "image_size", None)
        self.fixed_size = (side, side) if isinstance(side, int) else side
        size = size or _SIZE_BY_PATCH.get(getattr(config, "patch_size", 0), FULL_FRAME)
        super().__init__(size, frames or own_frames or 8, pixels["image_mean"], pixels["image_std"])
        self.network, self.per_frame = network, not own_frames
        self.source = None if weights or Path(name).is_dir() else _source_of(name)
        for layer in network.encoder.layers if self.is_xclip else ():
            layer.num_frames = self.frames

    def encode(self, clips: Tensor) -> Tensor:
        """The first token and the mean of the others, for each frame or for the clip."""
        pictures = _squeezed(clips.flatten(0, 1), self.fixed_size)
        given = pictures.unflatten(0, clips.shape[:2]) if self.takes_clips else pictures
        tokens = self.network(given, **self.options).last_hidden_state
        if tokens.ndim == 4:
            tokens = tokens.flatten(2).mT
        features = torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], -1)
        return features.unflatten(0, (len(clips), -1))


def _from_hub(name: str, weights: Path | None) -> tuple[Any, dict[str, Any]]:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    whole = transformers.AutoModel.from_pretrained(
        name, dtype=torch.float32, attn_implementation="eager"
    )
    if weights:
        load_weights(whole, weights, name)
    pixels, _ = transformers.ImageProcessingMixin.get_image_processor_dict(name)
    return getattr(whole, "vision_model", whole), pixels


def _source_of(repository: str) -> HubSource | None:
    """The commit that was just loaded, if its weights are one safetensors file."""
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(repository, WEIGHTS_FILE)
    if not isinstance(path, str):
        return None
    return HubSource(repository=repository, revision=Path(path).parent.name)


def _squeezed(pictures: Tensor, size: Sequence[int] | None) -> Tensor:
    """For networks with one input size. Squeezing keeps the frame's full width in sight."""
    return functional.interpolate(pictures, tuple(size), mode="bilinear") if size else pictures
