"""What SoccerDB's networks are shown: frames spread over a stretch, squeezed into squares.

Training and inference both read their clips here. The network normalises them itself.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel, PositiveFloat, PositiveInt

from touchline.domain.boxes import Boxes, Kind
from touchline.domain.size import size_of
from touchline.domain.span import Span
from touchline.media import Footage
from touchline.objects.detector import Detector

Architecture = Literal["slowfast", "nonlocal"]
Method = Literal["fc-only", "full-ft", "mt", "mt-hl-branch"]
LARGE_FRAMES_AT_ONCE = 32


class ClipSettings(BaseModel, frozen=True):
    """A network's shape, and how to read its answers.

    Attributes:
        name: Its preset.
        width: The channels of the first convolution, whose kernel is `stem` pixels wide.
        side: Of the square frames, in pixels.
        masks: Whether it has MRTS's second stream.
        method: How it learnt to find replays, if it did.
        window: The seconds that a clip covers in a whole match. None if it has learnt nothing.
        bounds: For each label, the usual seconds before and after the moment itself.
        calibration: For each label, the slope and offset that correct its logit.
    """

    architecture: Architecture
    name: str
    frames: PositiveInt
    width: PositiveInt = 64
    blocks: tuple[PositiveInt, PositiveInt, PositiveInt, PositiveInt] = (3, 4, 6, 3)
    stem: PositiveInt = 7
    side: PositiveInt = 224
    masks: bool = False
    method: Method | None = None
    window: PositiveFloat | None = None
    bounds: dict[str, tuple[float, float]] = {}
    calibration: dict[str, tuple[float, float]] = {}

    @property
    def size(self) -> tuple[int, int]:
        return self.side, self.side

    @property
    def shape(self) -> tuple[int, int, int, int]:
        """Of a clip: red, green and blue, then for MRTS the masks of players, ball and goal."""
        return self.frames, self.side, self.side, 3 + len(Kind) * self.masks

    def times(self, span: Span) -> list[float]:
        """The middle of each of `frames` equal parts of `span`."""
        return [span.start + (n + 0.5) * span.duration / self.frames for n in range(self.frames)]


def read_pictures(footage: Footage, times: Sequence[float], side: int) -> np.ndarray:
    return np.stack([frame.pixels for frame in footage.frames_at(times, (side, side))])


def draw_masks(boxes: Boxes, side: int) -> np.ndarray:
    """(side, side, kinds), with 1 in every pixel that a box touches: no ball is too small."""
    masks = np.zeros((side, side, len(Kind)), np.uint8)
    corners = boxes.clipped((side, side)).xyxy
    firsts, stops = np.floor(corners[:, :2]).astype(int), np.ceil(corners[:, 2:]).astype(int)
    for (left, top), (right, bottom), kind in zip(firsts, stops, boxes.kind, strict=True):
        masks[top:bottom, left:right, kind] = 1
    return masks


def detect_masks(detector: Detector, pixels: np.ndarray, side: int) -> np.ndarray:
    return draw_masks(detector(pixels).moved(np.divide(side, size_of(pixels))), side)


def read_masks(
    footage: Footage, times: Sequence[float], side: int, detector: Detector
) -> np.ndarray:
    """The detector's masks at each time. It looks once at a frame that several times share."""
    size, due = detector.best_size(footage.size), sorted(set(times))
    masks: dict[float, np.ndarray] = {}
    shown: dict[float, float] = {}
    for first in range(0, len(due), LARGE_FRAMES_AT_ONCE):
        some = due[first : first + LARGE_FRAMES_AT_ONCE]
        for time, frame in zip(some, footage.frames_at(some, size), strict=True):
            shown[time] = frame.time
            if frame.time not in masks:
                masks[frame.time] = detect_masks(detector, frame.pixels, side)
    return np.stack([masks[shown[time]] for time in times])
