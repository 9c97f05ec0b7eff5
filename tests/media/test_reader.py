from fractions import Fraction

import av
import numbered
import numpy as np
import pytest
from numbered import beep_time, number_of
from PIL import Image

from touchline.domain.errors import MediaError
from touchline.domain.span import Span
from touchline.media import Recording, Video, read_image

INTERLACED = {"flags": "+ildct+ilme", "x264-params": "tff=1"}
AWKWARD = {
    "clean.mp4": {},
    "turned90.mp4": {"turns": 1},
    "turned180.mp4": {"turns": 2},
    "turned270.mov": {"turns": 3},
    "late.ts": {"start": 1000.0, "sound_start": 0.4},
    "late.mkv": {"start": 5.0},
    "late.mp4": {"start": 3.0, "sound_start": -0.5},
    "edit-list.mp4": {"start": -0.4, "first": -10, "times": [n / 25 for n in range(110)]},
    "interlaced.mts": {"options": INTERLACED},
    "anamorphic.mp4": {"size": (120, 96), "sample_aspect_ratio": Fraction(4, 3)},
    "ten-bit.mkv": {"pixel_format": "yuv420p10le"},
    "hevc.mp4": {"codec": "libx265", "options": {"x265-params": "log-level=none"}},
    "mpeg4.avi": {"codec": "mpeg4", "beep_at": None},
    "mpeg2.mpg": {"codec": "mpeg2video", "beep_at": None},
    "h264.avi": {"beep_at": None},
    "Spiel: 1. Hälfte 前半 %d.mp4": {},
}


@pytest.fixture(scope="module", params=AWKWARD)
def video(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("awkward") / request.param
    settings = {"beep_at": 2.9 if "edit" in path.name else 2.5} | AWKWARD[request.param]
    return Video(numbered.write(path, **settings))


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


def test_quick_reading_keeps_true_times(video):
    frames = list(video.frames(quick=True))
    assert len(frames) >= 25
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


def test_hdr_comes_out_in_eight_bits(tmp_path):
    tags = {"pixel_format": "yuv420p10le", "color_trc": 18, "color_primaries": 9}
    video = Video(numbered.write(tmp_path / "hlg.mp4", **tags))
    assert [number_of(frame.pixels) for frame in video.frames()] == list(range(100))
    assert any("HDR" in oddity for oddity in video.info.oddities())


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


def test_damage_is_stepped_over_and_noted(tmp_path):
    path = numbered.write(tmp_path / "damaged.mp4")
    data = bytearray(path.read_bytes())
    with av.open(str(path)) as file:
        for packet in list(file.demux())[40:50]:
            data[packet.pos : packet.pos + packet.size] = bytes(packet.size)
    path.write_bytes(data)
    video = Video(path)
    assert [number_of(frame.pixels) for frame in video.frames()][-30:] == list(range(70, 100))
    assert any(span.overlap(Span(1.5, 2.1)) for span in video.damaged)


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


def test_files_joined_byte_by_byte_are_not_read_in_part(tmp_path):
    part = numbered.write(tmp_path / "part.ts").read_bytes()
    (tmp_path / "joined.ts").write_bytes(part * 2)
    with pytest.raises(MediaError, match="starts again"):
        list(Video(tmp_path / "joined.ts").frames())


def test_a_still_is_turned_by_its_tag(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(numbered.picture(37))).save(tmp_path / "phone.jpg", exif=exif)
    assert number_of(read_image(tmp_path / "phone.jpg")) == 37
