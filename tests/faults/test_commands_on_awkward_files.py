"""Every command that reads video gives, on each awkward file, its answer on the clean one."""

import json
import shutil
from fractions import Fraction
from types import SimpleNamespace

import av
import awkward
import child
import numbered
import numpy as np
import pytest
from PIL import Image

import touchline
from touchline.demo import GeneratedMatch
from touchline.domain.boxes import Kind, overlaps
from touchline.domain.errors import MediaError
from touchline.domain.span import Span, between
from touchline.media import resize

SIZE, CUT = (256, 144), 50
MATCH = GeneratedMatch(size=SIZE)
STILLS = MATCH.picture(5), MATCH.picture(MATCH.shots[1].middle)
# These differ from the clean file in their timing or their size too.
UNEVEN = {
    "gap.mp4": [n for n in range(100) if not 5 < n < 20],
    "ntsc.mp4": np.arange(120) * 25 * 1001 / 30_000,
}
ODD_SIZE = {"size": (255, 143), "pixel_format": "yuv444p"}


def scene(number):
    """A wide pan that cuts to a close one, with the frame's number in a corner."""
    pixels = np.roll(STILLS[number >= CUT], number % CUT, axis=1)
    pixels[:32, :64] = numbered.picture(number, (64, 32))
    return pixels


def write(path, **settings):
    numbers = UNEVEN.get(path.name)
    if numbers is not None:
        rate = Fraction(30_000, 1001) if path.stem == "ntsc" else Fraction(25)
        settings |= {"times": np.divide(numbers, 25), "rate": rate}

    def draw(index, size):
        return resize(scene(index if numbers is None else round(numbers[index])), size)

    settings = {"size": SIZE, "draw": draw, "tone": (3800, 0.6), "bit_rate": 500_000} | settings
    if not awkward.FILES.get(path.name, {}).keys() & {"codec", "options"}:
        settings["options"] = {"preset": "veryfast"}
    return awkward.write(path, **settings | (ODD_SIZE if path.stem == "odd" else {}))


def reel_of(project, out):
    """The numbers of a reel's frames, and when its tone starts, as PyAV reads them."""
    project.events.add("moment", 2.4, 1.6, 3.2)
    (clip,) = touchline.highlights(project, out, lead=0.8)
    with av.open(str(out)) as file:
        frames = list(file.decode(video=0))
    with av.open(str(out)) as file:
        sound = np.hstack([frame.to_ndarray() for frame in file.decode(audio=0)])
    assert (frames[0].width, frames[0].height, frames[0].rotation) == (*SIZE, 0)
    corners = {frame.time: frame.to_ndarray(format="rgb24")[:32, :64] for frame in frames}
    late = [numbered.number_of(pixels) / 25 - clip.start - t for t, pixels in corners.items()]
    return SimpleNamespace(
        clip=clip, late=late, tone=clip.start + numbered.beep_time([sound], 48e3)
    )


def answers(path, model):
    with touchline.analyze(path, path.with_name("project")) as project:
        analysis, reel = project.analysis(), reel_of(project, path.with_name("reel.mp4"))
    return SimpleNamespace(
        report=touchline.inspect(path),
        analysis=analysis,
        reel=reel,
        verdict=touchline.judge(path, [2.2], [1], model),
        tracks=touchline.detect(path, rate=0.2, min_score=0.1).tracks,
    )


@pytest.fixture(scope="module")
def clean(tmp_path_factory, tiny_model):
    return answers(write(tmp_path_factory.mktemp("clean") / "clean.mp4"), tiny_model)


def test_the_clean_files_answers_are_the_true_ones(clean):
    assert [(shot.end, shot.view) for shot in clean.analysis.shots] == [(2, "wide"), (4, "close")]
    assert [cue.holds(2.8) for cue in clean.analysis.cues] == [True]
    assert np.abs(clean.reel.late).max() < 1e-6 and clean.reel.clip.duration > 1
    assert (clean.report.oddities, clean.report.damaged) == ([], [])


@pytest.mark.parametrize("name", [*list(awkward.FILES)[1:], *UNEVEN, "odd.mp4"])
def test_every_command_answers_as_on_the_clean_file(clean, tiny_model, tmp_path, name):
    found = answers(write(tmp_path / name), tiny_model)
    frame = 0.041 if name == "ntsc.mp4" else 0.002
    report = found.report
    assert (report.width, report.height) == pytest.approx(SIZE, abs=1) and report.damaged == []
    assert report.duration == pytest.approx(4, abs=frame)

    assert [(shot.end, shot.view) for shot in found.analysis.shots] == [
        (pytest.approx(shot.end, abs=frame), shot.view) for shot in clean.analysis.shots
    ]
    assert np.abs(found.reel.late).max() < frame
    assert found.reel.clip.start == pytest.approx(clean.reel.clip.start, abs=frame)
    if report.has_sound:
        assert found.reel.tone == pytest.approx(2.5, abs=0.025)
        assert [cue.start for cue in found.analysis.cues] == pytest.approx(
            [cue.start for cue in clean.analysis.cues], abs=0.07
        )

    assert found.verdict.offence == pytest.approx(clean.verdict.offence, abs=0.02)
    assert found.verdict.action == pytest.approx(clean.verdict.action, abs=0.02)
    players = clean.tracks.boxes.only(Kind.PLAYER)
    surest = players[np.argsort(-players.score)[:3]]
    assert len(surest) == 3 and found.tracks.times.tolist() == [0]
    assert (overlaps(surest.xyxy, found.tracks.boxes.xyxy).max(1) > 0.4).all()


