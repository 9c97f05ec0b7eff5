import av
import awkward
import numbered
import numpy as np
import pytest
from numbered import beep_time, number_of

from touchline.domain.errors import MediaError
from touchline.domain.span import Span
from touchline.media import Video

STEADY = {"options": {"x264-params": "scenecut=0"}, "times": np.arange(150) / 25, "beep_at": 5.0}


@pytest.fixture(scope="module", params=["mp4", "mkv", "ts"])
def whole(request, tmp_path_factory):
    """Six seconds with a key frame every 1.2."""
    path = tmp_path_factory.mktemp("whole") / f"video.{request.param}"
    clusters = {"cluster_time_limit": "1100"} if request.param == "mkv" else {}
    return numbered.write(path, container_options=clusters, **STEADY)


@pytest.fixture
def copy(whole, tmp_path):
    (tmp_path / whole.name).write_bytes(whole.read_bytes())
    return tmp_path / whole.name


@pytest.mark.parametrize("noise", [False, True])
@pytest.mark.parametrize("quick", [False, True])
def test_damage_is_skipped_to_the_next_key_frame_and_noted(copy, noise, quick):
    video = Video(awkward.damage(copy, 2.0, 2.8, noise))
    frames = list(video.frames(quick=quick))
    (lost,) = video.damaged
    assert 1.7 <= lost.start <= 2.1 and 2.8 <= lost.end <= 4.5
    assert all(number_of(frame.pixels) == round(frame.time * 25) for frame in frames)
    assert not any(lost.holds(frame.time) for frame in frames)
    assert quick or len(frames) >= 148 - lost.duration * 25
    assert video.duration == pytest.approx(6, abs=1e-3)
    assert beep_time(video.sound(Span(4.5, 6))) == pytest.approx(0.5, abs=0.025)


def test_a_seek_into_damage_holds_the_last_whole_picture(copy):
    video = Video(awkward.damage(copy, 2.0, 2.8))
    (frame,) = video.frames_at([3.0])
    assert number_of(frame.pixels) == round(frame.time * 25) <= 52
    assert any(lost.holds(3.0) for lost in video.damaged)


def test_a_damaged_opening_shifts_no_time(tmp_path):
    video = Video(awkward.damage(numbered.write(tmp_path / "a.mp4", **STEADY), 0, 0.4))
    assert number_of(video.frames_at([3.0])[0].pixels) == 75
    assert next(video.frames()).time == 1.2 and video.damaged == [Span(0, 1.2)]


def test_a_damaged_end_is_noted(tmp_path):
    video = Video(awkward.damage(numbered.write(tmp_path / "a.mp4", **STEADY), 5.2, 5.96))
    assert list(video.frames())[-1].time < 5.4
    assert video.damaged == [Span(pytest.approx(5.2, abs=0.2), 6)]


@pytest.mark.parametrize("name", ["still.mkv", "still.mp4"])
def test_a_picture_that_stands_still_is_no_damage(tmp_path, name):
    video = Video(numbered.write(tmp_path / name, [0, 0.04, 3, 3.04, 9, 9.04], beep_at=1))
    assert len(list(video.frames())) == 6 and not video.damaged


@pytest.mark.parametrize("name", ["late.ts", "unfinished.mkv"])
def test_a_stream_that_was_cut_off_is_read_to_where_it_ends(tmp_path, name):
    path = awkward.write(tmp_path / name, beep_at=None)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    video = Video(path)
    frames = list(video.frames())
    assert 40 < len(frames) < 90 and frames[-1].time == pytest.approx(video.duration, abs=0.3)
    assert all(number_of(frame.pixels) == round(frame.time * 25) for frame in frames)


def test_a_capture_that_starts_between_key_frames_starts_at_the_first(tmp_path):
    path = numbered.write(tmp_path / "tuner.ts", **STEADY)
    with av.open(str(path)) as file:
        start = list(file.demux(video=0))[12].pos
    path.write_bytes(path.read_bytes()[start:])
    video = Video(path)
    assert [number_of(frame.pixels) for frame in video.frames()] == list(range(30, 150))
    assert beep_time(video.sound()) == pytest.approx(3.8, abs=0.025) and not video.damaged


def test_bytes_changed_anywhere_give_frames_or_one_clear_error(whole, copy):
    random, read = np.random.default_rng(0), 0
    for _ in range(12):
        data = np.frombuffer(whole.read_bytes(), np.uint8).copy()
        for place in random.integers(len(data), size=3):
            data[place : place + 40] = random.integers(256)
        copy.write_bytes(data.tobytes())
        try:
            video = Video(copy)
            times = [frame.time for frame in video.frames(size=(32, 18))]
            sound = np.hstack(list(video.sound(Span(0, 6))))
        except MediaError as error:
            assert str(error).startswith(str(copy))
            continue
        assert times and times == sorted(set(times)) and sound.shape == (1, 96_000)
        read += 1
    assert read >= 6


def test_real_footage_has_no_damage(real_data):
    for name in ("mvfoul-sample/action_0/clip_1.mp4", "clips/other/portrait.mp4"):
        video = Video(real_data / name)
        assert list(video.frames(size=(32, 18))) and not video.damaged
