"""COCO's average precision by class and by size, as in SoccerDB's Tables 4 and 5."""

import copy
import io
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from touchline.domain.boxes import Boxes, Kind, LabelledPicture

_SIZES = ("small", "medium", "large")


@dataclass(frozen=True)
class Precision:
    """Out of 100, over IoU 0.5 to 0.95 and at 0.5. None where nothing is labelled."""

    ap: float | None
    ap50: float | None


@dataclass(frozen=True)
class ObjectScores(Precision):
    """The means over classes, and their parts. Goalkeepers and referees count as players."""

    classes: dict[str, Precision]
    sizes: dict[str, Precision]
    pictures: int
    boxes: dict[str, int]


class Matches:
    """Detections matched to labels once, so that any draw of the pictures can be scored.

    A detection of a kind that a picture's data set does not label is neither right nor wrong.
    """

    def __init__(self, pictures: Sequence[LabelledPicture], found: Sequence[Boxes]) -> None:
        self.pictures = pictures
        pairs = zip(pictures, found, strict=True)
        judged = [boxes[np.isin(boxes.kind, list(picture.kinds))] for picture, boxes in pairs]
        with redirect_stdout(io.StringIO()):  # pycocotools narrates its work
            labels = _index([each.boxes for each in pictures], [each.ignored for each in pictures])
            self._evaluation = COCOeval(labels, _index(judged), "bbox")
            self._evaluation.params.maxDets = [100]
            self._evaluation.evaluate()
        self._table = np.array(self._evaluation.evalImgs).reshape(len(Kind), -1, len(pictures))

    def scores(self, chosen: Iterable[int] | None = None) -> ObjectScores:
        """Score the pictures at these indices, which may repeat, or else all of them."""
        indices = list(range(len(self.pictures)) if chosen is None else chosen)
        drawn = copy.copy(self._evaluation)
        drawn.params = drawn._paramsEval = copy.copy(drawn.params)
        drawn.params.imgIds = list(range(len(indices)))
        drawn.evalImgs = self._table[..., indices].ravel().tolist()
        with redirect_stdout(io.StringIO()):
            drawn.accumulate()
        curves = drawn.eval["precision"][..., 0]  # by IoU, recall, kind and size; size 0 is all
        kinds = np.concatenate([self.pictures[index].boxes.kind for index in indices])
        return ObjectScores(
            **vars(_precision(curves[..., 0])),
            classes={kind.label: _precision(curves[:, :, kind, 0]) for kind in Kind},
            sizes={name: _precision(curves[..., size]) for size, name in enumerate(_SIZES, 1)},
            pictures=len(indices),
            boxes={kind.label: int((kinds == kind).sum()) for kind in Kind},
        )

    def outcomes(self, kind: Kind) -> tuple[np.ndarray, np.ndarray]:
        """The score of each detection that counts, and whether it is right at IoU 0.5."""
        rows = [
            (score, match > 0)
            for picture in filter(None, self._table[kind, 0])
            for score, match, ignored in zip(
                picture["dtScores"], picture["dtMatches"][0], picture["dtIgnore"][0], strict=True
            )
            if not ignored
        ]
        scores, right = np.reshape(rows, (-1, 2)).T
        return scores, right


def _precision(curves: np.ndarray) -> Precision:
    if (curves < 0).all():
        return Precision(None, None)
    return Precision(*(100 * float(part[part >= 0].mean()) for part in (curves, curves[0])))


def _index(boxes: Sequence[Boxes], crowds: Sequence[Boxes] = ()) -> COCO:
    records = [
        {"image_id": image, "category_id": kind, "bbox": xywh, "area": xywh[2] * xywh[3]}
        | {"score": score, "iscrowd": crowd}
        for crowd, pictures in enumerate((boxes, crowds))
        for image, each in enumerate(pictures)
        for kind, xywh, score in zip(
            each.kind.tolist(), each.xywh.tolist(), each.score.tolist(), strict=True
        )
    ]
    index = COCO()
    index.dataset = {
        "images": [{"id": image} for image in range(len(boxes))],
        "categories": [{"id": int(kind)} for kind in Kind],
        "annotations": [record | {"id": number} for number, record in enumerate(records, 1)],
    }
    index.createIndex()
    return index
