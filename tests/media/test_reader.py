from fractions import Fraction

import av
import awkward
import graded
import numbered
import numpy as np
import pytest
from awkward import INTERLACED
from numbered import beep_time, number_of
from PIL import Image

from touchline.domain.errors import MediaError
from touchline.domain.span import Span
from touchline.media import Recording, Video, VideoWriter, read_image


@pytest.fixture(scope="module", params=awkward.FILES)
def video(request, tmp_path_factory):
    return Video(awkward.write(tmp_path_factory.mktemp("awkward") / request.param))


def test_frames_are_upright_square_and_timed_from_zero(video):
    frames = list(video.frames())
    assert [number_of(frame.pixels) for frame in frames] == list(range(100))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(100) / 25, abs=1e-3)
    assert {frame.pixels.shape for frame in frames} == {(96, 160, 3)}
    assert (video.width, video.height, video.rate) == (160, 96, 25)
    assert video.duration == pytest.approx(4.0, abs=1e-3)


def test_seeking_is_exact(video):
    for time, number in [(0, 0), (1.19, 29), (1.2, 30), (2.47, 61), (3.99, 99), (9, 99), (-1, 0)]:
        (frame,) = video.frames_at([time], size=(80, 48))
        assert number_of(frame.pixels) == number
    assert [number_of(f.pixels) for f in video.frames(Span(2.41, 2.56))] == [60, 61, 62, 63]
    assert not video.damaged


def test_quick_reading_keeps_true_times(video):
    frames = list(video.frames(quick=True))
    assert len(frames) >= 20
    assert all(number_of(frame.pixels) == round(frame.time * 25) for frame in frames)


def test_sound_is_on_the_pictures_clock(video):
    whole = np.hstack(list(video.sound()))
    assert whole.shape == (1, 64_000)
    if video.has_sound:
        assert beep_time([whole]) == pytest.approx(2.5, abs=0.025)
        assert beep_time(video.sound(Span(2.3, 3))) == pytest.approx(0.2, abs=0.025)
    else:
        assert not whole.any()


def test_variable_rate_holds_a_frame_through_a_gap(tmp_path):
    times = [0, 0.04, 0.08, 0.2, 0.24, 7.0, 7.04, 7.12]
    video = Video(numbered.write(tmp_path / "gap.mp4", times))
    assert [frame.time for frame in video.frames()] == pytest.approx(times)
    assert [number_of(f.pixels) for f in video.frames_at([7.05, 0.19, 6.9])] == [6, 2, 4]
    assert [number_of(f.pixels) for f in video.frames(Span(0, 0.3), rate=10)] == [0, 2, 3]
    assert any("varies" in oddity for oddity in video.info.oddities())


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_ntsc_rate_stays_a_fraction(tmp_path, suffix):
    rate = Fraction(30_000, 1001)
    video = Video(numbered.write(tmp_path / f"ntsc{suffix}", rate=rate))
    assert video.rate == rate
    assert [number_of(frame.pixels) for frame in video.frames(rate=rate)] == list(range(100))


@pytest.mark.parametrize("transfer", [graded.HLG, graded.PQ])
def test_hdr_has_natural_colours_as_read_and_as_written_again(tmp_path, transfer):
    grass, red, blue, skin, grey = (70, 130, 50), (200, 30, 40), (30, 60, 180), (200, 150, 120), 128
    colours = np.array([grass, red, blue, skin, (grey,) * 3, (255,) * 3, (330,) * 3, (450,) * 3])
    chart = np.tile(colours.repeat(20, 0), (96, 1, 1))
    settings = {"hdr": transfer, "draw": lambda *_: chart, "options": {"crf": "1"}}
    path = numbered.write(tmp_path / "hdr.mp4", [0, 0.04], **settings)
    with VideoWriter(tmp_path / "reel.mp4", (160, 96), Fraction(25)) as writer:
        writer.add_clip(Video(path), Span(0, 0.08))
    assert not Video(tmp_path / "reel.mp4").info.hdr
    for video, error in (Video(path), 5), (Video(tmp_path / "reel.mp4"), 14):
        *found, white, sky, sun = video.frames_at([0])[0].pixels[48, 10::20].astype(int)
        assert np.abs(found - colours[:5]).max() <= error
        assert 220 < white.mean() < sky.mean() < sun.mean() and np.ptp(white) <= 4


