"""The sizes at which a picture is looked at.

A network that learnt from small crops finds things up to about 150 pixels. Close-ups hold larger
ones, so it also sees two reduced copies, which together add an eighth to the work.
"""

from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image

from touchline.domain.boxes import Boxes, Kind, overlaps
from touchline.domain.size import Size, scale_to, scaled
from touchline.metrics.overlap import unrepeated

WORKING_PIXELS = 1280 * 720
REDUCTIONS = (1, 3, 7)
SIZES = {Kind.PLAYER: (36, 150), Kind.BALL: (10, 48), Kind.GOAL: (36, 150)}
"""The longest sides that are taken from one copy. Smaller things are left to a larger copy."""
SAME_OBJECT = {Kind.PLAYER: 0.55, Kind.BALL: 0.1, Kind.GOAL: 0.2}
MOST_BOXES = 100

Find = Callable[[Sequence[np.ndarray], float], list[Boxes]]
"""A network: takes pictures of one size, and the lowest score wanted."""


def working_scale(size: Size) -> float:
    """What to scale a picture by, so that it has the area of a 720p frame."""
    return scale_to(size, WORKING_PIXELS)


def working_size(size: Size) -> Size:
    return scaled(size, working_scale(size))


def find_at_every_size(find: Find, pictures: Sequence[np.ndarray], lowest: float) -> list[Boxes]:
    images, found = [Image.fromarray(pixels) for pixels in pictures], []
    for reduction in REDUCTIONS:
        copies = pictures if reduction == 1 else [np.asarray(i.reduce(reduction)) for i in images]
        found.append([_fitting(boxes, reduction) for boxes in find(copies, lowest)])
    return [without_repeats(Boxes.join(parts)) for parts in zip(*found, strict=True)]


def _fitting(boxes: Boxes, reduction: int) -> Boxes:
    least, most = np.array([SIZES[kind] for kind in Kind])[boxes.kind].T
    length = boxes.sizes.max(1)
    large_enough = (length >= least) | (reduction == REDUCTIONS[0])
    small_enough = (length <= most) | (reduction == REDUCTIONS[-1])
    return boxes[large_enough & small_enough].moved(reduction)


def without_repeats(boxes: Boxes) -> Boxes:
    """The best box of each object, best first."""
    boxes = boxes[np.argsort(-boxes.score, kind="stable")[: 3 * MOST_BOXES]]
    limits = np.array([SAME_OBJECT[kind] for kind in Kind])[boxes.kind]
    same = (overlaps(boxes.xyxy, boxes.xyxy) > limits) & (boxes.kind == boxes.kind[:, None])
    return boxes[unrepeated(same)][:MOST_BOXES]
