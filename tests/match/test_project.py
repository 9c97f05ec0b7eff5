import csv
import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import numbered
import pytest
from support import refusal, touchline

from touchline import Project, TouchlineError, analyze, export
from touchline.domain.analysis import Analysis, FootageKind
from touchline.domain.event import Event, Replay
from touchline.domain.foul import Action, FoulProperties
from touchline.domain.shot import Framing, Shot
from touchline.domain.span import Span
from touchline.domain.timeline import Status


def proposing(*moments, shift=0.0):
    """An analysis of 100 s in which the last event is replayed from 70 to 80 s."""
    events = tuple(
        Event(t + shift - 2, t + shift + 2, label, t + shift, 0.7) for label, t in moments
    )
    shots = (Shot(0, 70, Framing.WIDE), Shot(70, 80, Framing.CLOSE), Shot(80, 100, Framing.WIDE))
    replay = Replay(70, 80, 0.9, events[-1].time)
    return Analysis(FootageKind.BROADCAST, shots, (replay,), events, events)


MOMENTS = ("goal", 10), ("corner", 30), ("card", 45), ("foul", 60)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "season").mkdir()
    video = numbered.write(
        tmp_path / "season/Spiel #1 ü.mp4", times=range(100), rate=numbered.Fraction(1)
    )
    with analyze(video, tmp_path / "season/match.touchline") as project:
        project.save_analysis(proposing(*MOMENTS))
        yield project


def listed(project):
    return [(event.label, event.time, event.status) for event in project.events]


def test_decisions_outlast_another_analysis(project):
    goal, corner, card, _ = project.events
    project.events.change(goal.id, start=1.0, note="header")
    project.events.reject(corner.id)
    project.events.change(card.id, label="red-card")
    project.events.add("Pressing", 90)
    project.save_analysis(proposing(*MOMENTS, shift=3))
    with Project(project.folder) as again:
        assert listed(again) == [
            ("goal", 10, Status.ACCEPTED),
            ("red-card", 45, Status.ACCEPTED),
            ("foul", 63, Status.PROPOSED),
            ("Pressing", 90, Status.ADDED),
        ]
        kept = again.events[goal.id]
        assert (kept.start, kept.note, kept.proposal.start) == (1.0, "header", 8)
    analyze(project.sources.present(), project.folder).close()
    assert [label for label, *_ in listed(project)] == ["goal", "red-card", "Pressing"]


def test_a_decision_can_be_taken_back(project):
    before = listed(project)
    goal = next(iter(project.events))
    project.events.forget(project.events.reject(goal.id).id)
    project.events.forget(project.events.add("own", 5).id)
    assert listed(project) == before


def test_a_persons_event_stands_for_the_same_proposal(project):
    project.events.add("goal", 12)
    assert [row for row in listed(project) if row[0] == "goal"] == [("goal", 12, Status.ADDED)]


def test_incidents_follow_the_timeline_and_keep_their_decisions(project):
    foul = project.events.listed()[-1]
    project.events.change(foul.id, time=58)
    incident = list(project.incidents)[-1]
    assert [(view.contact, view.replay) for view in incident.views] == [(58, False), (75, True)]
    project.incidents.save_verdict(incident, "model", {"offence": 0.8})
    decided = replace(incident, properties=FoulProperties(action=Action.HOLDING))
    project.incidents.save(decided)
    project.save_analysis(proposing(*MOMENTS, shift=3))
    assert list(project.incidents)[-1] == decided and len(list(project.incidents)) == 2
    last = json.loads(export(project))["incidents"][-1]
    assert (last["decision"]["action"], last["verdicts"]) == (
        "holding",
        {"model": {"offence": 0.8}},
    )
    project.incidents.save(replace(decided, views=decided.views[:1]))
    assert project.incidents.verdicts() == {}


@pytest.mark.parametrize(
    "event", [("goal", 500), ("goal", float("nan")), (" ", 5), ("goal", 5, 8, 9), ("goal", -1)]
)
def test_an_impossible_event_is_refused_with_its_whole_transaction(project, event):
    before = listed(project)
    with pytest.raises(TouchlineError), project.transaction():
        project.events.add("fine", 5)
        project.events.add(*event)
    assert listed(project) == before


def test_reviewed_stretches_join_and_split(project):
    project.mark_reviewed(0, 30)
    project.mark_reviewed(20, 500)
    project.mark_reviewed(40, 50, reviewed=False)
    assert project.reviewed() == [Span(0, 40), Span(50, 100)]


def test_a_project_moves_with_its_video_and_is_relinked_without(project, tmp_path):
    project.incidents.save(next(iter(project.incidents)))
    moved = shutil.move(tmp_path / "season", tmp_path / "archive")
    with Project(moved / "match.touchline") as opened:
        (video,) = opened.sources.present()
        assert video.parent == moved.resolve()
        elsewhere = shutil.move(video, tmp_path / "renamed.mp4")
        assert json.loads(export(opened))["duration"] == 100
        assert "is missing" in refusal("highlights", opened.folder, "--out", tmp_path / "r.mp4")
        assert "not one of" in refusal("relink", opened.folder, numbered.write(tmp_path / "x.mp4"))
        touchline("relink", opened.folder, elsewhere)
        assert {v.source for i in opened.incidents for v in i.views} == {elsewhere.resolve()}


def test_users_text_stays_text(project):
    project.events.add("=1+1", 95, note='@x, "ü"\nnext')
    row = list(csv.DictReader(export(project, "csv").splitlines(keepends=True)))[-1]
    assert (row["label"], row["note"]) == ("'=1+1", '\'@x, "ü"\nnext')
    assert json.loads(export(project))["events"][-1]["label"] == "=1+1"


def test_no_export_replaces_a_file_unasked_or_an_input_ever(project, tmp_path):
    (tmp_path / "notes.csv").write_text("mine")
    assert "already exists" in refusal("export", project.folder, "--out", tmp_path / "notes.csv")
    for path in project.files():
        assert "replace the input" in refusal(
            "export", project.folder, "--format", "json", "--out", path, "--overwrite"
        )
    assert (tmp_path / "notes.csv").read_text() == "mine"


def test_a_newer_or_damaged_project_is_refused_untouched(project):
    path = project.folder / "project.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    before = path.read_bytes()
    assert "newer Touchline" in refusal("export", project.folder)
    assert path.read_bytes() == before
    path.write_bytes(b"not a database" * 100)
    assert "match.touchline" in refusal("export", project.folder)


def test_a_tag_stands_for_a_proposal_that_is_spelt_with_other_capitals(project):
    project.events.add("But Marqué", 90)
    project.save_analysis(proposing(("but marqué", 91)))
    assert listed(project) == [("But Marqué", 90, Status.ADDED)]
