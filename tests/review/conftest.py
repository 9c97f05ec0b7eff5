import json
import shutil
from contextlib import ExitStack
from fractions import Fraction

import numbered
import pytest
from huggingface_hub.constants import HF_HOME
from platformdirs import user_cache_path
from playwright.sync_api import expect
from rooms import PATIENCE, Client

import touchline
from touchline.domain.analysis import Analysis, FootageKind
from touchline.domain.event import Cue, CueKind, Event, Replay
from touchline.domain.shot import Framing, Shot

expect.set_options(timeout=PATIENCE * 500)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A home of its own. The caches stay where they are, with the foul model's encoder."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(user_cache_path()))
    monkeypatch.setenv("HF_HOME", HF_HOME)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "home/season").mkdir(parents=True)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def films(tmp_path_factory):
    """`match.mp4` is 50 s at five frames a second; `camera.mp4` is 100 frames at 29.97."""
    folder = tmp_path_factory.mktemp("films")
    numbered.write(folder / "match.mp4", [Fraction(n, 5) for n in range(250)], rate=Fraction(5))
    numbered.write(folder / "camera.mp4", rate=Fraction(30000, 1001))
    numbered.write(folder / "clip.mp4", [Fraction(n, 25) for n in range(125)])
    return folder


@pytest.fixture
def video(films, home):
    return shutil.copy(films / "match.mp4", home / "season/Spiel #1 ü.mp4")


@pytest.fixture
def camera(films, home):
    return shutil.copy(films / "camera.mp4", home / "camera.mp4")


@pytest.fixture
def project(video):
    """Proposals of a goal at 5 s, a corner at 15 s, and a foul at 30 s that is replayed."""
    moments = ("goal", 5, 0.9), ("corner", 15, 0.4), ("foul", 30, 0.7)
    events = tuple(Event(time - 1, time + 1, label, time, score) for label, time, score in moments)
    shots = Shot(0, 36, Framing.WIDE), Shot(36, 44, Framing.CLOSE), Shot(44, 50, Framing.WIDE)
    replays, cues = (Replay(36, 44, 0.9, 30),), (Cue(30, 31, CueKind.WHISTLE, 12),)
    with touchline.create_project(video) as project:
        project.save_analysis(Analysis(FootageKind.BROADCAST, shots, replays, events, events, cues))
        yield project


@pytest.fixture
def mvfoul(films, home):
    """Two actions of two views: an elbow worth a red card, and a dive."""
    labels = [{"Action class": "Elbowing", "Severity": "5.0"}, {"Action class": "Dive"}]
    for number in range(2):
        (folder := home / f"Test/action_{number}").mkdir(parents=True)
        for view in range(2):
            shutil.copy(films / "clip.mp4", folder / f"clip_{view}.mp4")
    actions = {n: {"Offence": "Offence", **one, "Clips": [{}, {}]} for n, one in enumerate(labels)}
    (home / "Test/annotations.json").write_text(json.dumps({"Actions": actions}))
    return home / "Test"


@pytest.fixture
def room(home):
    """Starts a room that lasts as long as the test, and gives its link."""
    with ExitStack() as rooms:
        yield lambda *paths, **how: rooms.enter_context(touchline.ReviewRoom(paths, **how)).link


@pytest.fixture
def client(room):
    with ExitStack() as clients:
        yield lambda *paths, **how: clients.enter_context(Client(room(*paths, **how)))


@pytest.fixture
def console():
    """The errors in the browser's console. A test that expects some takes them out."""
    errors = []
    yield errors
    assert not errors


@pytest.fixture
def visit(room, console, page):
    """Starts a room, and opens its link in the page."""

    def visit(*paths, **how):
        page.goto(room(*paths, **how))
        return page

    page.context.on("console", lambda said: said.type == "error" and console.append(said.text))
    return visit


@pytest.fixture
def match(visit, project):
    page = visit(project)
    page.wait_for_selector(".screen[data-state=picture]")
    return page
