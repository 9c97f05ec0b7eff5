"""The room's HTTP API against the Python API, on the same project."""

import io
import itertools
import shutil
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import fields

import httpx
import pytest
from rooms import PATIENCE, Client, review_command

import touchline
from touchline import FoulProperties, Project
from touchline.domain.foul import Action, Severity
from touchline.formats.mvfoul import find_splits, read_split
from touchline.jobs.exchange.export_formats import FORMATS
from touchline.models.card import BUNDLED
from touchline.review.routes.downloads import EXPORTS
from touchline.review.tasks import Tasks
from touchline.system.progress import report

FOUL = "incidents/foul-30"
ONE = {"start": 1, "end": 3, "title": "One"}
RECKLESS = {"offence": "offence", "action": "tackling", "severity": "yellow-card"}


def own_times(project):
    return [event.time for event in project.events if event.status == "added"]


def test_killing_the_server_loses_no_acknowledged_edit(project):
    acknowledged = []
    with review_command(project.folder, "--no-browser") as (process, link), Client(link) as owner:
        with suppress(httpx.TransportError):
            for number in itertools.count():
                answer = owner.edit("POST", "tags", number, label="press", time=number / 100)
                acknowledged.append(answer.raise_for_status().json()["id"])
                if number == 10:  # the kill comes while later edits are under way
                    threading.Timer(0.02, process.kill).start()
        process.wait(PATIENCE)
    with Project(project.folder) as again:
        kept = [event.id for event in again.events if event.label == "press"]
        assert kept[: len(acknowledged)] == acknowledged
        assert again.undo().startswith("Tag press")


def test_of_edits_made_on_the_same_revision_one_is_saved_and_the_rest_are_told(client, project):
    owner = client(project)
    with ThreadPoolExecutor(6) as pool:
        answers = pool.map(lambda n: owner.edit("POST", "tags", 0, label="x", time=n), range(6))
        statuses = [answer.status_code for answer in answers]
    assert sorted(statuses) == [200] + [409] * 5
    assert own_times(project) == [statuses.index(200)]
    assert owner.edit("POST", "undo", 0).status_code == 409


def test_every_edit_is_one_step_of_undo(client, project, camera):
    owner = client(project)
    edits = [
        ("POST", "tags", {"label": "goal", "time": 20}),
        ("POST", "events", {"label": "a/b", "start": 1, "end": 2}),
        ("PATCH", "events?id=goal@5.00", {"label": "own goal"}),
        ("POST", "events/rejection?id=corner@15.00", {}),
        ("DELETE", "events?id=corner@15.00", {}),
        ("PUT", "categories", {"categories": [{"label": "press", "key": "p"}]}),
        ("PUT", "kickoffs/1", {"time": 2}),
        ("PUT", "half-length", {"minutes": 30}),
        ("DELETE", "kickoffs/1", {}),
        ("PUT", "reviewed", {"start": 0, "end": 10}),
        ("POST", "reel", {"events": ["goal@5.00", "foul@30.00"]}),
        ("PUT", "reel", {"clips": [ONE]}),
        ("PATCH", "reel", {"which": {"clip": ONE, "index": 0}, "clip": ONE | {"end": 4}}),
        ("POST", "reel/suggestion", {"minutes": 0.5}),
        ("POST", f"{FOUL}/replays", {"time": 41}),
        ("POST", f"{FOUL}/cameras", {"path": str(camera)}),
        ("PATCH", f"{FOUL}/views/1", {"contact": 38, "speed": 0.5}),
        ("DELETE", f"{FOUL}/views/2", {}),
        ("PATCH", FOUL, {"form": RECKLESS, "call": {"card": "no-card"}, "note": "Late"}),
        ("PUT", f"{FOUL}/decision", {}),
        ("DELETE", f"{FOUL}/decision", {}),
        ("POST", "incidents", {"time": 3}),
        ("DELETE", FOUL, {}),
    ]

    def state():
        records = list(project.events), list(project.incidents), list(project.reel)
        return *records, list(project.categories), project.clock(), project.reviewed()

    states = []
    for method, resource, body in edits:
        states.append(state())
        assert owner.edit(method, resource, **body).status_code == 200, resource
        assert state() != states[-1], resource
    for before in reversed(states):
        owner.edit("POST", "undo").raise_for_status()
        assert state() == before


