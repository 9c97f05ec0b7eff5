"""What routes have in common: the room, the answer's form, and how an edit is made."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, Depends, Header, Request
from fastapi.responses import Response
from pydantic import BaseModel, ConfigDict

from touchline.domain.tag import one_line
from touchline.project import Project
from touchline.review.room import Room

Seconds = Annotated[float, Body(embed=True, allow_inf_nan=False)]
Text = Annotated[str, Body(embed=True)]

_LONGEST_NAME = 50  # characters, of which a file's name can hold 63 at four bytes each


def file_name(name: str, ending: str = "") -> str:
    """A name that every system takes, as near to `name` as can be."""
    return re.sub(r'[<>:"/\\|?*]', "-", one_line(name[:_LONGEST_NAME] + ending)).strip(". ")


class Json(Response):
    """Takes dataclasses and paths as they are, and thousands of them quickly."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return json.dumps(content, default=_plain, allow_nan=False, separators=(",", ":")).encode()


def _plain(value: object) -> object:
    return str(value) if isinstance(value, Path) else vars(value)


class Changes(BaseModel):
    """A body whose fields are all optional."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)


async def _room(request: Request) -> Room:
    return request.app.state.room


TheRoom = Annotated[Room, Depends(_room)]
Revision = Annotated[int, Header(alias="Touchline-Revision")]


@dataclass(frozen=True)
class _Edit:
    """Saves one change before it answers, unless the project has changed since the page read it."""

    room: Room
    key: str
    based_on: int

    def __call__(self, change: Callable[[Project], object]) -> Json:
        with self.room.open(self.key) as project:
            with project.transaction(based_on=self.based_on):
                made = change(project)
            # Anything later is another tab's, which this page has not seen.
            revision = min(project.revision, self.based_on + 1)
        # An incident holds its ground truth, so only the id of what was made goes out.
        return Json({"revision": revision, "id": getattr(made, "id", None)})


async def _edit(room: TheRoom, key: str, based_on: Revision) -> _Edit:
    return _Edit(room, key, based_on)


Edit = Annotated[_Edit, Depends(_edit)]


def heading(room: Room, project: Project) -> dict[str, Any]:
    """What every page shows of its project. Take it before the rest: it holds the revision."""
    history, missing, clock = project.history(), project.sources.missing(), project.clock()
    return {
        "revision": history.revision,
        "undo": history.next_undo,
        "redo": history.next_redo,
        "name": project.name,
        "duration": project.duration,
        "analysed": project.analysed,
        "dataset": project.dataset is not None,
        "footage": room.show_recording(project, missing),
        "missing": missing,
        "clock": clock,
        "periods": clock.periods,
        "blind": room.settings.now.blind,
    }
