"""Routes that belong to no project: opening one, the picker, settings and background work."""

import secrets
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body
from fastapi.responses import FileResponse
from platformdirs import user_data_path

import touchline
from touchline.domain.errors import TouchlineError
from touchline.models import Model, open_model
from touchline.review.room import Room, key_of
from touchline.review.routes.common import Json, Text, TheRoom

router = APIRouter()


@router.get("/files")
def files(room: TheRoom, path: str | None = None) -> Json:
    return Json(room.picker.listing(path))


@router.get("/projects")
def recent(room: TheRoom) -> Json:
    listed = touchline.recent_projects()
    return Json([vars(each) | _glance(room, room.admit(each.folder)) for each in listed])


def _glance(room: Room, key: str) -> dict[str, Any]:
    with suppress(TouchlineError), room.open(key) as project:
        if project.dataset:
            return {"key": key, "dataset": True}
        footage = room.show_recording(project, project.sources.missing())
        return {"key": key, "footage": footage, "duration": project.duration}
    return {"key": key}


@router.post("/projects")
def open_project(
    room: TheRoom,
    paths: Annotated[list[str], Body(min_length=1)],
    cameras: Annotated[bool, Body()] = False,
) -> Json:
    with touchline.open_project(list(map(room.picker.path, paths)), cameras=cameras) as project:
        return Json({"key": room.admit(project)})


@router.post("/demo")
def demo(room: TheRoom) -> Json:
    def make(_: Path) -> None:
        made = touchline.run_demo(user_data_path("touchline") / f"demo-{secrets.token_hex(3)}")
        touchline.open_project([made.project]).close()

    return Json(room.tasks.start("demo", "Making the demo match", None, make))


@router.put("/blind")
def set_blind(room: TheRoom, blind: Annotated[bool, Body(embed=True)]) -> None:
    room.settings.change(blind=blind)


@router.get("/models")
def models(room: TheRoom) -> Json:
    ticked = room.analysts()
    return Json(
        [
            _named(key, model) | {"labels": model.card.labels, "ticked": model in ticked}
            for key, model in room.models().items()
        ]
    )


@router.post("/models")
def add_model(room: TheRoom, path: Text, judges: Annotated[bool, Body()] = False) -> Json:
    """The wrong kind is refused before it is added, as one for fouls would become the judge."""
    task = open_model(folder := room.picker.path(path)).card.task
    if (task == "fouls") != judges:
        raise TouchlineError(f"that is a model for {task}, which is not what is needed here")
    model = room.add_model(folder)
    return Json(_named(key_of(model.folder), model))


def _named(key: str, model: Model) -> dict[str, Any]:
    return {"key": key, "name": model.name, "task": model.card.task}


@router.put("/judge")
def choose_judge(room: TheRoom, model: Annotated[str | None, Body(embed=True)] = None) -> None:
    if model:
        room.add_model(room.model(model).folder)
    else:
        room.settings.change(judge=None)


@router.get("/pulse")
def pulse(room: TheRoom, project: str | None = None) -> Json:
    """What a page asks every second or two, to follow tasks and other tabs."""
    revision = None
    with suppress(TouchlineError):
        if project:
            with room.open(project) as opened:
                revision = opened.revision
    return Json({"tasks": room.tasks.all(), "revision": revision, "blind": room.settings.now.blind})


@router.delete("/tasks/{id}")
def end_task(room: TheRoom, id: str) -> None:
    room.tasks.end(id)


@router.get("/tasks/{id}/file")
def download(room: TheRoom, id: str) -> FileResponse:
    path = room.tasks.file(id)
    return FileResponse(path, media_type="application/octet-stream", filename=path.name)
