"""Makes a Touchline model of the checkpoint that VARS's authors publish."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.video import mvit_v2_s

from touchline.domain.errors import ModelError
from touchline.domain.foul import Action, Sanction
from touchline.fouls.settings import (
    ACTION,
    ENCODER_FILE,
    HEADS_FILE,
    SANCTION,
    EncoderSettings,
    FoulSettings,
    Head,
    Sampling,
)
from touchline.models import ModelCard, save_model
from touchline.training.fouls.encoders import FULL_FRAME, MViT
from touchline.training.fouls.exporting import export_encoder
from touchline.training.fouls.heads import export_heads
from touchline.training.weights import fill, read_tensors

# Of a clip at 25 frames a second with the contact at frame 75.
FRAMES = (63, 65, 66, 68, 69, 71, 72, 74, 75, 77, 78, 80, 81, 83, 84, 86)
SCALED, CROP = (256, 454), 224
WIDTH = 400  # The Kinetics classifier stays on the encoder, so its 400 logits are the features.
ROOT = "mvnetwork."
ENCODER = "aggregation_model.model."
ATTENTION = "aggregation_model.attention_weights"

# A key's start, and the network that it gives away.
_OTHER_NETWORKS = {
    "vision_tower.": "X-VARS (CLIP ViT-L/14, one view)",
    "mvaggregate.": "OpenSportsLib's single-task VARS",
    f"{ROOT}{ENCODER}stem.3.": "VARS with R(2+1)D",
    f"{ROOT}{ENCODER}stem.": "VARS with R3D or MC3",
    f"{ROOT}{ENCODER}features.": "VARS with S3D",
    "conv_proj.": "a bare MViT, which train fouls takes as --weights",
}


def import_checkpoint(checkpoint: Path, out: Path, overwrite: bool) -> None:
    tensors = read_tensors(checkpoint)
    refusal = f"{checkpoint}: not VARS with MViTv2-S and attention pooling"
    if other := _other_network(tensors):
        raise ModelError(f"{refusal}, but {other}")
    own = {key.removeprefix(ROOT): tensor for key, tensor in tensors.items()}
    mvit, heads = mvit_v2_s(), _VarsHeads()
    fill(heads, own, refusal)
    fill(mvit, {key.removeprefix(ENCODER): tensor for key, tensor in own.items()}, refusal)
    with save_model(out, _card(checkpoint), overwrite=overwrite) as folder:
        export_encoder(_CroppingMViT(mvit), folder / ENCODER_FILE)
        export_heads(heads, WIDTH, folder / HEADS_FILE)


def _other_network(tensors: dict[str, Tensor]) -> str | None:
    for start, name in _OTHER_NETWORKS.items():
        if any(key.startswith(start) for key in tensors):
            return name
    if not any(key.startswith(ROOT) for key in tensors):
        return f"a network whose weights start with {next(iter(tensors))}"
    return None if ROOT + ATTENTION in tensors else "VARS with mean or max pooling"


def _card(checkpoint: Path) -> ModelCard:
    settings = FoulSettings(
        sampling=Sampling(offsets=tuple((frame - 75) / 25 for frame in FRAMES), size=FULL_FRAME),
        encoder=EncoderSettings(name="mvit", per_frame=False),
        heads={ACTION: Head(labels=tuple(Action)), SANCTION: Head(labels=tuple(Sanction))},
        caveats=(
            "This model sees only the middle half of the picture's width.",
            "Its probabilities are the checkpoint's own, and are not calibrated.",
        ),
    )
    return ModelCard(
        task="fouls",
        description=f"VARS (MViTv2-S, attention pooling), imported from {checkpoint.name}",
        labels=[*Action, *Sanction],
        settings=settings.model_dump(mode="json"),
        training_data=["That of the checkpoint; for the published one, SoccerNet-MVFoul"],
        licence="That of the checkpoint; SoccerNet/sn-mvfoul is under GPL-3.0",
    )


class _CroppingMViT(MViT):
    """torchvision's Kinetics steps, which the checkpoint learnt with: enlarge, then crop."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__(network, (CROP, CROP), len(FRAMES))
        self.size = FULL_FRAME

    def encode(self, clips: Tensor) -> Tensor:
        scaled = functional.interpolate(clips[0], SCALED, mode="bilinear")
        top, left = ((side - CROP) // 2 for side in SCALED)
        return super().encode(scaled[None, :, :, top : top + CROP, left : left + CROP])


class _VarsHeads(nn.Module):
    """`Heads`' inputs and outputs, with the checkpoint's layers and its names for them."""

    def __init__(self) -> None:
        super().__init__()
        self.aggregation_model = nn.ParameterDict({"attention_weights": torch.zeros(WIDTH, WIDTH)})
        self.inter, self.fc_action, self.fc_offence = (
            nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, outputs))
            for outputs in (WIDTH, len(Action), len(Sanction))
        )

    def forward(self, features: Tensor, replay: Tensor, present: Tensor) -> tuple[Tensor, ...]:
        views = features.mean(2) @ self.aggregation_model["attention_weights"]
        agreement = (views @ views.mT).relu().sum(1) * present
        weights = agreement / agreement.sum(1, keepdim=True)
        trunk = self.inter((views * weights[..., None]).sum(1))
        return weights, torch.zeros_like(replay), self.fc_action(trunk), self.fc_offence(trunk)
