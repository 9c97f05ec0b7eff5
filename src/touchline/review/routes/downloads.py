"""Every export is made in the background, and then fetched as a download."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Body

import touchline
from touchline.domain.errors import TouchlineError, check_choice
from touchline.domain.incident import Incident
from touchline.domain.span import clock
from touchline.review.room import Room
from touchline.review.routes.common import Changes, Json, TheRoom, file_name
from touchline.system.output import write_text

router = APIRouter()

# For each download, its format and how its name ends. With no dot there, it is a zipped folder.
EXPORTS = {
    "sportscode": ("sportscode", ".xml"),
    "csv": ("csv", ".csv"),
    "json": ("json", ".json"),
    "clips": ("clips", " clips"),
    "otio": ("otio", ".otio"),
    "edl": ("edl", ".edl"),
    "vtt": ("vtt", ".vtt"),
    "soccernet": ("soccernet", " Labels-v2.json"),
    "soccernet-results": ("soccernet-results", " results_spotting.json"),
    "soccerdb": ("soccerdb", " seg_info.csv"),
    "osl": ("osl", " OSL.json"),
    "coco": ("coco", " boxes.json"),
    "mot": ("mot", " tracks.txt"),
    "mvfoul": ("mvfoul", " MVFoul"),
    "summary": ("summary", " summary.csv"),
    "summary-page": ("summary", " summary.html"),
}


class Selection(Changes):
    labels: tuple[str, ...] = ()
    min_score: float = 0.0
    offset: float = 0.0


@router.post("/exports/{name}")
def export(room: TheRoom, key: str, name: str, selection: Selection) -> Json:
    check_choice("export", name, EXPORTS)
    (format, ending), folder = EXPORTS[name], room.folder(key)
    with room.open(key) as project:
        if format == "json":  # it holds the model's verdicts
            _check_nothing_withheld(room, *project.incidents)

    def write(out: Path) -> None:
        if format == "osl":  # in a file, it would name the videos from this temporary folder
            write_text(out, touchline.export(folder, format, **selection.given()))
        else:
            touchline.export(folder, format, out, **selection.given())

    return _make(room, key, ending, write)


@router.post("/reel/download")
def render_reel(
    room: TheRoom, key: str, kind: Annotated[Literal["mp4", "otio", "edl", "vtt"], Body(embed=True)]
) -> Json:
    folder = room.folder(key)
    return _make(room, key, f" reel.{kind}", lambda out: touchline.render_reel(folder, out))


@router.post("/incidents/{id}/download")
def share_incident(
    room: TheRoom, key: str, id: str, kind: Annotated[Literal["html", "mp4"], Body(embed=True)]
) -> Json:
    with room.open(key) as project:
        incident, folder = project.incidents[id], project.folder
    if kind == "html":
        _check_nothing_withheld(room, incident)
    ending = f" {id if incident.time is None else f'incident {clock(incident.time)}'}.{kind}"
    return _make(room, key, ending, lambda out: touchline.share_incident(folder, id, out))


def _check_nothing_withheld(room: Room, *incidents: Incident) -> None:
    if any(map(room.withholds, incidents)):
        raise TouchlineError("this would show what blind mode hides: decide first, or turn it off")


def _make(room: Room, key: str, ending: str, write: Callable[[Path], object]) -> Json:
    with room.open(key) as project:
        name = file_name(project.name, ending)

    def work(folder: Path) -> Path:
        write(out := folder / name)
        return Path(shutil.make_archive(str(out), "zip", folder, name)) if out.is_dir() else out

    return Json(room.tasks.start("export", name, key, work))
