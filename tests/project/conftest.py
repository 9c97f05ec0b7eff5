from fractions import Fraction

import numbered
import pytest

import touchline
from touchline.domain.analysis import Analysis, FootageKind
from touchline.domain.event import Event, Replay
from touchline.domain.shot import Framing, Shot


@pytest.fixture
def video(tmp_path):
    """100 seconds, with a frame a second."""
    (tmp_path / "season").mkdir()
    return numbered.write(tmp_path / "season/Spiel #1 ü.mp4", times=range(100), rate=Fraction(1))


@pytest.fixture
def project(video):
    """A goal at 10 s, a corner at 30 s, and a foul at 60 s that is replayed from 70 to 80 s."""
    moments = ("goal", 10), ("corner", 30), ("foul", 60)
    events = tuple(Event(time - 2, time + 2, label, time, 0.7) for label, time in moments)
    shots = Shot(0, 70, Framing.WIDE), Shot(70, 80, Framing.CLOSE), Shot(80, 100, Framing.WIDE)
    replays = (Replay(70, 80, 0.9, 60),)
    with touchline.create_project(video) as project:
        project.save_analysis(Analysis(FootageKind.BROADCAST, shots, replays, events, events))
        yield project
