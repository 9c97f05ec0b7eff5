"""SoccerDB's stored boxes, at the times and the size that a network is shown."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from touchline.domain.boxes import Boxes
from touchline.domain.size import Size
from touchline.events.data.labelled import LabelledVideo, Segment
from touchline.formats.soccerdb_lmdb import SegmentBoxes, read_segment_boxes

USUAL_SIZES = ((1280, 720), (1920, 1080))
SEGMENTS_MEASURED = 20
OVERHANG = 1.1  # a detector's boxes may reach a little past the picture


def stored_boxes(segment: Segment, times: Iterable[float], size: Size) -> list[Boxes] | None:
    """The boxes of the stored frame nearest each of the video's `times`, in a picture of `size`.

    None if there are none for this segment.
    """
    if (stored := _read(segment.video, segment.id)) is None:
        return None
    boxes = stored.boxes.moved(np.divide(size, _boxed_size(segment.video))).clipped(size)
    nearest = (int(np.abs(stored.times + segment.span.start - time).argmin()) for time in times)
    return [boxes.in_frames(frame, frame + 1) for frame in nearest]


def _read(video: LabelledVideo, id: str) -> SegmentBoxes | None:
    return next(filter(None, (read_segment_boxes(store, id) for store in video.box_stores)), None)


@cache
def _boxed_size(video: LabelledVideo) -> Size:
    """The authors do not say what size they boxed at, and SoccerNet also comes in 224p."""
    some = video.pieces[:: max(1, len(video.pieces) // SEGMENTS_MEASURED)]
    boxes = Boxes.join(found.boxes for piece in some if (found := _read(video, piece.id)))
    reach, footage = boxes.xyxy[:, 2:].max(0, initial=0), video.footage()
    sizes = (footage.size, *USUAL_SIZES)
    return next((size for size in sizes if (reach <= np.multiply(size, OVERHANG)).all()), sizes[-1])