def test_bad_input_is_refused_in_words_and_changes_nothing(client, project, home):
    owner = client(project)
    (home / "empty.mp4").touch()
    for method, resource, body, cause in (
        ("POST", "tags", {"label": "goal", "time": 51}, "outside the recording"),
        ("POST", "tags", {"label": "goal", "time": "NaN"}, "time"),
        ("POST", "tags", {"label": " ", "time": 1}, "needs a label"),
        ("PATCH", "events?id=goal@5.00", {"score": 1}, "score"),
        ("PATCH", "events?id=nothing", {}, "has no event"),
        ("PATCH", FOUL, {"form": {"severity": "purple"}}, "severity"),
        ("PATCH", FOUL, {"facts": {"weather": "wet"}}, "weather"),
        ("PATCH", f"{FOUL}/views/0", {"speed": 0}, "speed"),
        ("PATCH", f"{FOUL}/views/7", {"speed": 1}, "no view 7"),
        ("PUT", f"{FOUL}/decision", {}, "at least one property"),
        ("PUT", f"{FOUL}/alignment", {"views": []}, "views have changed"),
        ("POST", f"{FOUL}/cameras", {"path": str(home / "empty.mp4")}, "empty"),
        ("POST", "exports/pdf", {}, "unknown export"),
        ("POST", "undo", {}, "nothing to undo"),
    ):
        answer = owner.edit(method, resource, **body)
        assert answer.is_client_error and cause in answer.json()["detail"].lower(), answer.text
    assert project.revision == 0


def test_the_form_asks_for_every_property_and_takes_every_answer(client, project):
    owner = client(project)
    questions = owner.read(FOUL)["questions"]
    options = [option["sets"] for one in questions["form"] for option in one["options"]]
    assert {name for sets in options for name in sets} == {f.name for f in fields(FoulProperties)}
    assert {sets.get("severity") for sets in options} == {*Severity, None}
    assert {sets.get("action") for sets in options} == {*Action, None}
    for part, asked in questions.items():
        answers = {k: v for one in asked for k, v in one["options"][-1]["sets"].items()}
        owner.edit("PATCH", FOUL, **{part: answers}).raise_for_status()
        assert owner.read(FOUL)["incident"][part].items() >= answers.items()


def test_blind_mode_sends_no_suggestion_or_truth_before_the_decision(client, mvfoul):
    owner = client(mvfoul, blind=False)
    owner.post(f"{owner.project}/incidents/test-1/suggestion").raise_for_status()
    assert all(owner.read("incidents/test-1")["incident"][key] for key in ("truth", "suggestion"))
    owner.put("api/blind", json={"blind": True})
    owner = client(mvfoul)  # it outlasts a restart
    edited = owner.edit("PATCH", "incidents/test-0", form=RECKLESS)
    for shown in (
        *owner.read("incidents")["incidents"],
        owner.read("incidents/test-0")["incident"],
    ):
        assert shown["withheld"] and not (shown["truth"] or shown["suggestion"])
        assert "elbowing" not in f"{shown} {edited.text}".lower()
    for resource in ("incidents/test-0/suggestion", "incidents/test-0/download", "exports/json"):
        body = {"kind": "html"} if "download" in resource else {}
        assert "blind mode" in owner.post(f"{owner.project}/{resource}", json=body).text.lower()

    owner.edit("PUT", "incidents/test-0/decision")
    first, second = owner.read("incidents")["incidents"]
    assert first["truth"] == ["Offence", "Elbowing", "Red card"]
    assert first["decision"] == ["Offence", "Tackling", "Yellow card"]
    assert second["withheld"]
    owner.edit("PATCH", "incidents/test-1/views/1", contact=2.5).raise_for_status()
    owner.edit("PATCH", "incidents/test-1", form=RECKLESS)
    owner.edit("PUT", "incidents/test-1/decision")
    with touchline.open_mvfoul(mvfoul) as project:  # the second one's suggestion had been seen
        assert [incident.blind for incident in project.incidents] == [True, False]


