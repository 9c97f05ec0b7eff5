import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import numbered
import pytest
from support import command, refusal, touchline

import touchline as api
from touchline.demo import GeneratedMatch
from touchline.domain.analysis import FootageKind
from touchline.domain.labels import SOCCERNET_NAMES
from touchline.domain.span import Span
from touchline.media import Video, VideoWriter


@pytest.fixture(scope="module")
def exported(demo):
    return json.loads(touchline("export", demo / "match.touchline", "--format", "json"))


def test_the_demo_finds_the_shots_that_it_staged(exported):
    staged = GeneratedMatch().shots
    assert exported["duration"] == 150
    assert [shot["end"] for shot in exported["shots"]] == pytest.approx(
        [shot.end for shot in staged], abs=0.5
    )
    assert [(shot["view"], shot["ends_with"]) for shot in exported["shots"]] == [
        (shot.view, shot.ends_with) for shot in staged
    ]


def test_the_demo_finds_its_goal_with_the_replay_and_the_roar(demo, exported):
    foul, goal, *_ = GeneratedMatch().events
    (found,) = [event for event in exported["events"] if event["label"] == "goal"]
    assert found["start"] < goal.time < found["end"]
    assert [round(replay["end"] - replay["start"]) for replay in exported["replays"]] == [11, 25]
    assert exported["replays"][1]["live_time"] == pytest.approx(goal.time, abs=5)
    assert [(cue["kind"], cue["start"]) for cue in exported["cues"]] == [
        ("whistle", pytest.approx(foul.time + 0.7, abs=0.4)),
        ("crowd", pytest.approx(goal.time, abs=1)),
    ]
    assert "touchline highlights" in (demo / "printed.txt").read_text("utf-8")


def test_a_foul_arrives_with_its_replays(exported):
    foul = GeneratedMatch().events[0]
    incident = min(exported["incidents"], key=lambda incident: abs(incident["time"] - foul.time))
    assert incident["time"] == pytest.approx(foul.time, abs=5)
    assert [view["replay"] for view in incident["views"]] == [False, True, True]


def test_all_labels_are_stored_and_csv_agrees(demo, exported):
    project = demo / "match.touchline"
    rows = list(csv.DictReader(touchline("export", project, "--format", "csv").splitlines()))
    assert [(row["label"], float(row["time"])) for row in rows] == [
        (event["label"], pytest.approx(event["time"], abs=1e-3)) for event in exported["events"]
    ]
    everything = json.loads(touchline("export", project, "--all"))["events"]
    assert len(everything) > len(rows)
    assert {event["label"] for event in everything} <= SOCCERNET_NAMES.keys()


def test_a_reader_that_stops_early_gets_no_complaint(demo):
    reading, writing = os.pipe()
    os.close(reading)
    words = command("export", demo / "match.touchline", "--format", "csv")
    buffered = {**os.environ, "PYTHONUNBUFFERED": ""}
    with os.fdopen(writing, "wb") as pipe:
        result = subprocess.run(words, stdout=pipe, stderr=subprocess.PIPE, env=buffered)
    assert (result.returncode, result.stderr) == (1, b"")


def test_two_files_are_one_recording(demo, exported, tmp_path):
    match, parts = Video(demo / "match.mp4"), [tmp_path / "b.mp4", tmp_path / "a.mp4"]
    for part, span in zip(parts, [Span(0, 50), Span(50, 135)], strict=True):
        # At this size a key frame visibly changes a still picture, and must not pass for a cut.
        with VideoWriter(part, (320, 180), match.rate) as writer:
            writer.add_clip(match, span)
    with api.analyze(parts, tmp_path / "p") as project:
        ends = [shot.end for shot in project.analysis().shots]
        goals = [event.time for event in project.events if event.label == "goal"]
    assert ends == pytest.approx([*(s["end"] for s in exported["shots"][:-1]), 135], abs=0.3)
    assert goals == pytest.approx([GeneratedMatch().events[1].time], abs=5)