def test_interlaced_motion_has_no_combs(tmp_path):
    with av.open(str(tmp_path / "combed.ts"), "w") as file:
        stream = file.add_stream("libx264", 25, INTERLACED | {"crf": "5"})
        stream.codec_context.width, stream.codec_context.height = 160, 96
        for index in range(10):
            pixels = np.zeros((96, 160, 3), np.uint8)
            pixels[0::2, : 12 * index], pixels[1::2, : 12 * index + 6] = 255, 255
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        file.mux(stream.encode())
    (frame,) = Video(tmp_path / "combed.ts").frames_at([0.2])
    assert np.abs(np.diff(frame.pixels[8:-8].astype(int), axis=0)).max() < 40


def test_several_files_are_one_timeline(tmp_path):
    recording = Recording(
        [
            numbered.write(tmp_path / "a.mp4"),
            numbered.write(tmp_path / "b.ts", first=100, start=50, size=(320, 192), beep_at=1),
        ]
    )
    assert recording.duration == pytest.approx(8)
    assert [number_of(frame.pixels) for frame in recording.frames()] == list(range(200))
    assert [number_of(f.pixels) for f in recording.frames_at([3.99, 4, 7])] == [99, 100, 175]
    assert beep_time(recording.sound()) == pytest.approx(5, abs=0.025)
    video, time = recording.locate(5)
    assert (video.path.name, time) == ("b.ts", pytest.approx(1))


def test_a_part_of_another_shape_gets_bars(tmp_path):
    tall = numbered.write(tmp_path / "b.mp4", size=(96, 192))
    (frame,) = Recording([numbered.write(tmp_path / "a.mp4"), tall]).frames_at([5])
    assert frame.pixels[:, :50].max() == 0
    assert number_of(frame.pixels[:, 56:104]) == 25


def cut_off(path, **settings):
    numbered.write(path, [index / 25 for index in range(250)], **settings)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("missing.mp4", lambda path: None, "no such file"),
        ("folder.mp4", lambda path: path.mkdir(), "not a file"),
        ("empty.mp4", lambda path: path.touch(), "empty"),
        ("notes.txt", lambda path: path.write_text("Line-up\n" * 999), "not a video"),
        ("still.jpg", lambda path: Image.new("RGB", (64, 64)).save(path), "not a video"),
        ("list.mp4", lambda path: path.write_text("ffconcat version 1.0\nfile a"), "not a video"),
        ("cut.mp4", cut_off, "cut off"),
        ("cut.mkv", cut_off, "cut off"),
        ("web.mp4", lambda p: cut_off(p, container_options={"movflags": "faststart"}), "cut off"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, make, cause):
    make(tmp_path / name)
    with pytest.raises(MediaError, match=f"{name}: .*{cause}"):
        Video(tmp_path / name)


@pytest.mark.parametrize("frames", [10, 100, 200])
def test_files_joined_byte_by_byte_are_not_read_in_part(tmp_path, frames):
    parts = [numbered.write(tmp_path / f"{n}.ts", np.arange(n) / 25) for n in (100, frames)]
    (tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    with pytest.raises(MediaError, match="starts again"):
        list(Video(tmp_path / "joined.ts").frames())


def test_a_broadcast_that_turns_interlaced_keeps_every_frame(tmp_path):
    first = numbered.write(tmp_path / "a.ts", start=10)
    second = numbered.write(tmp_path / "b.ts", first=100, start=14, options=INTERLACED)
    (tmp_path / "both.ts").write_bytes(first.read_bytes() + second.read_bytes())
    frames = Video(tmp_path / "both.ts").frames()
    assert [(number_of(f.pixels), round(f.time * 25)) for f in frames] == [
        (n, n) for n in range(200)
    ]


def test_postscript_under_a_pictures_name_is_not_run(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "still.jpg", "EPS")
    with pytest.raises(MediaError, match="not a picture"):
        read_image(tmp_path / "still.jpg")


def test_a_still_is_turned_by_its_tag(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(numbered.picture(37))).save(tmp_path / "phone.jpg", exif=exif)
    assert number_of(read_image(tmp_path / "phone.jpg")) == 37
