"""Trains and runs the SoccerDB paper's two detectors, on whole frames or, for a CPU, on crops."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate.utils import send_to_device
from torch import Tensor, nn
from torch.utils.data import Dataset

from touchline.domain.boxes import Boxes, Kind, LabelledPicture
from touchline.domain.size import Size, scaled, size_of
from touchline.media import resize
from touchline.metrics.objects import Matches
from touchline.models import Model
from touchline.objects.datasets import read_at_size
from touchline.objects.detector import DetectorSettings
from touchline.objects.scaling import Find
from touchline.training.device import device_of, torch_device
from touchline.training.loop import fit
from touchline.training.objects.crops import Crop, Crops
from touchline.training.objects.fpn import Faster, Retina, Target
from touchline.training.objects.presets import Preset
from touchline.training.objects.weights import load_weights
from touchline.training.run import Run
from touchline.training.weights import WEIGHTS_FILE

SHORT_SIDE, LONG_SIDE = 800, 1333
CROP_SIDE, CHECKED_CROPS = 160, 120
Pictures = Sequence[LabelledPicture]


class _Trainee(nn.Module):
    """Gives the loss from `forward`, which is what several devices keep in step."""

    def __init__(self, detector: Any, fixed_statistics: bool) -> None:
        super().__init__()
        self.detector, self.fixed_statistics = detector, fixed_statistics

    def forward(self, pictures: list[Tensor], targets: list[Target]) -> Tensor:
        if self.fixed_statistics:  # the batches are too small to measure their own
            self.detector.backbone.body.eval()
        return torch.stack(list(self.detector.losses(pictures, targets).values())).sum()


class _Frames(Dataset[Crop]):
    """Whole frames at the paper's size, mirrored at random unless `fixed`."""

    def __init__(self, pictures: Pictures, fixed: bool = False) -> None:
        self.pictures, self.fixed = pictures, fixed

    def __len__(self) -> int:
        return len(self.pictures)

    def __getitem__(self, index: int) -> Crop:
        picture = self.pictures[index]
        size = _paper_size(picture.size)
        pixels, scale = read_at_size(picture.path, size), np.divide(size, picture.size)
        parts = [each.moved(scale).clipped(size) for each in (picture.boxes, picture.ignored)]
        if not self.fixed and torch.rand(()) < 0.5:
            pixels, parts = pixels[:, ::-1], [each.moved((-1, 1), (size[0], 0)) for each in parts]
        boxes, ignored = parts
        return Crop(pixels.copy(), boxes[boxes.sizes.min(1) >= 1], ignored, picture.kinds)


def _paper_size(size: Size) -> Size:
    return scaled(size, min(SHORT_SIDE / min(size), LONG_SIDE / max(size)))


def build_paper(settings: DetectorSettings, pretrained: bool) -> nn.Module:
    """On crops it has a narrow pyramid, and anchors that fit a wide view's players."""
    design = Retina if settings.design == "retinanet" else Faster
    width, anchor = (256, 32) if settings.whole_frames else (64, 14)
    network = design(settings.backbone, pretrained, width, anchor)
    return network.to(memory_format=torch.channels_last)


def fit_paper(
    network: nn.Module, train: Pictures, valid: Pictures, preset: Preset, run: Run
) -> None:
    examples: Crops | _Frames = _Frames(train)
    checks: Crops | _Frames = _Frames(valid, fixed=True)
    if preset.crops:
        examples = Crops(train, CROP_SIDE, preset.crops)
        checks = Crops(valid, CROP_SIDE, min(CHECKED_CROPS, preset.crops), fixed=True)

    def validate(trainee: Any) -> float:
        labels, found = [], []
        for crop in (checks[index] for index in range(len(checks))):
            size = size_of(crop.pixels)
            labels.append(LabelledPicture(Path(), size, crop.boxes, crop.kinds, crop.ignored))
            found.append(_run(trainee.detector, crop.pixels))
        return Matches(labels, found).scores().ap or 0.0

    trainee = _Trainee(network, preset.pretrained)
    fit(
        trainee,
        examples,
        lambda t, batch: t(*batch),
        validate,
        preset.schedule,
        run,
        collate=collate_pictures,
    )


def paper_find(network: nn.Module, settings: DetectorSettings, device: torch.device) -> Find:
    network.eval().to(device)

    def find(pixels: np.ndarray, lowest: float) -> Boxes:
        own = size_of(pixels)
        size = _paper_size(own) if settings.whole_frames else own
        boxes = _run(network, resize(pixels, size)).moved(np.divide(own, size))
        return boxes[boxes.score >= lowest]

    return lambda pictures, lowest: [find(pixels, lowest) for pixels in pictures]


def load_paper(model: Model) -> Find:
    settings = model.settings(DetectorSettings)
    network = build_paper(settings, pretrained=False)
    load_weights(network, str(model.file(WEIGHTS_FILE)))
    return paper_find(network, settings, torch_device())


def _run(network: nn.Module, pixels: np.ndarray) -> Boxes:
    with torch.no_grad():
        (found,) = send_to_device(network([_tensor(pixels).to(device_of(network))]), "cpu")
    boxes = Boxes.of(found["boxes"].numpy(), found["labels"].numpy() - 1, found["scores"].numpy())
    return boxes[boxes.kind >= 0]


def _tensor(pixels: np.ndarray) -> Tensor:
    return torch.tensor(pixels).permute(2, 0, 1) / 255


def collate_pictures(crops: list[Crop]) -> tuple[list[Tensor], list[Target]]:
    targets = [
        {
            "boxes": torch.tensor(crop.boxes.xyxy),
            "labels": torch.tensor(crop.boxes.kind).long() + 1,
            "ignored": torch.tensor(crop.ignored.xyxy),
            "ignored_labels": torch.tensor(crop.ignored.kind).long() + 1,
            "unlabelled": torch.tensor([kind not in crop.kinds for kind in Kind]),
        }
        for crop in crops
    ]
    return [_tensor(crop.pixels) for crop in crops], targets
