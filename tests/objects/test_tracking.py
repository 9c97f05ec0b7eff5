"""Tracks, teams and the following crop, on scripted play whose truth is known.

The boxes are the script's, shuffled and shaken. Colours are read from pictures, as in real use.
"""

import io

import numpy as np
import pytest

from touchline.domain.boxes import NONE, Boxes, Kind, Role, corners_of
from touchline.domain.span import Span
from touchline.media import Frame
from touchline.objects.follow import incident_crops
from touchline.objects.overlay import draw_tracks
from touchline.objects.results import write_tracks_mot
from touchline.objects.tracker import ObjectTracker
from touchline.objects.tracks import Tracks

SIZE = (640, 360)
GRASS, RED, WHITE, YELLOW, BLUE = (
    (70, 130, 60),
    (200, 30, 40),
    (235,) * 3,
    (240, 230, 0),
    (0, 0, 200),
)
# Place, velocity, shirt and the detector's role. The first two run through each other at 1 s.
PEOPLE = [
    ((260, 180), (40, 0), RED, Role.OUTFIELD),
    ((340, 182), (-40, 0), WHITE, Role.OUTFIELD),
    ((420, 100), (10, 20), RED, Role.OUTFIELD),
    ((450, 260), (-15, 5), RED, Role.REFEREE),  # the detector's mistake
    ((200, 90), (25, 10), WHITE, Role.OUTFIELD),
    ((230, 280), (5, -20), WHITE, Role.OUTFIELD),
    ((380, 310), (20, -10), YELLOW, Role.REFEREE),
    ((520, 180), (0, 5), BLUE, Role.GOALKEEPER),
]


class Script:
    """Gives frames, and stands in for the detector on them."""

    def __init__(self, pan=0, hidden=lambda person, time: False, ball=lambda time: 0.9, zoom=1):
        self.pan, self.hidden, self.ball, self.zoom = pan, hidden, ball, zoom
        self._found, self._random = {}, np.random.default_rng(0)

    def places(self, time):
        swing = np.array([self.pan * np.sin(3 * time), 0])
        return np.array([np.add(at, np.multiply(speed, time)) for at, speed, *_ in PEOPLE]) + swing

    def ball_at(self, time):
        return np.array([240 + 60 * time, 195])

    def frames(self, rate=25, seconds=2):
        return [self._frame(index / rate) for index in range(round(seconds * rate))]

    def _frame(self, time):
        pixels, found = np.full((360, 640, 3), GRASS, np.uint8), []
        for person, place in enumerate(self.places(time)):
            corners = corners_of(place, self.zoom * np.array([12, 28]))
            left, top, right, bottom = corners.round().astype(int).clip(0)
            pixels[top:bottom, left + 2 : right - 2] = PEOPLE[person][2]
            if not self.hidden(person, time):
                shaken = corners + self._random.normal(0, 0.5, 4)
                found.append(Boxes.of(shaken, score=0.9, role=PEOPLE[person][3]))
        decoy = self._random.uniform(0, SIZE)
        balls = corners_of(np.array([self.ball_at(time), decoy]), np.full(2, 6))
        found.append(Boxes.of(balls, Kind.BALL, [self.ball(time), self._random.uniform(0.1, 0.6)]))
        boxes = Boxes.join(found)
        self._found[id(pixels)] = boxes[self._random.permutation(len(boxes))]
        return Frame(time, pixels)

    batch = 3  # as on a GPU

    def each(self, pictures, min_score):
        found = (self._found[id(pixels)] for pixels in pictures)
        return [boxes[boxes.score >= min_score] for boxes in found]

    def track(self, rate=None, shots=()):
        tracker = ObjectTracker(self, SIZE, rate)
        for frame in self.frames():
            tracker.add(frame)
        return tracker.finish(shots)

    def people(self, tracks, time):
        """The box of each person in the script."""
        players = tracks.at(time).only(Kind.PLAYER)
        distances = np.linalg.norm(self.places(time)[:, None] - players.centres, axis=2)
        assert distances.min(1).max() < 6
        return players[distances.argmin(1)]