@pytest.mark.parametrize(
    ("name", "oddity"),
    [
        ("turned270.mov", "270 degrees: turned upright"),
        ("mirrored.mp4", "flipped back"),
        ("late.ts", "starts at 1000"),
        ("unfinished.mkv", "never finished"),
        ("interlaced.mts", "deinterlaced"),
        ("anamorphic.mp4", "4/3 as wide as high: made square"),
        ("hlg.mov", "HDR"),
        ("mpeg4.avi", "no sound"),
    ],
)
def test_inspect_says_what_is_odd_and_what_is_done(tmp_path, name, oddity):
    assert oddity in " ".join(touchline.inspect(awkward.write(tmp_path / name)).oddities)


def test_inspect_decodes_a_long_video_only_on_request(tmp_path):
    times = [*range(10), *range(20, 140)]
    path = numbered.write(tmp_path / "a.mp4", times, rate=Fraction(1), size=(32, 18))
    assert "pass --check" in child.run("inspect", path).printed
    checked = json.loads(child.run("inspect", path, "--check", "--json").printed)
    assert checked["damaged"] == [] and "varies" in checked["oddities"][0]


def test_chapters_are_one_recording_and_must_be_in_order(clean, tmp_path):
    first = write(tmp_path / "GX010060.MP4", times=np.arange(45) / 25, beep_at=None)
    second = write(tmp_path / "GX020060.MP4", times=np.arange(55) / 25, first=45, beep_at=0.7)
    with touchline.analyze([first, second], tmp_path / "p") as project:
        assert project.analysis().shots == clean.analysis.shots
        reel = reel_of(project, tmp_path / "reel.mp4")
    assert np.abs(reel.late).max() < 1e-6 and reel.tone == pytest.approx(2.5, abs=0.025)
    other = shutil.copy(first, tmp_path / "GX010061.MP4")
    with pytest.raises(MediaError, match=r"as GX010060\.MP4 GX020060\.MP4 GX010061\.MP4"):
        touchline.analyze(sorted([first, second, other]), tmp_path / "q")


def test_every_command_reports_damage_with_its_times(tmp_path, tiny_model, caplog):
    path = awkward.damage(write(tmp_path / "a.mp4"), 2.4, 2.6)
    report = touchline.inspect(path)
    (lost,) = report.damaged
    times = between(lost)
    assert lost.overlap(Span(2.4, 2.6)) > 0.1 and report.oddities == [
        f"damaged from {times}: skipped"
    ]
    assert times in child.run("analyze", path, "--out", tmp_path / "p").printed
    with touchline.Project(tmp_path / "p") as project:
        project.events.add("moment", 2.4, 1.6, 3.2)
    for command in (
        lambda: touchline.highlights(tmp_path / "p", tmp_path / "reel.mp4"),
        lambda: touchline.detect(path, rate=0.2),
        lambda: touchline.align([path]),
    ):
        caplog.clear()
        command()
        assert caplog.text.count(f"a.mp4: damaged from {times}") == 1
    with pytest.raises(MediaError, match=times):
        touchline.judge(path, [2.5], [1], tiny_model)
    assert not touchline.judge(path, [0.8], [1], tiny_model).unclear


@pytest.mark.parametrize(("keep", "cause"), [(0, "is empty"), (2000, "never finished")])
def test_every_command_names_a_file_that_was_never_finished(tmp_path, tiny_model, keep, cause):
    path = numbered.write(tmp_path / "a.mp4")
    path.write_bytes(path.read_bytes()[:keep])
    for command in (
        lambda: touchline.analyze(path, tmp_path / "p"),
        lambda: touchline.judge(path, model=tiny_model),
        lambda: touchline.detect(path, tmp_path / "boxes.json"),
        lambda: touchline.inspect(path),
    ):
        with pytest.raises(MediaError, match=f"a.mp4: .*{cause}"):
            command()
    assert list(tmp_path.iterdir()) == [path]


def test_one_bad_picture_does_not_stop_a_folder(tmp_path, caplog):
    for name in ("a.jpg", "c.jpg"):
        Image.fromarray(scene(0)).save(tmp_path / name)
    (tmp_path / "b.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:900])
    found = touchline.detect(tmp_path, tmp_path / "boxes.json", min_score=0.1)
    written = json.loads((tmp_path / "boxes.json").read_text())
    assert [image["file_name"] for image in written["images"]] == ["a.jpg", "c.jpg"]
    assert {box["image_id"] for box in written["annotations"]} == {
        i["id"] for i in written["images"]
    }
    assert len(found.pictures) == 2 and "b.jpg" in caplog.text


def test_one_damaged_incident_does_not_stop_a_project(tmp_path, tiny_model, caplog):
    path = numbered.write(tmp_path / "a.mp4", np.arange(750) / 25, size=(64, 36))
    with touchline.analyze(awkward.damage(path, 5, 5.4), tmp_path / "p") as project:
        project.events.add("foul", 5.2)
        project.events.add("foul", 25)
    assert [one.time for one, _ in touchline.judge_project(tmp_path / "p", tiny_model)] == [25]
    assert "damaged around the contact" in caplog.text
