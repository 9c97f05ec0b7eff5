import json
from dataclasses import replace
from fractions import Fraction

import numbered
import pytest
from support import refusal, touchline

from touchline import FoulProperties, Project, TouchlineError, build_mvfoul, inspect_mvfoul
from touchline.domain.analysis import Analysis, FootageKind
from touchline.domain.foul import Action, Offence, Severity
from touchline.domain.span import Span
from touchline.domain.view import View
from touchline.jobs.fouls.data import read_foul_data
from touchline.media import Recording, Video

MATCH = "england_epl/2014-2015/2015-02-21 - 18-00 Chelsea 1 - 1 Burnley"
BOOKING = FoulProperties(Offence.OFFENCE, Action.HOLDING, Severity.YELLOW_CARD, contact=True)


def numbers(path):
    return [numbered.number_of(frame.pixels) for frame in Video(path).frames()]


@pytest.fixture
def project(tmp_path):
    """Frame n shows at n / 25 s. One foul has a decision and a replay at half speed."""
    video = numbered.write(tmp_path / "match.mp4", [frame / 25 for frame in range(250)])
    with Project.writing(tmp_path / "project", Recording([video])) as project:
        project.save_analysis(Analysis(FootageKind.UNEDITED))
        project.events.add("foul", 4.0)
        (incident,) = project.incidents
        live = View(video, 4.0, span=Span(0, 10), confirmed=True)
        replay = View(video, 8.0, 0.5, Span(6, 9), replay=True, confirmed=True)
        project.incidents.save(replace(incident, views=(live, replay), properties=BOOKING))
    return tmp_path / "project"


def test_a_projects_views_are_cut_at_true_speed_with_the_contact_at_frame_75(project, tmp_path):
    assert "Saved" in touchline("build-mvfoul", project, "--out", tmp_path / "set", "--height", 96)
    action = tmp_path / "set/Train/action_0"
    assert numbers(action / "clip_0.mp4") == list(range(25, 150))
    held_within_its_shot = [min(max(200 + 2 * (frame - 75), 150), 224) for frame in range(125)]
    assert numbers(action / "clip_1.mp4") == held_within_its_shot
    record = json.loads((action.parent / "annotations.json").read_text())["Actions"]["0"]
    assert (record["Action class"], record["Severity"]) == ("Holding", "3.0")
    assert [(c["Timestamp"], c["Replay speed"]) for c in record["Clips"]] == [(4000, 1), (8000, 2)]
    assert read_foul_data([tmp_path / "set"])["train"][0].properties == BOOKING
    assert "already exists" in refusal("build-mvfoul", project, "--out", tmp_path / "set")


def test_only_a_projects_decisions_are_training_data(project):
    with Project(project) as opened:
        opened.events.add("foul", 9.5)
    (incident,) = read_foul_data([project])["train"]
    assert (incident.properties, [view.speed for view in incident.views]) == (BOOKING, [1, 0.5])
    with Project(project) as opened:
        opened.incidents.forget(incident.id)
    with pytest.raises(TouchlineError, match="has a decision yet"):
        read_foul_data([project])


def label(seconds, name, **others):
    return {"gameTime": "1 - 00:00", "position": str(seconds * 1000), "label": name, **others}


@pytest.fixture
def broadcasts(tmp_path):
    """Two fouls, of which the first is replayed in two shots. Frame n shows at n / 5 s."""
    folder = tmp_path / "soccernet" / MATCH
    folder.mkdir(parents=True)
    numbered.write(folder / "1_224p.mkv", [frame / 5 for frame in range(150)], rate=Fraction(5))
    link = {"label": "Foul", "half": "1", "position": "5000"}
    shots = [
        label(10, "Main camera center", replay="real-time"),
        label(14, "Close-up player or field referee", replay="replay", link=link),
        label(18, "Main behind the goal", replay="replay", link=link),
        label(30, "Main camera center", replay="real-time"),
    ]
    files = {"Labels-v2.json": [label(5, "Foul"), label(25, "Foul")], "Labels-cameras.json": shots}
    for name, annotations in files.items():
        (folder / name).write_text(json.dumps({"annotations": annotations}))
    (tmp_path / "soccernet/splits.json").write_text(json.dumps({"valid": [MATCH]}))
    return tmp_path / "soccernet"


def test_soccernets_replayed_fouls_become_actions(broadcasts, tmp_path, caplog):
    (broadcasts / MATCH / "2_224p.mkv").write_bytes(b"an unfinished download")
    assert build_mvfoul([broadcasts], tmp_path / "set", height=96) == {"valid": 1}
    assert "2_224p.mkv" in caplog.text
    (incident,) = read_foul_data([tmp_path / "set"])["valid"]
    live, close, behind = (numbers(view.source) for view in incident.views)
    assert (live[0], live[75], live[-1]) == (10, 25, 34)
    assert set(close) <= set(range(50, 70))
    assert set(behind) <= set(range(70, 90))
    assert (incident.origin.match, incident.properties) == (MATCH, None)
    assert incident.origin.clips[2].camera == "Main behind the goal"
    assert inspect_mvfoul(tmp_path / "set").splits["valid"].unconfirmed == 3


def test_labels_without_videos_leave_nothing_behind(broadcasts, tmp_path):
    (broadcasts / MATCH / "1_224p.mkv").unlink()
    with pytest.raises(TouchlineError, match=r"has no league/season/match/1_224p\.mkv"):
        build_mvfoul([broadcasts], tmp_path / "set")
    assert not (tmp_path / "set").exists()
