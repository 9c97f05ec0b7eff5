"""`evaluate objects`: COCO's average precision, of a model or of a file of detections."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from touchline.domain.boxes import Boxes, LabelledPicture
from touchline.domain.errors import DataError, TouchlineError
from touchline.formats import coco
from touchline.jobs.objects.detectors import load_detector
from touchline.metrics.objects import Matches, ObjectScores
from touchline.objects.datasets import UNSPLIT, Split, find_in, open_splits
from touchline.objects.detector import BUNDLED
from touchline.system.paths import StrPath

log = logging.getLogger(__name__)

Pictures = Sequence[LabelledPicture]


def evaluate_objects(
    data: StrPath,
    *,
    model: StrPath | None = None,
    predictions: StrPath | None = None,
    split: str | None = None,
    images: StrPath | None = None,
) -> ObjectScores:
    """Score detections on a data set in COCO's, YOLO's or SoccerDB's layout.

    Args:
        model: The model to run; the bundled one if neither it nor `predictions` is given.
        predictions: A COCO file, as `detect` writes; or for COCO labels, a bare list of results.
        split: By default the test split, or else the validation split, or else the only one.
        images: Where the file names in a COCO file start from, if not from beside it.
    """
    if model and predictions:
        raise TouchlineError("give --model or --predictions, not both")
    chosen = _choose(open_splits(Path(data), Path(images) if images else None), split, data)
    pictures = chosen.read()
    if not any(len(picture.boxes) for picture in pictures):
        raise DataError(f"{data}: there are no labelled boxes to score against")
    if predictions:
        found = _read_predictions(Path(predictions), pictures, chosen.source)
    else:
        found = find_in(pictures, partial(load_detector(model or BUNDLED), min_score=0.0))
    return Matches(pictures, found).scores()


def _choose(splits: dict[str, Split], name: str | None, data: StrPath) -> Split:
    if name is None:
        name = next((each for each in ("test", "valid", UNSPLIT) if each in splits), min(splits))
        if len(splits) > 1:
            log.info("Scoring the %s split", name)
    if name not in splits:
        raise DataError(f"{data}: has no split {name!r}; it has {', '.join(splits)}")
    return splits[name]


def _read_predictions(path: Path, pictures: Pictures, labels: Path) -> list[Boxes]:
    if not coco.is_result_list(path):
        return _by_name(coco.read_coco(path), pictures, path)
    if pictures[0].id is None:
        raise DataError(f"{path}: a bare list names pictures by number, which needs COCO labels")
    results = coco.read_results(path, labels)
    return [results[picture.id] for picture in pictures if picture.id is not None]


def _by_name(detected: Pictures, pictures: Pictures, source: Path) -> list[Boxes]:
    """Each picture's detections. Of namesakes, the one with more folders in common is meant."""
    namesakes = defaultdict(list)
    for each in detected:
        namesakes[each.path.name].append(each)
    found, missing = [], 0
    for picture in pictures:
        candidates = namesakes[picture.path.name]
        shared = [_shared_ending(picture.path, each.path) for each in candidates]
        if not shared:
            found.append(Boxes.of())
            missing += 1
        elif shared.count(max(shared)) > 1:
            raise DataError(f"{source}: several images could be {picture.path}")
        else:
            match = candidates[shared.index(max(shared))]
            found.append(match.boxes.moved(np.divide(picture.size, match.size)))
    if missing == len(pictures):
        raise DataError(
            f"{source}: names none of the labelled pictures, as {pictures[0].path.name}"
        )
    if missing:
        log.warning("%s: lacks %d of the pictures; their boxes count as missed", source, missing)
    return found


def _shared_ending(first: Path, second: Path) -> int:
    same = [a == b for a, b in zip(first.parts[::-1], second.parts[::-1], strict=False)]
    return [*same, False].index(False)