def test_every_export_is_a_download_of_what_python_exports(client, project):
    owner = client(project)
    owner.edit("PATCH", FOUL, form=RECKLESS, call={"restart": "play-on"})
    owner.edit("PUT", f"{FOUL}/decision")
    assert {format for format, _ in EXPORTS.values()} | {"html", "side-by-side"} == set(FORMATS)
    for name in ("sportscode", "csv", "json", "vtt", "soccernet", "soccerdb", "osl", "summary"):
        assert owner.download(f"exports/{name}").text == touchline.export(project, name), name
    chosen = {"labels": ["goal", "corner"], "min_score": 0.5, "offset": 60}
    assert owner.download("exports/csv", **chosen).text == touchline.export(
        project, "csv", **chosen
    )
    assert len(zipfile.ZipFile(io.BytesIO(owner.download("exports/clips").content)).filelist) > 3
    assert b"ftyp" in owner.download(f"{FOUL}/download", kind="mp4").content[:12]
    zipped = zipfile.ZipFile(io.BytesIO(owner.download("exports/mvfoul").content))
    zipped.extractall(project.folder.parent / "unzipped")
    (unzipped,) = (project.folder.parent / "unzipped").iterdir()
    (incident,) = read_split(*find_splits(unzipped).values()).incidents
    assert incident.properties.severity is Severity.YELLOW_CARD
    failed = owner.ended(owner.post(f"{owner.project}/exports/coco", json={}))
    assert failed["state"] == "failed" and "no tracks" in failed["messages"][0]


def test_analysis_takes_the_users_model_and_tracks_objects(client, camera, home):
    shutil.copytree(BUNDLED / "shots", home / "my-shots")
    owner = client(camera)
    assert owner.read("boxes", start=0) is None
    (found,) = (one for one in owner.get("api/files").json()["entries"] if one["kind"] == "model")
    model = owner.post("api/models", json={"path": found["path"]}).json()["key"]
    started = owner.post(f"{owner.project}/analysis", json={"models": [model], "objects": True})
    assert owner.ended(started)["state"] == "done"
    with touchline.open_project(camera) as project:
        assert {"my-shots", "objects"} <= set(project.analysis().models)
    assert len(owner.read("boxes", start=0)["frames"]) == 50


def test_a_model_of_the_wrong_kind_is_refused_and_does_not_become_the_judge(client, project, home):
    owner, path = client(project), str(shutil.copytree(BUNDLED / "fouls", home / "mine"))
    assert "model for fouls" in owner.post("api/models", json={"path": path}).text
    assert owner.read(FOUL)["incident"]["model"]["title"] == "Starter model"
    owner.post("api/models", json={"path": path, "judges": True}).raise_for_status()
    assert owner.read(FOUL)["incident"]["model"]["title"] == "mine"


def test_a_task_reports_its_progress_and_stops_when_cancelled():
    tasks, halfway, cancelled = Tasks(), threading.Event(), threading.Event()

    def work(folder):
        report("Analysing", 1, 2)
        halfway.set()
        cancelled.wait(PATIENCE)
        report("Analysing", 2, 2)
        pytest.fail("it went on")

    task = tasks.start("analysis", "A match", None, work)
    halfway.wait(PATIENCE)
    assert (task.step, task.share) == ("Analysing", 0.5)
    tasks.end(task.id)
    cancelled.set()
    tasks.close()
    assert task.state == "cancelled"


def test_a_project_that_moved_with_its_video_opens(client, project, home):
    project.events.add("press", 7)
    project.close()
    moved = (home / "season").rename(home / "archive") / project.folder.name
    owner = client(moved)
    match = owner.read("match")
    assert "press" in [event["label"] for event in match["events"]]
    assert not match["project"]["missing"]
    assert owner.get(f"footage/{match['project']['footage']}").json()["duration"] == 50
