"""What an import does to a project."""

import json
import subprocess
import sys

import pytest
from support import refusal, touchline
from timelines import events_of, moments

from touchline import Project, TouchlineError, export, on_progress
from touchline.domain.analysis import Analysis, FootageKind
from touchline.domain.event import Event
from touchline.formats.listings import FORMATS
from touchline.jobs.exchange.import_events import Imported


@pytest.mark.parametrize("unlikely", [False, True])
@pytest.mark.parametrize("format", FORMATS)
def test_a_projects_own_export_changes_nothing(format, unlikely, match, load, caplog):
    before, text = export(match, unlikely=True), export(match, format, unlikely=unlikely)
    caplog.clear()
    done = load(text, match, min_score=0)
    assert done == Imported(known=done.known) and done.known >= 5
    assert (export(match, unlikely=True), caplog.messages) == (before, [])


def test_importing_again_undoes_no_later_decision(load, empty):
    text = "label,time\ngoal,100\nfoul,200\ncorner,300\ngoal,100\n"
    assert load(text) == Imported(added=3, known=1)
    with Project(empty) as project:
        goal, foul, _ = project.events
        project.events.change(goal.id, time=130, label="penalty")
        project.events.reject(foul.id)
    assert load(text) == Imported(known=4)
    assert moments(empty) == [("penalty", 130), ("corner", 300)]
    assert load(text, undo=True).removed == 1
    assert moments(empty) == [("penalty", 130)]


def test_an_export_edited_in_a_spreadsheet_decides_proposals_but_overrules_no_one(
    match, load, caplog
):
    text = export(match, "csv")
    for old, new in [
        ("748.200,758.200,0.700,proposed,", "740,758.2,0.7,Accepted,header"),
        ("3758.000,0.700,proposed", "3758,0.7,rejected"),
        ("accepted,late", "rejected,late"),
        ("5005.000,1.000,added,", "5005,1,added,No. 9"),
    ]:
        assert old in text
        text = text.replace(old, new)
    assert load(text + "save,20\n", match) == Imported(added=1, updated=3, known=3)
    assert [(e.label, e.status, e.note[:6]) for e in events_of(match)] == [
        ("save", "added", ""),
        ("goal", "accepted", "header"),
        ("card", "proposed", ""),
        ("Pressing", "added", "high; "),
        ("foul", "accepted", "late"),
        ("substitution", "added", "No. 9"),
    ]
    assert events_of(match)[1].start == 740
    assert "kept of 1 that differ; the first is line 7" in caplog.text
    assert load(text + "save,20\n", match) == Imported(known=7)


def test_a_persons_tag_on_a_proposal_outlasts_another_analysis(match, load):
    assert load("label,time\nRed card,25:00\n", match).updated == 1
    with Project(match) as project:
        project.save_analysis(Analysis(FootageKind.BROADCAST))
    assert ("red-card", 1500) in moments(match)


def test_a_models_predictions_arrive_as_proposals(load, empty):
    rows = [("Goal", 2, "5000", "0.9"), ("Foul", 1, 9000, 0.5), ("Goal", 1, 70000, 0.001)]
    keys = ("label", "half", "position", "confidence")
    text = json.dumps({"predictions": [dict(zip(keys, row, strict=True)) for row in rows]})
    assert load(text) == Imported(proposed=2, weak=1)
    assert [(e.time, e.score, e.status) for e in events_of(empty)] == [
        (9, 0.5, "proposed"),
        (3005, 0.9, "proposed"),
    ]
    with Project(empty) as project:
        project.events.reject("foul@9.00")
        own = (Event(3000, 3010, "goal", 3007, 0.6),)
        project.save_analysis(Analysis(FootageKind.BROADCAST, events=own, all_events=own))
        assert (moments(empty), load(text).known) == ([("goal", 3007)], 2)
        project.save_analysis(Analysis(FootageKind.BROADCAST))
    assert moments(empty) == [("goal", 3005)]
    load(text, undo=True)
    assert moments(empty) == []


def test_an_unlikely_proposal_at_the_same_moment_swallows_no_event(match, load):
    assert load("label,time,score\ngoal,46,0.9\n", match).proposed == 1
    assert [e.score for e in events_of(match, unlikely=True) if e.time == 46] == [0.9]
    load("label,time,score\ngoal,46,0.9\n", match, undo=True)
    assert load("label,time\ngoal,46\n", match).added == 1


def test_an_import_that_is_stopped_leaves_nothing(load, empty):
    def stop(step, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), on_progress(stop):
        load("label,time\na,1\nb,2\nc,3\n")
    assert moments(empty) == []


def test_halves_of_a_single_file_must_be_told(new_project, halves, load):
    text, one, other = "label,time\na,1 - 0:10\nb,2 - 0:20\n", *map(new_project, zip(halves))
    with pytest.raises(TouchlineError, match=r"line 3: is in half 2.*--half-start"):
        load(text, one)
    load(text, one, half_starts=[-5, 1500])
    assert moments(one) == [("a", 5), ("b", 1520)]
    assert load(text, other, half=2) == Imported(added=1, outside=1)
    assert moments(other) == [("b", 20)]


def test_the_command_line_imports_and_exports_with_an_offset(empty, tmp_path):
    (file := tmp_path / "tags.csv").write_text("label,time\n=goal,1:40\nfoul,0:05\n")
    assert "line 3" in refusal("import", empty, file, "--offset", "-1:30")
    printed = touchline("import", empty, file, "--offset", "-1:30", "--skip-outside")
    assert printed == "Added 1 event. Left out, outside the recording: 1.\n"
    touchline("export", empty, "--out", tmp_path / "out.csv", "--offset", "2,5")
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith("'=goal,12.500,4.500,")


def test_lists_are_exchanged_without_the_heavy_libraries(match, tmp_path):
    script = (
        "import sys, touchline; _, project, file = sys.argv; touchline.export(project);"
        "touchline.export(project, 'csv', file); touchline.import_events(project, file);"
        "print(sorted({'numpy', 'av', 'onnxruntime'} & sys.modules.keys()))"
    )
    words = [sys.executable, "-c", script, match, tmp_path / "events.csv"]
    assert subprocess.check_output(words, text=True) == "[]\n"
