"""A project as a whole: undo, analysis, importing, its videos and its summary."""

import tempfile
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body

import touchline
from touchline.domain.errors import TouchlineError
from touchline.review.routes.common import Json, Revision, Text, TheRoom, file_name, heading
from touchline.review.tasks import warnings_into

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
    chosen = list(map(room.model, models))
    room.choose_analysts(chosen)
    with room.open(key) as project:
        videos, title = project.sources.present(), f"Analysing {project.name}"

    def work(_: Path) -> None:
        folders = [model.folder for model in chosen]
        touchline.analyze(videos, room.folder(key), models=folders, objects=objects).close()

    return Json(room.tasks.start("analysis", title, key, work))


@router.post("/import")
def import_events(
    room: TheRoom,
    key: str,
    based_on: Revision,
    name: str,
    content: Annotated[bytes, Body()] = b"",
    offset: float = 0.0,
    half: int | None = None,
    skip_outside: bool = False,
) -> Json:
    """An import keeps the project's own version of an event, so it overwrites no other tab's."""
    warnings: list[str] = []
    with room.open(key) as project, tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, file_name(name) or "events")).write_bytes(content)
        before = project.revision
        with warnings_into(warnings):
            counts = touchline.import_events(
                project, file, offset=offset, half=half, skip_outside=skip_outside
            )
        revision = based_on + (project.revision > before)
    return Json({"revision": revision, "counts": counts, "warnings": warnings})


@router.get("/summary")
def summary(room: TheRoom, key: str) -> Json:
    with room.open(key) as project:
        return Json({"project": heading(room, project), **vars(touchline.summarise_calls(project))})
