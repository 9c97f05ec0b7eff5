import json
import shutil

import numbered
import pytest

import touchline
from touchline import FoulProperties, Project, TouchlineError
from touchline.domain.foul import Action, Offence

FAIR = FoulProperties(Offence.NO_OFFENCE)


def write_labels(split, kinds, stamps):
    actions = {
        str(number): {"Offence": "Offence", "Action class": kind, "Clips": [{"Timestamp": at}] * 2}
        for number, (kind, at) in enumerate(zip(kinds, stamps, strict=True))
    }
    (split / "annotations.json").write_text(json.dumps({"Actions": actions}))


@pytest.fixture
def mvfoul(tmp_path):
    """Two splits of two actions, whose clips are all copies of one file."""
    clip = numbered.write(tmp_path / "clip.mp4", [n / 25 for n in range(125)])
    for split in ("Train", "Test"):
        for action in (0, 1):
            (folder := tmp_path / "mvfoul" / split / f"action_{action}").mkdir(parents=True)
            for view in (0, 1):
                shutil.copy(clip, folder / f"clip_{view}.mp4")
        write_labels(folder.parent, ["Holding", "Dive"], [1000, 2000])
    return tmp_path / "mvfoul"


def contents(folder):
    return {path: path.stat().st_mtime_ns for path in (folder, *folder.rglob("*"))}


def test_a_review_is_kept_apart_from_the_truth_and_out_of_the_folder(mvfoul):
    before = contents(mvfoul)
    with touchline.open_project(mvfoul) as project:
        listed = [(one.id, one.truth.action, one.properties) for one in project.incidents]
        assert listed[1:3] == [("train-1", Action.DIVE, None), ("test-0", Action.HOLDING, None)]
        project.incidents.decide("train-1", FAIR)
        incident = project.incidents.change_view("train-1", 1, contact=2.5)
        assert (incident.properties, incident.truth.action) == (FAIR, Action.DIVE)
        assert [view.source for view in incident.views] == sorted(mvfoul.glob("Train/action_1/*"))
        assert [one.id for one in project.incidents] == [id for id, *_ in listed]
        assert json.loads(touchline.export(project))["incidents"][1]["truth"]["action"] == "dive"
        with pytest.raises(TouchlineError, match="replace the input"):
            touchline.export(project, "json", mvfoul / "Test/annotations.json", overwrite=True)
    assert contents(mvfoul) == before


def test_the_review_follows_a_moved_data_set_and_a_corrected_label(mvfoul, tmp_path):
    with touchline.open_mvfoul(mvfoul) as project:
        project.incidents.decide("test-0", FAIR)
    moved = shutil.move(mvfoul, tmp_path / "elsewhere")
    with Project(project.folder) as lost, pytest.raises(TouchlineError, match="is missing"):
        list(lost.incidents)
    write_labels(moved / "Test", ["Pushing", "Dive"], [1000, 2000])
    with touchline.open_mvfoul(moved) as again:
        incident = again.incidents["test-0"]
        assert (incident.properties, incident.truth.action) == (FAIR, Action.PUSHING)
        assert incident.views[0].source == moved / "Test/action_0/clip_0.mp4"


def test_no_decision_is_handed_to_another_incident_of_the_same_number(mvfoul, tmp_path):
    with touchline.open_mvfoul(mvfoul, tmp_path / "review") as project:
        project.incidents.decide("test-0", FAIR)
        write_labels(mvfoul / "Test", ["Dive", "Holding"], [2000, 1000])
        with pytest.raises(TouchlineError, match="now holds other incidents"):
            project.incidents["test-0"]
    with pytest.raises(TouchlineError, match="not the data set"):
        touchline.open_mvfoul(mvfoul, tmp_path / "review")
    with pytest.raises(TouchlineError, match="data set's review"):
        touchline.create_project(tmp_path / "clip.mp4", tmp_path / "review")


def test_a_clip_of_a_data_set_gets_its_project_elsewhere(mvfoul):
    before = contents(mvfoul)
    with touchline.open_project(sorted(mvfoul.glob("Test/action_0/*")), cameras=True) as project:
        assert [view.contact for one in project.incidents for view in one.views] == [3, 3]
    assert contents(mvfoul) == before