@pytest.mark.parametrize(("rate", "pan"), [(None, 0), (None, 80), (5, 0), (5, 80)])
def test_players_keep_their_numbers_through_a_crossing_and_a_pan(rate, pan):
    script = Script(pan)
    tracks = script.track(rate)
    first, last = (script.people(tracks, time).track for time in (0, 1.8))
    assert len(tracks.times) == 2 * (rate or 25)
    assert first.tolist() == last.tolist()
    assert set(tracks.boxes.only(Kind.PLAYER).track) == set(range(1, 9))


def test_a_player_who_is_hidden_for_a_moment_keeps_the_number_and_is_filled_in():
    script = Script(hidden=lambda person, time: person == 0 and 0.7 < time < 1.3)
    tracks = script.track()
    player = Boxes.join(script.people(tracks, time)[:1] for time in (0, 0.8, 1.8))
    assert len(set(player.track)) == 1
    assert player.filled.tolist() == [False, True, False]


def test_no_track_runs_across_a_cut():
    boxes = Script().track(shots=[Span(0, 0.6), Span(0.6, 2)]).boxes
    before, after = set(boxes.in_frames(0, 15).track), set(boxes.in_frames(15, 50).track)
    assert len(before) == len(after) == 9
    assert not before & after


def test_teams_follow_the_shirts_and_the_goalkeeper_joins_the_defenders():
    script = Script()
    tracks = script.track()
    people = script.people(tracks, 0.2)
    assert people.team.tolist() == [1, 0, 1, 1, 0, 0, NONE, 1]
    assert people.role.tolist() == [Role.OUTFIELD] * 6 + [Role.REFEREE, Role.GOALKEEPER]
    assert np.abs(tracks.colours - np.array([WHITE, RED])).max() < 15


def test_one_ball_is_kept_and_a_short_gap_is_filled_in():
    script = Script(ball=lambda time: 0 if 0.8 < time < 1.2 else 0.9)
    tracks = script.track()
    ball = tracks.boxes.only(Kind.BALL)
    assert ball.frame.tolist() == list(range(50))
    assert ball.filled.tolist() == [0.8 < time < 1.2 for time in tracks.times]
    assert np.abs(ball.centres - [script.ball_at(time) for time in tracks.times]).max() < 1


def test_a_long_gap_is_not_filled_in():
    tracks = Script(ball=lambda time: 0 if 0.3 < time < 1.7 else 0.9).track()
    assert np.isin(np.arange(8, 43), tracks.boxes.only(Kind.BALL).frame).mean() < 0.3


def test_tracks_are_stored_and_written_with_the_videos_own_frame_numbers(tmp_path):
    np.savez(tmp_path / "tracks.npz", **Script().track(rate=5).arrays())
    text = io.StringIO()
    write_tracks_mot(text, Tracks.from_arrays(np.load(tmp_path / "tracks.npz")), 25)
    rows = np.loadtxt(text.getvalue().splitlines(), delimiter=",")
    assert rows.shape == (80, 10)
    assert np.unique(rows[:, 0]).tolist() == list(range(1, 50, 5))


def test_markers_have_the_teams_colour_and_move_between_the_frames_looked_at():
    script = Script()
    drawn = draw_tracks(np.full((360, 640, 3), GRASS, np.uint8), script.track(rate=5), 0.3)
    for person, shirt in ((2, RED), (4, WHITE)):
        x, y = script.places(0.3)[person].astype(int)
        below = drawn[y + 12 : y + 32, x - 12 : x + 12].astype(int)
        assert (np.abs(below - shirt).max(2) < 50).mean() > 0.1


@pytest.mark.parametrize(("point", "person"), [(None, 0), ((430, 120), 2)])
def test_the_crop_follows_the_players_at_the_ball_or_at_a_point(point, person):
    script = Script(pan=20)
    frames = script.frames()
    crops = incident_crops(script, frames, 1.0, point)
    (size,) = np.unique(crops[:, 2:] - crops[:, :2], axis=0)
    assert size[0] == size[1] < 140
    for frame, crop in zip(frames[10:40], crops[10:40], strict=True):
        place = script.places(frame.time)[person]
        assert (crop[:2] < place).all() and (place < crop[2:]).all()


def test_a_close_view_or_an_empty_one_is_not_cropped():
    for script in (Script(zoom=5), Script(hidden=lambda *_: True)):
        assert incident_crops(script, script.frames(seconds=0.5), 0.2) is None
