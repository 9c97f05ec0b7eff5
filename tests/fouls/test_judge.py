import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from support import refusal
from support import touchline as run

import touchline
from touchline.cli.reports.verdict import print_verdicts
from touchline.domain.analysis import Analysis, FootageKind
from touchline.domain.errors import ModelError, TouchlineError
from touchline.domain.incident import Incident
from touchline.domain.verdict import NOT_LEARNT, Verdict, WeighedView
from touchline.domain.view import View
from touchline.media import Recording
from touchline.models import hub

WITHOUT_TORCH = (
    "import sys; sys.modules.update(dict.fromkeys(['torch', 'transformers', 'scipy', 'cv2']));"
    "from touchline.cli import main; main()"
)


def test_the_starter_judges_a_real_foul_without_torch(sample):
    words = [sys.executable, "-c", WITHOUT_TORCH, "judge", sample / "action_0", "--json"]
    verdict = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    assert verdict["offence"] > 0.5 and verdict["sanction"] is None
    assert sum(verdict["action"].values()) == pytest.approx(1)
    live, *replays = verdict["views"]
    assert live["weight"] == 0 and "wide" in live["unused"]
    assert sum(view["weight"] for view in replays) == pytest.approx(1)
    assert verdict["ruling"]["outcomes"][0]["restarts"] == ["direct-free-kick"]


def test_judging_leaves_no_part_of_numpy_to_be_imported_by_its_threads():
    """Two threads that both reach a lazy submodule first can end in a RecursionError."""
    code = (
        "import sys, touchline.jobs.fouls.judge, touchline.objects.follow;"
        "assert {'numpy.random', 'numpy.ma'} <= set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_text_has_the_ruling_and_the_way_to_a_sanction(sample):
    printed = run("judge", sample / "action_0", "--own-area")
    assert "Penalty" in printed and "touchline models import" in printed
    assert "Not a verdict" in printed and "clip_2.mp4" in printed


def test_wide_views_alone_are_unclear(starter, sample):
    verdict = touchline.judge(sorted(sample.glob("action_*/clip_0.mp4")), model=starter)
    assert verdict.unclear and verdict.reasons["offence"].startswith("unclear")


@pytest.mark.parametrize("kind", ["black", "noise", "stripes"])
def test_a_picture_of_no_tackle_is_unclear(starter, tmp_path, kind):
    pixels = {
        "black": np.zeros((200, 300, 3)),
        "noise": np.random.default_rng(0).integers(256, size=(200, 300, 3)),
        "stripes": np.indices((200, 300, 3))[1] // 20 % 2 * 255,
    }
    Image.fromarray(pixels[kind].astype(np.uint8)).save(tmp_path / "still.png")
    assert touchline.judge(tmp_path / "still.png", model=starter).unclear


def test_stills_and_videos_are_judged_together_in_any_order(starter, real_data, sample):
    views = [min((real_data / "tackles/train/foul").iterdir()), sample / "action_0/clip_1.mp4"]
    one, other = (touchline.judge(order, model=starter) for order in (views, views[::-1]))
    assert one.offence == pytest.approx(other.offence, abs=1e-4)
    assert [view.weight for view in one.views] == [0.5, 0.5]


def test_a_contact_is_proposed_unless_given(starter, sample, tmp_path):
    clip = shutil.copy(sample / "action_0/clip_1.mp4", tmp_path / "répétition 1.mp4")
    (proposed,) = touchline.judge(clip, model=starter).views
    (given,) = touchline.judge(clip, [2.9], [0.5], starter).views
    assert not proposed.view.confirmed
    assert (given.view.contact, given.view.speed, given.view.confirmed) == (2.9, 0.5, True)


def test_a_project_keeps_verdicts_apart_from_decisions(sample, tmp_path):
    clip, folder = sample / "action_0/clip_1.mp4", tmp_path / "match.touchline"
    with touchline.Project.writing(folder, Recording([clip])) as project:
        project.save_analysis(Analysis(FootageKind.UNEDITED))
        project.incidents.save(Incident("mine", (View(clip, 3.0, confirmed=True),), time=3.0))
    (listed,) = json.loads(run("judge", folder, "--json"))["incidents"]
    with touchline.Project(folder) as project:
        assert project.incidents.verdicts()["mine"]["fouls"]["offence"] == listed["offence"] > 0.5
        assert project.incidents["mine"].properties is None
    assert "if in own area: penalty" in run("judge", folder)
    assert "penalty" not in run("judge", folder, "--outside-area")
    assert "not a project" in refusal("judge", folder, "--contact", 3)


@pytest.mark.parametrize(
    ("unused", "told"),
    [
        (None, ["under body 80%", "has not learnt the offence"]),
        ("wide", ["not used: wide", "none of"]),
    ],
)
def test_a_list_says_why_an_incident_has_no_ruling(tmp_path, capsys, unused, told):
    view = View(tmp_path / "clip.mp4", 3.0)
    verdict = Verdict(
        "body-parts",
        (WeighedView(view, 1.0, unused),),
        properties={"body-part": {"under-body": 0.8, "upper-body": 0.2}},
        reasons=dict.fromkeys(["offence", "action", "sanction"], NOT_LEARNT),
    )
    print_verdicts([(Incident("mine", (view,)), verdict)], touchline.Facts())
    printed = capsys.readouterr().out
    assert all(words in printed for words in told)


@pytest.mark.parametrize(
    ("name", "contacts", "speeds", "cause"),
    [
        ("missing.mp4", [], [], "no such file"),
        ("annotations.json", [], [], "not a video"),
        (".", [], [], "one MVFoul action"),
        ("action_0", [9], [], "outside"),
        ("action_0", [1, 2, 3, 4], [], "more contacts"),
        ("action_0", [], [0], "above 0"),
    ],
)
def test_a_mistake_is_named(starter, sample, name, contacts, speeds, cause):
    with pytest.raises(TouchlineError, match=cause):
        touchline.judge(sample / name, contacts, speeds, starter)


def test_a_model_of_another_task_is_refused():
    assert "a model for shots" in refusal("judge", "clip.mp4", "--model", "shots")


def test_other_weights_than_the_encoders_are_refused(starter, tmp_path, monkeypatch):
    from safetensors.numpy import save_file

    save_file({"weight": np.zeros(3, np.float32)}, tmp_path / "model.safetensors")
    monkeypatch.setenv("TOUCHLINE_PRETRAINED", str(tmp_path))
    monkeypatch.setattr(hub, "user_cache_path", lambda name: tmp_path / "cache")
    with pytest.raises(ModelError, match="not the weights"):
        hub.ready_network(starter.model.file("encoder.onnx"), starter.settings.encoder.source)
