import random
import shutil
import threading
from fractions import Fraction

import awkward
import child
import numbered
import numpy as np
import pytest

import touchline
from touchline.broadcast import shots, transitions
from touchline.demo import GeneratedMatch
from touchline.jobs.events import spotting
from touchline.media import Video
from touchline.models import open_model
from touchline.system import checkpoint


@pytest.fixture(autouse=True)
def everything_is_long(monkeypatch):
    """Windows and batches fill up, and decoding is the quick kind, within seconds of video."""
    monkeypatch.setattr(transitions, "WINDOW", 160)
    monkeypatch.setattr(shots, "FRAMING_BATCH", 7)
    monkeypatch.setattr(spotting, "QUICK_FROM_SECONDS", 1)


@pytest.fixture(scope="module")
def halves(tmp_path_factory):
    """Two files of 14 s with a cut every 2.4 s. The first is damaged at 4 s."""
    match, folder = GeneratedMatch(size=(128, 72)), tmp_path_factory.mktemp("halves")
    stills = [match.picture(shot.middle) for shot in match.shots]

    def draw(number, size):
        return np.roll(stills[number // 60], number % 60 // 4, axis=1)

    settings = {"size": match.size, "draw": draw, "beep_at": 1, "tone": (3800, 0.6)}
    first, second = (
        numbered.write(folder / name, np.arange(350) / 25, first=number, **settings)
        for name, number in (("1.mp4", 0), ("2.ts", 350))
    )
    return [awkward.damage(first, 4, 4.2), second]


def analyse(videos, out, stop_at=None, **options):
    """The analysis, or None if it was stopped just after a save; and the first time looked at."""
    times = []

    def watch(step, done, total):
        times.append(done)
        if stop_at and done >= stop_at:
            raise KeyboardInterrupt

    save = checkpoint.Checkpoint.save_when_due

    def save_near_the_stop(self, state):
        if stop_at and times and times[-1] > stop_at - 0.3:
            self._due = 0
        save(self, state)

    with pytest.MonkeyPatch.context() as patch, touchline.on_progress(watch):
        patch.setattr(checkpoint.Checkpoint, "save_when_due", save_near_the_stop)
        try:
            with touchline.analyze(videos, out, **options) as project:
                return project.analysis(), times[0]
        except KeyboardInterrupt:
            return None, times[0]


def test_a_stopped_analysis_goes_on_and_ends_as_an_unbroken_one(halves, tmp_path, cache):
    unbroken, _ = analyse(halves, tmp_path / "unbroken")
    assert len(unbroken.shots) > 8 and unbroken.damaged and len(unbroken.cues) == 2
    threads, stood = set(threading.enumerate()), 0
    for stop_at in (2.4, 7.1, 13.9, 21.3):
        assert analyse(halves, tmp_path / "p", stop_at) == (None, pytest.approx(stood, abs=0.2))
        assert not (tmp_path / "p").exists()
        for thread in set(threading.enumerate()) - threads:  # a window may still be in hand
            thread.join(30)
            assert not thread.is_alive()
        stood = stop_at
    assert analyse(halves, tmp_path / "p") == (unbroken, pytest.approx(stood, abs=0.2))
    assert not list((cache / "unfinished").iterdir())


def test_kills_while_saving_leave_a_checkpoint_that_resumes(kept):
    words, chance = ("analyze", kept / "match.mp4", "--out"), random.Random(0)
    assert child.run(*words, kept / "unbroken").error is None
    for _ in range(3):
        assert child.run(*words, kept / "p", kill_at=chance.randrange(300, 900), eager=True).killed
    assert "Resuming at" in child.run(*words, kept / "p").logged
    assert touchline.export(kept / "p", unlikely=True) == touchline.export(
        kept / "unbroken", unlikely=True
    )


def test_tracks_go_on_too(tmp_path):
    match = GeneratedMatch()
    video = numbered.write(
        tmp_path / "a.mp4",
        np.arange(4) / 5,
        rate=Fraction(5),
        size=match.size,
        draw=lambda number, size: match.picture(number / 25),
    )
    analyse(video, tmp_path / "unbroken", objects=True)
    analyse(video, tmp_path / "p", 0.4, objects=True)
    assert analyse(video, tmp_path / "p", objects=True)[1] == 0.4
    with touchline.Project(tmp_path / "unbroken") as one, touchline.Project(tmp_path / "p") as two:
        assert len(one.tracks().boxes) > 8
        np.testing.assert_equal(one.tracks().arrays(), two.tracks().arrays())


@pytest.mark.parametrize("changed", ["video", "model", "checkpoint"])
def test_it_starts_afresh_after_a_change(tmp_path, cache, changed):
    video = numbered.write(tmp_path / "a.mp4")
    model = shutil.copytree(open_model("shots").folder, tmp_path / "model")
    analyse(video, tmp_path / "p", 2, models=[model])
    (saved,) = (cache / "unfinished").iterdir()
    if changed == "video":
        numbered.write(video, first=1)
    elif changed == "model":
        with (model / "framing.onnx").open("ab") as file:
            file.write(b"\x32\x03new")  # the network's doc string
    else:
        saved.write_bytes(saved.read_bytes()[:-100])
    assert analyse(video, tmp_path / "p", models=[model])[1] == 0


def test_a_cache_that_cannot_be_written_stops_nothing(tmp_path, cache, monkeypatch, caplog):
    cache.write_text("in the way")
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    touchline.analyze(numbered.write(tmp_path / "a.mp4"), tmp_path / "p").close()
    assert caplog.text.count("will not resume") == 1


def test_stopping_does_not_wait_for_the_sound(tmp_path, monkeypatch):
    def endless(self, span, rate, channels):
        for _ in range(100_000):
            yield np.zeros((1, rate), np.float32)
        heard_all.set()

    heard_all = threading.Event()
    monkeypatch.setattr(Video, "sound", endless)
    assert analyse(numbered.write(tmp_path / "a.mp4", beep_at=1), tmp_path / "p", 1)[0] is None
    assert not heard_all.is_set()
