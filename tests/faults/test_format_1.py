"""What the first version saved must always open, and mean the same."""

import json
from pathlib import Path

import pytest

import touchline
from touchline.domain.errors import ModelError
from touchline.domain.foul import Action, Sanction
from touchline.domain.span import Span
from touchline.models import open_model


def entered(project):
    """All that a person put into the fixture."""
    events = [e for e in project.events.listed(rejected=True) if e.status != "proposed"]
    incident = project.incidents["foul-60"]
    return (
        [(event.label, event.time, event.start, event.status, event.note) for event in events],
        [(view.source.name, view.contact, view.replay, view.confirmed) for view in incident.views],
        incident.properties.classes,
        project.reviewed(),
    )


ENTERED = (
    [
        ("goal", 10, 1, "accepted", "Kopfball für Köln"),
        ("corner", 30, 28, "rejected", ""),
        ("pressing", 90, 82, "added", ""),
    ],
    [("match.mp4", 60, False, True), ("match.mp4", 75, True, True)],
    (Action.HOLDING, Sanction.YELLOW_CARD),
    [Span(0, 40)],
)


def test_the_project_opens_with_all_that_is_in_it(kept):
    before = (kept / "project/project.sqlite").read_bytes()
    with touchline.Project(kept / "project") as project:
        assert entered(project) == ENTERED
        assert [event.label for event in project.events] == ["goal", "card", "foul", "pressing"]
        assert project.incidents.verdicts() == {"foul-60": {"model": {"offence": 0.8}}}
        analysis = project.analysis()
        assert [shot.end for shot in analysis.shots] == [70, 80, 100]
        assert (analysis.replays[0].live_time, analysis.cues[0].kind) == (60, "whistle")
        assert project.tracks().at(0.5).xyxy.tolist() == [[1.5, 2, 5.5, 12]]
        assert project.recording().videos[0].path == kept / "match.mp4"
    assert (kept / "project/project.sqlite").read_bytes() == before


def test_analysing_and_judging_again_leave_a_persons_work(kept):
    touchline.judge_project(kept / "project", kept / "model")
    own = Path(open_model("shots").folder)
    with touchline.analyze(kept / "match.mp4", kept / "project", models=[own]) as project:
        assert entered(project) == ENTERED
        assert "card" not in [event.label for event in project.events]


def test_the_model_gives_the_answers_that_it_gave(kept):
    verdict = touchline.judge(kept / "match.mp4", [20], [1], kept / "model")
    assert verdict.offence == pytest.approx(0.555, abs=0.005)
    assert verdict.action[Action.HOLDING] == pytest.approx(0.807, abs=0.005)


def test_a_newer_model_is_named_as_that_whatever_its_card_holds(kept):
    (kept / "model/model.json").write_text(json.dumps({"format": 2, "tasks": ["fouls"]}))
    with pytest.raises(ModelError, match="newer Touchline"):
        open_model(kept / "model")
