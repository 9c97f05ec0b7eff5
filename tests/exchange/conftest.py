import itertools
from fractions import Fraction

import numbered
import pytest

from touchline import Project, import_events
from touchline.domain.analysis import Analysis, FootageKind
from touchline.domain.event import Event, Replay
from touchline.domain.shot import Framing, Shot
from touchline.media import Recording

HALF = 3000


@pytest.fixture(scope="session")
def halves(tmp_path_factory):
    """Two files of 50 minutes, with a frame every ten seconds."""
    folder = tmp_path_factory.mktemp("videos") / "league/2026/A 1 - 0 B"
    folder.mkdir(parents=True)
    times = range(0, HALF, 10)
    return [
        numbered.write(folder / name, [*times, HALF - 1], rate=Fraction(1), first=n, size=(32, 32))
        for n, name in enumerate(("1_224p.mp4", "2 #ü.mp4"))
    ]


@pytest.fixture(scope="session")
def new_project(tmp_path_factory, halves):
    """Makes a project without events, by default of the two halves."""
    folder, numbers, both = (
        tmp_path_factory.mktemp("projects"),
        itertools.count(),
        Recording(halves),
    )

    def make(videos=None, analysis=None):
        path = folder / f"{next(numbers)}/match.touchline"
        with Project.writing(path, Recording(videos) if videos else both) as project:
            if analysis:
                project.save_analysis(analysis)
        return path

    return make


@pytest.fixture
def empty(new_project):
    return new_project()


@pytest.fixture
def match(new_project):
    """A project with proposals, one of them rejected and one accepted, and a person's events."""
    moments = ("goal", 754.2), ("corner", 900), ("card", 1500), ("foul", 3754), ("foul", 4000)
    shown = [Event(time - 6, time + 4, label, time, 0.7) for label, time in moments]
    kinds = [Event(1494, 1504, "yellow-card", 1500, 0.6), Event(1494, 1504, "red-card", 1500, 0.25)]
    every = [*(e for e in shown if e.label != "card"), *kinds, Event(40, 50, "goal", 46, 0.01)]
    shots = (Shot(0, 770, Framing.WIDE), Shot(770, 780, Framing.CLOSE))
    replays = (Replay(770, 780, 0.9, 754.2),)
    analysis = Analysis(FootageKind.BROADCAST, shots, replays, tuple(shown), tuple(every))
    with Project(new_project(analysis=analysis)) as project:
        project.events.reject("corner@900.00")
        project.events.change("foul@4000.00", time=4002.5, note="late")
        project.events.add("Pressing", 2999, note='high; "ü"\nagain')
        project.events.add("substitution", 5000)
    return project.folder


@pytest.fixture
def load(empty, tmp_path):
    """Imports a text, by default into the empty project."""

    def run(content, project=empty, name="list.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return import_events(project, tmp_path / name, **options)

    return run
