"""What was found and followed in a video."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from touchline.domain.boxes import NONE, Boxes
from touchline.domain.size import Size

_SAME_TIME = 0.001


@dataclass(frozen=True, eq=False)
class Tracks:
    """Boxes over time. No track runs across a cut.

    Attributes:
        size: The displayed picture's, which the boxes are in.
        times: Of the frames that were looked at. A box's `frame` is an index into these.
        boxes: In order of frame.
        colours: The RGB bytes of each team's shirts, of shape (teams, 3).
    """

    size: Size
    times: np.ndarray
    boxes: Boxes
    colours: np.ndarray

    def arrays(self) -> dict[str, np.ndarray]:
        """Everything as plain arrays, for storing."""
        own = {"size": np.array(self.size), "times": self.times, "colours": self.colours}
        return own | self.boxes.columns()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Tracks":
        boxes = Boxes(**{name: arrays[name] for name in Boxes.of().columns()})
        width, height = arrays["size"].tolist()
        return cls((width, height), arrays["times"], boxes, arrays["colours"])

    def frame_at(self, time: float) -> int:
        """The last frame that was looked at by `time`, or else the first."""
        return max(0, int(np.searchsorted(self.times, time + _SAME_TIME)) - 1)

    def at(self, time: float) -> Boxes:
        """The boxes at any time. Between two frames, tracked ones move in a straight line."""
        frame = self.frame_at(time)
        before, after = (self.boxes.in_frames(each, each + 1) for each in (frame, frame + 1))
        if not len(after):
            return before
        share = max(0, (time - self.times[frame]) / (self.times[frame + 1] - self.times[frame]))
        here, there = np.nonzero((before.track[:, None] == after.track) & (after.track != NONE))
        corners = before.xyxy.copy()
        corners[here] += share * (after.xyxy[there] - corners[here])
        return before.having(xyxy=corners)


def rows_by(values: np.ndarray) -> Iterator[np.ndarray]:
    """The rows that share each value, in order of value and then of row."""
    order = np.argsort(values, kind="stable")
    return iter(np.split(order, np.flatnonzero(np.diff(values[order])) + 1) if len(order) else ())
