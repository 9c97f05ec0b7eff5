"""The boxes that SoccerDB's authors stored for each segment, in an LMDB database."""

import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from touchline.domain.boxes import Boxes, Kind
from touchline.domain.errors import DataError
from touchline.system.extras import require_train_extra

DATA_FILE = "data.mdb"
FRAME_RATE = 25
MOST_BOXES = 32
FIELDS = {"offset": "<i2", "length": "i1", "bboxes": "<i2", "ids": "i1", "score": "<f4"}


class SegmentBoxes(NamedTuple):
    """`times` count from the segment's start, and each box's `frame` is an index into them."""

    times: np.ndarray
    boxes: Boxes


def read_segment_boxes(store: Path, segment_id: str) -> SegmentBoxes | None:
    """None if the database, given by its `data.mdb`, has nothing for this segment."""
    with _open(store.resolve(), os.getpid()).begin() as database:
        stored = [database.get(f"{segment_id}_{name}".encode()) for name in FIELDS]
    if not any(stored):
        return None
    try:
        offsets, counts, corners, kinds, scores = map(np.frombuffer, stored, FIELDS.values())
        shape = len(offsets), MOST_BOXES
        valid = np.arange(MOST_BOXES) < counts.reshape(shape[0], 1)
        boxes = Boxes.of(
            corners.reshape(*shape, 4)[valid],
            kinds.reshape(shape)[valid],
            scores.reshape(shape)[valid],
            frame=np.nonzero(valid)[0],
        )
    except (TypeError, ValueError) as error:
        raise DataError(f"{store}: the boxes of {segment_id} are incomplete") from error
    if not np.isin(boxes.kind, list(Kind)).all():
        raise DataError(f"{store}: {segment_id} has a class other than 0, 1 and 2")
    return SegmentBoxes(offsets / FRAME_RATE, boxes)


_OPEN: dict[Path, Any] = {}


@cache
def _open(store: Path, process: int) -> Any:
    """A process may open a database only once, and may not use what it inherited by a fork."""
    require_train_extra("reading SoccerDB's stored boxes")
    import lmdb

    if inherited := _OPEN.pop(store, None):
        inherited.close()
    try:
        _OPEN[store] = lmdb.open(
            str(store), subdir=False, readonly=True, lock=False, readahead=False
        )
    except lmdb.Error as error:
        raise DataError(f"{store}: not a whole LMDB database") from error
    return _OPEN[store]