def test_a_fixed_camera_gets_cues_and_no_events(tmp_path):
    video = GeneratedMatch(90, edited=False, script=["goal"], size=(320, 180))
    video.write(tmp_path / "club.mp4", rate=10)
    printed = touchline("analyze", "club.mp4", cwd=tmp_path)
    assert "without a broadcast's editing" in printed and "crowd peaks (cues)" in printed
    project = tmp_path / "club.touchline"
    found = json.loads(touchline("export", project, "--all"))
    assert (len(found["shots"]), found["events"], found["replays"]) == (1, [], [])
    assert "--cues" in refusal("highlights", project, "--out", tmp_path / "reel.mp4")
    (clip,) = api.highlights(project, tmp_path / "reel.mp4", cues=True)
    assert clip.holds(video.events[0].time) and "cue" in clip.title


def test_short_real_clips_get_no_events(real_data, tmp_path):
    for clip in ("mvfoul-sample/action_0/clip_2.mp4", "clips/other/portrait.mp4"):
        with api.analyze(real_data / clip, tmp_path / clip) as project:
            assert project.analysis().footage is FootageKind.SHORT_CLIP
            assert not project.events.listed(unlikely=True) and not project.events.replays()


def test_tracks_are_stored_and_exported(real_data, tmp_path):
    project = tmp_path / "p"
    touchline("analyze", real_data / "mvfoul-sample/action_0/clip_0.mp4", "--out", project)
    assert "--objects" in refusal("export", project, "--format", "coco")
    touchline(
        "analyze", real_data / "mvfoul-sample/action_0/clip_0.mp4", "--out", project, "--objects"
    )
    coco = json.loads(touchline("export", project, "--format", "coco"))
    assert len(coco["annotations"]) > 4 * len(coco["images"]) > 0
    assert touchline("export", project, "--format", "mot").count("\n") > 50


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "no such file"), (b"", "empty"), (b"minutes\n", "not a video"), ("cut", "cut off")],
)
def test_a_bad_file_gets_one_line_and_no_project(tmp_path, content, cause):
    bad = tmp_path / "bad.mp4"
    if content == "cut":
        content = numbered.write(bad).read_bytes()[:2000]
    if content is not None:
        bad.write_bytes(content)
    line = refusal("analyze", numbered.write(tmp_path / "good.mp4"), bad, "--out", tmp_path / "p")
    assert "bad.mp4" in line and cause in line
    assert not (tmp_path / "p").exists()


def test_a_users_folder_and_another_match_are_left_alone(tmp_path):
    first, second = (numbered.write(tmp_path / f"{n}.mp4", first=n) for n in (0, 100))
    assert "not a project" in refusal("analyze", first, "--out", tmp_path)
    api.analyze(first, tmp_path / "p").close()
    assert "other footage (0.mp4)" in refusal("analyze", second, "--out", tmp_path / "p")
    with api.analyze([first, second], tmp_path / "p") as project:
        assert project.duration == pytest.approx(8)


def test_a_model_of_another_task_is_refused(tmp_path):
    video = numbered.write(tmp_path / "a.mp4")
    assert "for fouls" in refusal("analyze", video, "--model", "fouls", cwd=tmp_path)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_leaves_nothing_that_looks_whole(demo, tmp_path, stop):
    videos = [demo / "match.mp4"] * 20
    words = command("analyze", *videos, "--out", tmp_path / "p")
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        assert "Analysing" in process.stderr.readline()
        time.sleep(0.1)
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode and not list(tmp_path.iterdir())


def test_the_main_job_imports_no_training_library(demo, tmp_path):
    shutil.copytree(demo, tmp_path / "demo")
    program = """
import sys
sys.modules.update(dict.fromkeys(["torch", "scipy", "cv2", "sklearn", "matplotlib"]))
import touchline
with touchline.analyze("match.mp4") as project:
    print(touchline.highlights(project, "short.mp4", minutes=0.1)[0].title)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path / "demo")
    assert printed.startswith(b"Goal")


def test_inspect_and_models(demo, tmp_path):
    turned = numbered.write(tmp_path / "a.mp4", turns=1)
    assert "turned upright" in touchline("inspect", turned)
    assert json.loads(touchline("inspect", demo / "match.touchline", "--json"))["replays"] == 2
    assert {"shots", "broadcast"} <= json.loads(touchline("models", "list", "--json")).keys()
    assert "CC BY 4.0" in touchline("models", "show", "shots")
