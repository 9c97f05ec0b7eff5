"""Keeps one ball through a shot, and bridges the short gaps in which it is not seen."""

import numpy as np

from touchline.domain.boxes import Boxes, Kind

LONGEST_GAP = 0.8
FASTEST = 110.0  # in its own boxed widths a second, which is about 40 m/s
JITTER = 1.0  # widths
# A path earns a candidate's score, less `DOUBT`, for each second that it holds that candidate.
DOUBT = 0.12
JUMP_COST = 0.06
SPEED_COST = 0.6


def follow_ball(candidates: Boxes, times: np.ndarray, min_score: float) -> Boxes:
    """At most one ball a frame, out of one shot's candidates, which are in order of frame.

    Between sightings that reach `min_score` the ball is filled in, through any fainter ones, with
    the lower of the two scores. Each unbroken run is a track of its own, numbered from 0.
    """
    runs = [_bridged(candidates[rows], times, min_score) for rows in _best_path(candidates, times)]
    kept = [run for run in runs if len(run)]
    return Boxes.join(run.having(track=number) for number, run in enumerate(kept))


def _best_path(candidates: Boxes, times: np.ndarray) -> list[list[int]]:
    """The rows of each run of the path that earns most, by dynamic programming."""
    if not len(candidates):
        return []
    when, centres, widths = times[candidates.frame], candidates.centres, candidates.sizes.min(1)
    step = np.median(np.diff(times)) if len(times) > 1 else 1.0
    earned = (candidates.score - DOUBT) * step
    before, joined = np.full(len(when), -1), np.zeros(len(when), bool)
    firsts, stops = np.searchsorted(when, when - LONGEST_GAP), np.searchsorted(when, when)
    leaders = np.zeros(len(when), int)  # the best end of a path, among the rows up to each
    for row, (first, stop) in enumerate(zip(firsts, stops, strict=True)):
        gain = 0.0
        if stop and (lead := earned[leaders[stop - 1]] - JUMP_COST) > 0:
            gain, before[row] = lead, leaders[stop - 1]
        if first < stop:
            seconds = when[row] - when[first:stop]
            moved = np.hypot(*(centres[first:stop] - centres[row]).T) / widths[row]
            pace = (moved - JITTER).clip(0) / seconds / FASTEST
            gains = np.where(pace < 1, earned[first:stop] - SPEED_COST * pace**2 * seconds, -1)
            if gains.max() > gain:
                gain, before[row], joined[row] = gains.max(), first + gains.argmax(), True
        earned[row] += gain
        leaders[row] = (
            row if not row or earned[row] > earned[leaders[row - 1]] else leaders[row - 1]
        )
    return _runs(leaders[-1], before, joined)


def _runs(row: int, before: np.ndarray, joined: np.ndarray) -> list[list[int]]:
    runs: list[list[int]] = [[]]
    while row >= 0:
        runs[-1].append(row)
        if not joined[row]:
            runs.append([])
        row = before[row]
    return [run[::-1] for run in reversed(runs) if run]


def _bridged(run: Boxes, times: np.ndarray, min_score: float) -> Boxes:
    seen = run[run.score >= min_score]
    if not len(seen):
        return seen
    frames = np.arange(seen.frame[0], seen.frame[-1] + 1)
    corners = [np.interp(times[frames], times[run.frame], side) for side in run.xyxy.T]
    last = np.searchsorted(seen.frame, frames, "right") - 1
    following = np.searchsorted(seen.frame, frames)
    score = np.minimum(seen.score[last], seen.score[following])
    return Boxes.of(np.transpose(corners), Kind.BALL, score, frame=frames, filled=last != following)
