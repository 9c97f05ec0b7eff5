"""A crop of a wide view that follows an incident, as a camera operator would."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.ma import masked_invalid

from touchline.domain.boxes import NONE, Boxes, Kind, Role, corners_of
from touchline.domain.size import size_of
from touchline.domain.span import Span
from touchline.media import Frame
from touchline.objects.detector import Detector
from touchline.objects.tracker import ObjectTracker
from touchline.objects.tracks import Tracks, rows_by

Point = tuple[float, float]

RATE = 5.0
CLOSE = 0.25  # players this share of the picture's height need no crop
INCIDENT_HEIGHTS, PLAY_HEIGHTS = 4.0, 7.0  # the crop's height, in players' heights
INVOLVED_WITHIN = 1.5  # players' heights, beyond the nearest player
BALL_MEMORY = 1.0  # seconds; a late tackle comes after the ball has gone
LONE = 2.5  # one box alone, which may hold two players, counts as a pair this many heights apart
STEADINESS = 0.3  # seconds


@dataclass(frozen=True, eq=False)
class Following:
    """A crop of one size, whose centre moves through `centres` at `times`."""

    times: np.ndarray
    centres: np.ndarray
    size: np.ndarray
    picture: np.ndarray

    def at(self, time: float) -> np.ndarray:
        """Left, top, right and bottom, inside the picture."""
        near = np.linspace(-2, 2, 21)
        weights = np.exp(-0.5 * near**2)
        path = [np.interp(time + near * STEADINESS, self.times, each) for each in self.centres.T]
        centre = np.average(path, 1, weights).clip(self.size / 2, self.picture - self.size / 2)
        return corners_of(centre, self.size).clip(0, np.tile(self.picture, 2))


def following(
    tracks: Tracks, shot: Span, aspect: float, at: float | None = None, point: Point | None = None
) -> Following | None:
    """The crop for one shot, or None where the view is close already or shows no players.

    Args:
        at: Follow the players who are around `point`, or else the ball, at this time.
            Without it, follow the ball.
    """
    boxes = tracks.boxes.in_frames(*np.searchsorted(tracks.times, [shot.start, shot.end]))
    players = boxes[(boxes.kind == Kind.PLAYER) & (boxes.track != NONE)]
    if not len(players):
        return None
    balls = boxes.only(Kind.BALL)
    if at is None:
        frames, centres = _path_of_play(players, balls)
    else:
        players, frames, centres = _path_of_incident(players, balls, tracks.times, at, point)
    height, picture = float(np.median(players.sizes.max(1))), np.array(tracks.size)
    if height > CLOSE * picture[1]:
        return None
    size = np.array([aspect, 1]) * height * (PLAY_HEIGHTS if at is None else INCIDENT_HEIGHTS)
    size = (size * min(1, *picture / size)).astype(int).clip(2)
    return Following(tracks.times[frames], centres, size, picture)


def incident_crops(
    detector: Detector,
    frames: Sequence[Frame],
    contact: float,
    point: Point | None = None,
    aspect: float = 1.0,
) -> np.ndarray | None:
    """Whole-pixel corners of the crop in each frame of one shot; None as for `following`."""
    tracker = ObjectTracker(detector, size_of(frames[0].pixels), RATE)
    for frame in frames:
        tracker.add(frame)
    crop = following(tracker.finish(), Span(-np.inf, np.inf), aspect, contact, point)
    if crop is None:
        return None
    starts = np.array([crop.at(frame.time)[:2] for frame in frames]).astype(int)
    return np.hstack([starts, starts + crop.size])


def _path_of_play(players: Boxes, balls: Boxes) -> tuple[np.ndarray, np.ndarray]:
    if len(balls):
        return balls.frame, balls.centres
    middles = [np.median(players[rows].centres, 0) for rows in rows_by(players.frame)]
    return np.unique(players.frame), np.array(middles)


def _path_of_incident(
    players: Boxes, balls: Boxes, times: np.ndarray, at: float, point: Point | None
) -> tuple[Boxes, np.ndarray, np.ndarray]:
    """The boxes of those involved, and the frames and centres of their path."""
    frame = players.frame[np.abs(times[players.frame] - at).argmin()]
    present = players[players.frame == frame]
    ball_age = at - times[balls.frame]
    recent = balls.centres[(ball_age > -0.25) & (ball_age <= BALL_MEMORY)]
    focus = _duel(present, recent) if point is None else np.array(point)
    distances = np.hypot(*(present.centres - focus).T) / np.median(present.sizes.max(1))
    nearest = np.argsort(distances)[:3]
    chosen = present[nearest[distances[nearest] < distances.min() + INVOLVED_WITHIN]]
    involved = players[np.isin(players.track, chosen.track)]
    # The path is the mean of their moves, so it does not jump where a track starts or ends.
    frames = np.unique(involved.frame)
    places = np.full((len(frames), len(chosen), 2), np.nan)
    columns = (involved.track[:, None] == chosen.track).argmax(1)
    places[np.searchsorted(frames, involved.frame), columns] = involved.centres
    moves = masked_invalid(np.diff(places, axis=0)).mean(1).filled(0)
    path = np.vstack([np.zeros(2), moves.cumsum(0)])
    anchor = chosen.centres.mean(0) if point is None else focus
    return involved, frames, path - path[np.searchsorted(frames, frame)] + anchor


def _duel(players: Boxes, ball_path: np.ndarray) -> np.ndarray:
    """Midway between the two who are closest to each other and the ball, preferring opponents."""
    centres, height = players.centres, np.median(players.sizes.max(1))
    gaps = np.linalg.norm(centres[:, None] - centres, axis=2) / height
    to_ball = np.zeros(len(players))
    if len(ball_path):
        to_ball = np.linalg.norm(centres[:, None] - ball_path, axis=2).min(1) / height
    gaps += np.minimum.outer(to_ball, to_ball)
    gaps += 2 * (players.team[:, None] == players.team)
    np.fill_diagonal(gaps, to_ball + LONE)
    referee = players.role == Role.REFEREE
    gaps += 10 * (referee[:, None] | referee)
    return centres[list(np.unravel_index(gaps.argmin(), gaps.shape))].mean(0)


def cropped_to_incident(
    detector: Detector, frames: Sequence[Frame], contact: float
) -> list[np.ndarray]:
    """The frames' pixels, cut to `incident_crops` where there are any."""
    crops = incident_crops(detector, frames, contact, aspect=16 / 9)
    if crops is None:
        return [frame.pixels for frame in frames]
    return [
        frame.pixels[top:bottom, left:right]
        for frame, (left, top, right, bottom) in zip(frames, crops, strict=True)
    ]
