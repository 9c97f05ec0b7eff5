"""A project as a whole: undo, analysis, its videos and its summary."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body

import touchline
from touchline.domain.errors import TouchlineError
from touchline.review.routes.common import Json, Revision, Text, TheRoom, heading

router = APIRouter()


@router.get("/heading")
def project_heading(room: TheRoom, key: str) -> Json:
    with touchline.open_project([room.folder(key)]) as project:
        return Json(heading(room, project))


@router.delete("")
def forget(room: TheRoom, key: str) -> None:
    """Take it off the list of recent projects. Its files stay."""
    touchline.forget_recent(room.folder(key))


@router.post("/undo")
def undo(room: TheRoom, key: str, based_on: Revision) -> Json:
    with room.open(key) as project:
        return Json({"step": project.undo(based_on), "revision": based_on + 1})


@router.post("/redo")
def redo(room: TheRoom, key: str, based_on: Revision) -> Json:
    with room.open(key) as project:
        return Json({"step": project.redo(based_on), "revision": based_on + 1})


@router.post("/relink")
def relink(room: TheRoom, key: str, path: Text) -> None:
    with room.open(key) as project:
        project.sources.relink(room.picker.path(path))


@router.post("/analysis")
def analyse(
    room: TheRoom,
    key: str,
    models: Annotated[tuple[str, ...], Body()] = (),
    objects: Annotated[bool, Body()] = False,
) -> Json:
    if any(t.busy and (t.kind, t.project) == ("analysis", key) for t in room.tasks.all()):
        raise TouchlineError("this match is being analysed already")
    chosen = [room.model(model).folder for model in models]
    with room.open(key) as project:
        videos, title = project.sources.present(), f"Analysing {project.name}"

    def work(_: Path) -> None:
        touchline.analyze(videos, room.folder(key), models=chosen, objects=objects).close()

    return Json(room.tasks.start("analysis", title, key, work))


@router.get("/summary")
def summary(room: TheRoom, key: str) -> Json:
    with room.open(key) as project:
        return Json({"project": heading(room, project), **vars(touchline.summarise_calls(project))})
