"""The incident pages' routes: views, the form, the suggestion and the decision."""

import json
from dataclasses import replace
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Body
from pydantic import TypeAdapter

import touchline
from touchline.domain.call import Call
from touchline.domain.errors import TouchlineError
from touchline.domain.incident import Incident
from touchline.domain.span import Span
from touchline.project import Project
from touchline.review.form import FORM
from touchline.review.routes.common import Changes, Edit, Json, Seconds, Text, TheRoom, heading
from touchline.review.shown import Shown, suggestion
from touchline.system.records import parse_json

router = APIRouter()

Record = TypeVar("Record")


class ViewChanges(Changes):
    contact: float | None = None
    speed: float | None = None
    replay: bool | None = None


class Aligned(Changes):
    """A proposed view as a page sends it back. It cannot name a file."""

    contact: float
    speed: float
    replay: bool
    span: Span | None


class Answers(Changes):
    """For each part of the form, only the answers that have changed."""

    form: dict[str, Any] | None = None
    call: dict[str, Any] | None = None
    facts: dict[str, Any] | None = None
    note: str | None = None


@router.get("/incidents")
def incidents(room: TheRoom, key: str) -> Json:
    with room.open(key) as project:
        top, verdicts = heading(room, project), project.incidents.verdicts()
        shown = Shown(room, project, top["missing"])
        rows = [shown.row(each, verdicts.get(each.id, {})) for each in project.incidents]
    return Json({"project": top, "incidents": rows})


@router.post("/incidents")
def add_incident(edit: Edit, time: Seconds) -> Json:
    """A second press on the same frame opens the first one's incident."""

    def add(project: Project) -> Incident:
        same = (one for one in project.incidents if one.time == time and one.views[0].confirmed)
        return next(same, None) or project.incidents.add(time)

    return edit(add)


@router.get("/incidents/{id}")
def incident(room: TheRoom, key: str, id: str) -> Json:
    with room.open(key) as project:
        top, ids = heading(room, project), [each.id for each in project.incidents]
        shown = Shown(room, project, top["missing"])
        whole = shown.whole(project.incidents[id], project.incidents.verdicts_of(id))
    return Json({"project": top, "ids": ids, "incident": whole, "questions": FORM})


@router.delete("/incidents/{id}")
def remove_incident(edit: Edit, id: str) -> Json:
    return edit(lambda project: project.incidents.remove(id))


@router.patch("/incidents/{id}")
def answer(edit: Edit, id: str, answers: Answers) -> Json:
    def change(project: Project) -> None:
        now, changes = project.incidents[id], dict[str, Any]()
        if answers.form:
            changes["draft"] = _answered(now.form, answers.form)
        if answers.call:
            changes["call"] = _answered(now.call or Call(), answers.call)
        if answers.facts:
            changes["facts"] = _answered(now.facts, answers.facts)
        if answers.note is not None:
            changes["note"] = answers.note
        project.incidents.change(id, **changes)

    return edit(change)


def _answered(record: Record, answers: dict[str, Any]) -> Record:
    if unknown := answers.keys() - vars(record).keys():
        raise TouchlineError(f"the form has no question {min(unknown)!r}")
    text = json.dumps(vars(record) | answers).encode()
    return parse_json(text, TypeAdapter(type(record)), "the form", TouchlineError)


@router.put("/incidents/{id}/decision")
def decide(edit: Edit, id: str) -> Json:
    def change(project: Project) -> None:
        now = project.incidents[id]
        unseen = edit.room.withholds(now) and not project.incidents.was_judged(id)
        project.incidents.decide(id, now.form, blind=unseen)

    return edit(change)


@router.delete("/incidents/{id}/decision")
def take_decision_back(edit: Edit, id: str) -> Json:
    return edit(lambda project: project.incidents.decide(id, None))


@router.post("/incidents/{id}/suggestion")
def suggest(
    room: TheRoom, key: str, id: str, views: Annotated[list[int] | None, Body(embed=True)] = None
) -> Json:
    with room.open(key) as project:
        if room.withholds(project.incidents[id]):
            raise TouchlineError("blind mode is on: decide first")
        return Json(suggestion(room.judge(project, id, views).as_json()))


@router.post("/incidents/{id}/replays")
def add_replay(edit: Edit, id: str, time: Seconds) -> Json:
    return edit(lambda project: project.incidents.add_replay(id, time))


@router.post("/incidents/{id}/cameras")
def add_camera(edit: Edit, id: str, path: Text) -> Json:
    return edit(lambda project: project.incidents.add_camera(id, edit.room.picker.path(path)))


@router.patch("/incidents/{id}/views/{index}")
def change_view(edit: Edit, id: str, index: int, changes: ViewChanges) -> Json:
    return edit(lambda project: project.incidents.change_view(id, index, **changes.given()))


@router.delete("/incidents/{id}/views/{index}")
def remove_view(edit: Edit, id: str, index: int) -> Json:
    return edit(lambda project: project.incidents.remove_view(id, index))


@router.get("/incidents/{id}/alignment")
def propose_alignment(room: TheRoom, key: str, id: str) -> Json:
    with room.open(key) as project:
        return Json(touchline.propose_alignment(project, id))


@router.put("/incidents/{id}/alignment")
def take_alignment(edit: Edit, id: str, views: Annotated[list[Aligned], Body(embed=True)]) -> Json:
    def take(project: Project) -> None:
        now = project.incidents[id].views
        if len(views) != len(now):
            raise TouchlineError("the views have changed since this alignment was proposed")
        aligned = [replace(view, **vars(new)) for view, new in zip(now, views, strict=True)]
        project.incidents.take_alignment(id, aligned)

    return edit(take)
