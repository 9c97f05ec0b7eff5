"""Links players' boxes from frame to frame within one shot.

As in ByteTrack, sure boxes are matched first, and unsure ones may only continue a track. Boxes
are compared by distance, size and kit, as a distant player's do not overlap at low frame rates.
"""

import lap
import numpy as np

from touchline.domain.boxes import NONE, Boxes
from touchline.objects.detector import SURE
from touchline.objects.tracks import rows_by

MEMORY_SECONDS, LONGEST_FILLED = 1.2, 0.7
REACH, REACH_A_SECOND = 0.45, 2.2  # how far from where it is expected, in its own heights
FASTEST_PAN = 14.0  # in players' heights a second
SETTLING_SECONDS = 0.25  # of a track's velocity
OTHER_KIT = 70.0  # a difference in colour, as the reach is one in place
MOST_COST = 1.25

_TRACK = np.dtype(
    [
        ("number", np.int32),
        ("seen", float),
        ("centre", float, 2),
        ("velocity", float, 2),
        ("height", float),
        ("kit", float, 6),
    ]
)


def link_players(players: Boxes, kits: np.ndarray, times: np.ndarray) -> np.ndarray:
    """A track number, from 0, for each box; `NONE` for an unsure one that continues no track."""
    numbers, linker = np.full(len(players), NONE), _Linker()
    for rows in rows_by(players.frame):
        numbers[rows] = linker.step(times[players.frame[rows[0]]], players[rows], kits[rows])
    return numbers


def fill_gaps(players: Boxes, times: np.ndarray) -> Boxes:
    """Boxes for the frames in which a tracked player is hidden for a moment.

    Each has half the lower of the scores on either side.
    """
    tracked = players[players.track != NONE]
    tracked = tracked[np.lexsort((tracked.frame, tracked.track))]
    steps, brief = np.diff(tracked.frame), np.diff(times[tracked.frame]) <= LONGEST_FILLED
    missed = np.where(brief & (np.diff(tracked.track) == 0), steps - 1, 0)
    rows = np.repeat(np.arange(len(missed)), missed)
    before, after = tracked[rows], tracked[rows + 1]
    frame = before.frame + 1 + np.arange(len(rows)) - np.searchsorted(rows, rows)
    share = (times[frame] - times[before.frame]) / (times[after.frame] - times[before.frame])
    corners = before.xyxy + share[:, None] * (after.xyxy - before.xyxy)
    score = np.minimum(before.score, after.score) / 2
    return before.having(xyxy=corners, frame=frame, score=score, filled=True)


class _Linker:
    def __init__(self) -> None:
        self._tracks = np.zeros(0, _TRACK)
        self._count, self._time = 0, 0.0

    def step(self, time: float, boxes: Boxes, kits: np.ndarray) -> np.ndarray:
        found = np.zeros(len(boxes), _TRACK)
        found["number"], found["seen"], found["kit"] = NONE, time, kits
        found["centre"], found["height"] = boxes.centres, boxes.sizes.max(1)
        sure = boxes.score >= SURE
        tracks = self._tracks[time - self._tracks["seen"] <= MEMORY_SECONDS]
        tracks["centre"] += tracks["velocity"] * (time - self._time)
        tracks["centre"] += _pan(tracks, found[sure], time - self._time)

        costs, free = _costs(tracks, found, time), np.ones(len(tracks), bool)
        for group, limit in ((sure, MOST_COST), (~sure, 0.7 * MOST_COST)):
            old, new = _assign(costs, free, group, limit)
            found[new], free[old] = _continued(tracks[old], found[new], time), False
        born = sure & (found["number"] == NONE)
        found["number"][born] = self._count + np.arange(born.sum())
        self._count, self._time = self._count + int(born.sum()), time
        self._tracks = np.concatenate([tracks[free], found[found["number"] != NONE]])
        return found["number"]


def _pan(tracks: np.ndarray, found: np.ndarray, seconds: float) -> np.ndarray:
    """The camera's move: the shift that most players agree on."""
    if min(len(tracks), len(found)) < 3:
        return np.zeros(2)
    height = np.median(found["height"])
    shifts = (found["centre"] - tracks["centre"][:, None]).reshape(-1, 2) / height
    shifts = shifts[np.hypot(*shifts.T) < REACH + FASTEST_PAN * seconds][:400]
    agree = np.linalg.norm(shifts - shifts[:, None], axis=2) < 0.15 + seconds
    if not len(shifts) or agree.sum(1).max() < 3:
        return np.zeros(2)
    return np.median(shifts[agree[agree.sum(1).argmax()]], 0) * height


def _costs(tracks: np.ndarray, found: np.ndarray, time: float) -> np.ndarray:
    unseen, old = time - tracks["seen"][:, None], tracks[:, None]
    reach = old["height"] * (REACH + REACH_A_SECOND * np.minimum(unseen, 0.6))
    distance = np.linalg.norm(found["centre"] - old["centre"], axis=2) / reach
    growth = np.abs(np.log(found["height"] / old["height"]))
    # A player behind an opponent shows the wrong colours, so these alone never break a track.
    unlike = np.minimum(np.linalg.norm(found["kit"] - old["kit"], axis=2) / OTHER_KIT, 0.6)
    # A lost track has a longer reach, so it pays for its age, lest it take a fresh one's box.
    return distance + 0.5 * growth + unlike + 0.3 * np.minimum(unseen, 0.6)


def _assign(
    costs: np.ndarray, rows: np.ndarray, columns: np.ndarray, limit: float
) -> tuple[np.ndarray, np.ndarray]:
    """The cheapest pairs among the chosen rows and columns."""
    rows, columns = np.flatnonzero(rows), np.flatnonzero(columns)
    if not len(rows) or not len(columns):
        return rows[:0], columns[:0]
    _, partners, _ = lap.lapjv(costs[np.ix_(rows, columns)], extend_cost=True, cost_limit=limit)
    return rows[partners >= 0], columns[partners[partners >= 0]]


def _continued(tracks: np.ndarray, found: np.ndarray, time: float) -> np.ndarray:
    unseen = (time - tracks["seen"])[:, None]
    surprise = found["centre"] - tracks["centre"]
    found["velocity"] = tracks["velocity"] + surprise / (unseen + SETTLING_SECONDS)
    found["kit"] += (tracks["kit"] - found["kit"]) * SETTLING_SECONDS / (unseen + SETTLING_SECONDS)
    found["height"] = (tracks["height"] + found["height"]) / 2
    found["number"] = tracks["number"]
    return found
