"""Finds players, the ball and goals in one picture."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np
from pydantic import BaseModel

from touchline.domain.boxes import NONE, Boxes, Kind
from touchline.domain.size import Size, size_of
from touchline.media import resize
from touchline.models import NETWORK_FILE, Model, Network, open_model
from touchline.models.probabilities import calibrated
from touchline.objects.cells import find_centres
from touchline.objects.plausible import in_context
from touchline.objects.scaling import Find, find_at_every_size, working_size
from touchline.system.paths import StrPath

TASK = BUNDLED = "objects"
MIN_SCORE = 0.25
SURE = 0.5
LOWEST_RAW_SCORE = 0.07
GPU_BATCH = 8
Design = Literal["centres", "retinanet", "faster-rcnn"]


class DetectorSettings(BaseModel):
    """A detector's design, and how to read its answers.

    Attributes:
        whole_frames: It learnt from whole frames, not crops, and needs no reduced copies.
        roles: Whether it learnt to tell goalkeepers and referees from outfield players.
        calibration: For each kind, the slope and offset that correct the log-odds of its scores.
    """

    design: Design
    backbone: str
    whole_frames: bool = False
    roles: bool = False
    calibration: dict[str, tuple[float, float]] = {}


def find_boxes(
    find: Find, settings: DetectorSettings, labels: list[str], pictures: Sequence[np.ndarray]
) -> list[Boxes]:
    """Every candidate in each of pictures of one size, best first, in their pixels."""
    if settings.whole_frames:
        found = find(pictures, LOWEST_RAW_SCORE)
    else:
        size = size_of(pictures[0])
        working = working_size(size)
        copies = [resize(pixels, working) for pixels in pictures]
        found = find_at_every_size(find, copies, LOWEST_RAW_SCORE)
        found = [boxes.moved(np.divide(size, working)) for boxes in found]
    return [_ranked(*pair, settings, labels) for pair in zip(found, pictures, strict=True)]


def _ranked(
    boxes: Boxes, pixels: np.ndarray, settings: DetectorSettings, labels: list[str]
) -> Boxes:
    boxes = boxes.clipped(size_of(pixels))
    learnt = np.array([kind.label in labels for kind in Kind])[boxes.kind]
    boxes = in_context(boxes[learnt & (boxes.sizes.min(1) > 0)], pixels)
    lines = np.array([settings.calibration.get(kind.label, (1.0, 0.0)) for kind in Kind])
    score = calibrated(boxes.score, *lines[boxes.kind].T)
    boxes = boxes.having(score=score, role=boxes.role if settings.roles else NONE)
    return boxes[np.argsort(-score, kind="stable")]


class Detector:
    """A detection model as a function of pictures.

    Args:
        find: Runs a network that is not an ONNX file; see `touchline.load_detector`.
    """

    def __init__(self, model: StrPath | Model = BUNDLED, find: Find | None = None) -> None:
        self.model = model if isinstance(model, Model) else open_model(model, TASK)
        self.settings = self.model.settings(DetectorSettings)
        self.kinds = [kind for kind in Kind if kind.label in self.model.card.labels]
        self.batch = 1
        if find is None:
            network = Network(self.model.file(NETWORK_FILE))
            find, self.batch = partial(find_centres, network), GPU_BATCH if network.on_gpu else 1
        self._find = find

    def best_size(self, size: Size) -> Size:
        """The size at which to decode pictures of `size` for this detector."""
        return size if self.settings.whole_frames else working_size(size)

    def __call__(self, pixels: np.ndarray, min_score: float = MIN_SCORE) -> Boxes:
        """The boxes in (height, width, 3) RGB bytes, best first."""
        return self.each([pixels], min_score)[0]

    def each(self, pictures: Sequence[np.ndarray], min_score: float = MIN_SCORE) -> list[Boxes]:
        """The boxes in each of pictures of one size. `batch` of them at once are quickest."""
        found = find_boxes(self._find, self.settings, self.model.card.labels, pictures)
        return [boxes[boxes.score >= min_score] for boxes in found]
