import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numbered
import pytest

import touchline
from touchline import Call, Category, ConflictError, FoulProperties, Project, TouchlineError
from touchline.domain.foul import Offence
from touchline.domain.laws import Restart
from touchline.project.journal import MOST_STEPS


def state(project):
    return touchline.export(project), project.events.listed(rejected=True), project.clock()


def test_every_kind_of_edit_is_undone_and_redone_after_a_restart(project, tmp_path):
    camera = numbered.write(tmp_path / "camera.mp4")
    (tmp_path / "tags.csv").write_text("label,time,score\npress,20,\nsave,40,0.9\n")
    events, incidents = project.events, project.incidents
    edits = [
        lambda: events.tag("goal", 90),
        lambda: events.accept("goal@10.00"),
        lambda: events.change("goal@10.00", note='Kopfball "für" Köln'),
        lambda: events.reject("corner@30.00"),
        lambda: events.forget("corner@30.00"),
        lambda: touchline.import_events(project, tmp_path / "tags.csv"),
        lambda: project.mark_reviewed(0, 50),
        lambda: project.set_kickoff(1, 5),
        lambda: project.set_half_minutes(30),
        lambda: project.categories.save([Category("press", "p")]),
        lambda: project.reel.add("goal@10.00"),
        lambda: project.reel.add("foul@60.00"),
        lambda: project.reel.move(1, 0),
        lambda: project.reel.remove(1),
        lambda: incidents.add(20),
        lambda: incidents.add_replay("foul-60", 85),
        lambda: incidents.add_camera("foul-60", camera),
        lambda: incidents.change_view("foul-60", 1, contact=72, speed=0.5),
        lambda: incidents.remove_view("foul-60", 2),
        lambda: incidents.change("foul-60", call=Call(Restart.PENALTY), note="late"),
        lambda: incidents.decide("foul-60", FoulProperties(Offence.OFFENCE)),
        lambda: incidents.remove("foul-60"),
    ]
    states = [state(project)]
    for edit in edits:
        edit()
        states.append(state(project))
        assert states[-1] != states[-2]
    with Project(project.folder) as again:
        done = again.history().done
        assert (len(done), done[0], done[5]) == (len(edits), "Tag goal at 1:30", "Import tags.csv")
        for before, description in zip(states[-2::-1], done[::-1], strict=True):
            assert (again.undo(), state(again)) == (description, before)
        with pytest.raises(TouchlineError, match="nothing to undo"):
            again.undo()
    for after in states[1:]:
        project.redo()
        assert state(project) == after
    assert project.revision == 3 * len(edits)


def test_a_transaction_is_one_step_and_a_new_edit_ends_the_redoing(project):
    before = state(project)
    with project.transaction():
        event = project.events.add("press", 5)
        project.events.change(event.id, time=6)
        project.events.reject("goal@10.00")
    assert project.undo() == "Tag press at 0:05, and 2 more"
    assert state(project) == before
    project.events.add("other", 50)
    assert project.history().next_redo is None


def test_what_changes_nothing_of_a_persons_is_no_step(project, video):
    project.events.accept("goal@10.00")
    history = project.history()
    project.events.accept("goal@10.00")
    project.incidents.change("foul-60", note="")
    project.incidents.save_verdict(project.incidents["foul-60"], "model", {"offence": 0.8})
    with pytest.raises(TouchlineError), project.transaction():
        project.events.add("fine", 5)
        project.events.add("outside", 500)
    touchline.analyze(video, project.folder).close()
    assert project.history() == history
    project.undo()
    assert list(project.events) == []


def test_a_window_that_is_behind_can_neither_edit_nor_undo(project):
    project.events.add("first", 5)
    seen = project.revision
    with Project(project.folder) as other, other.transaction(based_on=seen):
        other.incidents.change("foul-60", note="theirs")
    with pytest.raises(ConflictError), project.transaction(based_on=seen):
        project.incidents.change("foul-60", note="mine")
    with pytest.raises(ConflictError):
        project.undo(based_on=seen)
    assert project.incidents["foul-60"].note == "theirs"
    project.undo(based_on=project.revision)
    with pytest.raises(ConflictError):  # the content is as it was then, but not the history
        project.redo(based_on=seen)


def test_of_writers_that_race_from_one_revision_one_wins(project):
    seen = project.revision

    def write(note):
        try:
            with Project(project.folder) as own, own.transaction(based_on=seen):
                return own.incidents.change("foul-60", note=note).note
        except ConflictError:
            return None

    with ThreadPoolExecutor(4) as pool:
        (winner,) = filter(None, pool.map(write, "abcd"))
    assert project.incidents["foul-60"].note == winner


def test_undo_spares_what_a_version_without_history_has_written(project):
    project.events.change("goal@10.00", note="mine")
    with closing(sqlite3.connect(project.folder / "project.sqlite")) as database, database:
        ((blob,),) = database.execute("SELECT value FROM entries WHERE kind = 'event'")
        theirs = json.dumps(json.loads(blob) | {"note": "theirs"}).encode()
        database.execute("UPDATE entries SET value = ? WHERE kind = 'event'", [theirs])
    with pytest.raises(ConflictError):
        project.undo()
    assert project.events["goal@10.00"].note == "theirs"


def test_the_history_is_bounded(project):
    for number in range(MOST_STEPS + 10):
        project.events.change("goal@10.00", note=str(number))
    assert len(project.history().done) == len(project.store.blobs("entries", "step")) == MOST_STEPS
    while project.history().next_undo:
        project.undo()
    assert project.events["goal@10.00"].note == "9"


TAGGER = """
import itertools, sys, touchline
with touchline.Project(sys.argv[1]) as project:
    for number in itertools.count():
        with project.transaction():
            ids = [project.events.add(label, 50).id for label in ("one", "two")]
        print(*ids, flush=True)
"""


def test_a_kill_loses_no_acknowledged_edit_and_leaves_no_half_one(project):
    acknowledged = []
    for edits in (3, 8, 21):
        words = [sys.executable, "-c", TAGGER, project.folder]
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as tagger:
            acknowledged += [tagger.stdout.readline() for _ in range(edits)]
            tagger.kill()
            acknowledged += tagger.stdout.readlines()
    with Project(project.folder) as again:
        added = {event.id for event in again.events if event.status == "added"}
        assert added >= set("".join(acknowledged).split()) and len(added) >= 64
        assert len(added) == 2 * again.revision
        again.undo()
        assert len(list(again.events)) == 3 + len(added) - 2
