"""Edits, chapters and clips, read back by OpenTimelineIO, webvtt-py and the decoder."""

from fractions import Fraction
from itertools import pairwise

import av
import numbered
import opentimelineio as otio
import pytest
import webvtt
from hypothesis import given, settings
from hypothesis import strategies as st

from touchline import Project, TouchlineError, export, highlights
from touchline.domain.cuts import Timecode
from touchline.media import Video

NTSC = Fraction(30000, 1001)


def frames(span):
    return round(span.start_time.value), round(span.duration.value)


def read_edit(path, rate):
    options = {"rate": float(rate)} if path.suffix == ".edl" else {}
    return otio.adapters.read_from_file(str(path), **options)


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    """Two files of 4 s, numbered 0 to 199. The first has sound and starts at 10:00:00:00."""
    folder = tmp_path_factory.mktemp("camera")
    raw = numbered.write(folder / "raw.mov", beep_at=1.0)
    first = stamped(raw, folder / "a  #ü.mov", "10:00:00:00")
    return [first, numbered.write(folder / "b.mp4", first=100)]


def stamped(source, path, timecode):
    with av.open(source) as old, av.open(path, "w") as new:
        new.metadata["timecode"] = timecode
        streams = [new.add_stream_from_template(stream) for stream in old.streams]
        for packet in old.demux():
            if packet.size:
                packet.stream = streams[packet.stream_index]
                new.mux(packet)
    return path


@pytest.fixture
def tagged(new_project, videos):
    with Project(new_project(videos)) as project:
        project.events.add("goal", 1.5, 1, 2.2)
        project.events.add("../<b>a\n001 --> C:\\b&", 4.5, 3.6, 5)
    return project.folder


@pytest.mark.parametrize("format", ["otio", "edl"])
def test_an_edit_points_at_the_frames_of_the_original_files(format, tagged, videos, tmp_path):
    export(tagged, out=(file := tmp_path / f"edit.{format}"))
    timeline = read_edit(file, 25)
    clips = list(timeline.video_tracks()[0].find_clips())
    assert [frames(c.source_range) for c in clips] == [(900_025, 30), (900_090, 10), (0, 25)]
    paths = [video.as_uri() if format == "otio" else str(video) for video in videos]
    assert [clip.media_reference.target_url for clip in clips] == [paths[0], *paths]
    assert timeline.duration().value == 65
    assert len(list(timeline.audio_tracks()[0].find_clips())) == 2


def test_an_edl_keeps_a_cameras_drop_frame_timecode(new_project, tmp_path):
    raw = numbered.write(tmp_path / "raw.mov", rate=NTSC)
    with Project(new_project([stamped(raw, tmp_path / "a.mov", "01:00:58;00")])) as project:
        project.events.add("goal", 2, 1.001, 3.003)
    text = export(project.folder, "edl", tmp_path / "edit.edl")
    assert "FCM: DROP FRAME" in text and "01:00:59;00 01:01:01;02 00:00:00;00 00:00:02;00" in text
    assert read_edit(tmp_path / "edit.edl", NTSC).duration().value == 60


def test_files_of_two_rates_need_otio(new_project, videos, tmp_path):
    with Project(new_project([videos[1], numbered.write(tmp_path / "c.mp4", rate=NTSC)])) as both:
        both.events.add("goal", 4, 3, 5.001)
    with pytest.raises(TouchlineError, match="use OTIO"):
        export(both.folder, "edl")
    timeline = otio.adapters.read_from_string(export(both.folder, "otio"))
    assert timeline.duration().to_seconds() == pytest.approx(2.001)


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.integers(0, 2_000_000),
    st.sampled_from([(25, False), (50, False), (NTSC, False), (NTSC, True), (2 * NTSC, True)]),
)
def test_timecode_is_opentimelineios(frame, kind):
    rate, drop = kind
    name = otio.opentime.RationalTime(frame, float(rate)).to_timecode(float(rate), drop)
    assert (Timecode(rate, drop).name(frame), Timecode(rate, drop).frame(name)) == (name, frame)


def test_a_reel_its_edits_and_its_chapters_hold_the_same_clips(tagged, tmp_path):
    names = ("reel.mp4", "reel.otio", "reel.edl", "reel.vtt")
    chosen = [highlights(tagged, tmp_path / name, minutes=0.05, lead=1) for name in names]
    assert all(clips == chosen[0] for clips in chosen)
    reel = Video(tmp_path / "reel.mp4")
    shown = [numbered.number_of(frame.pixels) for frame in reel.frames()]
    for name in names[1:3]:
        timeline = read_edit(tmp_path / name, 25)
        cuts = [frames(clip.source_range) for clip in timeline.video_tracks()[0]]
        numbers = [n for first, count in cuts for n in range(first, first + count)]
        assert [n - 900_000 if n >= 900_000 else n + 100 for n in numbers] == shown
    last = webvtt.read(tmp_path / "reel.vtt")[-1]
    assert last.end == f"00:00:{reel.duration:06.3f}"


def test_chapters_never_overlap_and_hold_no_markup(match):
    with Project(match) as project:
        project.events.add("<i>a</i> --> b\n\n&c", 757, 752, 790)
        project.events.add("save", 757, 752.5, 760)
    chapters = webvtt.from_string(export(match, "vtt"))
    assert [(c.start, c.end, c.raw_text) for c in chapters[:2]] == [
        ("00:12:28.200", "00:12:32.000", "Goal, 12:34"),
        (
            "00:12:32.000",
            "00:13:10.000",
            "&lt;i&gt;a&lt;/i&gt; --&gt; b &amp;c, 12:37 / Save, 12:37",
        ),
    ]
    assert all(a.start < a.end <= b.start for a, b in pairwise(chapters))


def test_clips_get_readable_names_and_leave_other_files_alone(tagged, tmp_path):
    export(tagged, "clips", folder := tmp_path / "clips")
    names = ["001 Goal 0m01s.mp4", "002 b a 001 -- C b 0m04s.mp4"]
    assert sorted(path.name for path in tmp_path.rglob("*")) == [*names, "clips"]
    shown = [numbered.number_of(frame.pixels) for frame in Video(folder / names[1]).frames()]
    assert shown == list(range(90, 125))
    (folder / "mine.txt").write_text("mine")
    with pytest.raises(TouchlineError, match="already exists"):
        export(tagged, "clips", folder)
    assert export(tagged, "clips", folder, labels=["Goal"], overwrite=True).count("\n") == 1
    assert sorted(path.name for path in folder.iterdir()) == [*names, "mine.txt"]
