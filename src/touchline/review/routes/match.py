"""The match page's routes: events, categories, the clock, the reel and the boxes."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query

import touchline
from touchline.domain.category import Category
from touchline.domain.errors import ProjectError
from touchline.domain.labels import LABELS, own_label
from touchline.domain.reel import Clip
from touchline.domain.timeline import TimelineEvent
from touchline.objects.overlay import markers
from touchline.objects.tracks import Tracks
from touchline.project import Project
from touchline.project.store import DATABASE
from touchline.review.routes.common import Changes, Edit, Json, Seconds, Text, TheRoom, heading

router = APIRouter()

BOX_SECONDS, BOX_RATE = 2, 25


class EventChanges(Changes):
    label: str | None = None
    time: float | None = None
    start: float | None = None
    end: float | None = None
    note: str | None = None


class ReelPlace(Changes):
    """`clip` was at `index` when the page drew it. Earlier clicks may have moved it since."""

    clip: Clip
    index: int

    def now(self, project: Project) -> int:
        places = [index for index, clip in enumerate(project.reel) if clip == self.clip]
        if not places:
            raise ProjectError("that clip is no longer in the reel")
        return min(places, key=lambda place: abs(place - self.index))


@router.get("/match")
def match(room: TheRoom, key: str) -> Json:
    """All of the match that an edit can change."""
    with room.open(key) as project:
        return Json(
            {
                "project": heading(room, project),
                "events": list(map(_event, project.events.listed(rejected=True))),
                "categories": list(project.categories),
                "reviewed": project.reviewed(),
                "reel": list(project.reel),
                "incidents": [{"id": each.id, "time": each.time} for each in project.incidents],
            }
        )


def _event(event: TimelineEvent) -> dict[str, Any]:
    return vars(event) | {"proposal": event.proposal is not None, "certainty": event.certainty}


@router.get("/analysis")
def analysis(room: TheRoom, key: str) -> Json:
    with room.open(key) as project:
        found = project.analysis()
    kept = {name: getattr(found, name) for name in ("footage", "shots", "replays", "cues")}
    return Json(kept | {"labels": [label.name for label in LABELS]})


@router.post("/tags")
def tag(edit: Edit, label: Text, time: Seconds) -> Json:
    return edit(lambda project: project.events.tag(label, time))


@router.post("/events")
def add_event(edit: Edit, label: Text, start: Seconds, end: Seconds) -> Json:
    return edit(lambda project: project.events.add(label, start, start, end))


@router.patch("/events")
def change_event(edit: Edit, id: str, changes: EventChanges) -> Json:
    """With no changes, this accepts a proposal as it is."""

    def change(project: Project) -> TimelineEvent:
        event, given = project.events[id], changes.given()
        if changes.label:
            given["label"] = project.events.spelt(changes.label, apart_from=id)
        if changes.time is not None and event.start <= changes.time <= event.end:
            given.setdefault("start", event.start)  # only a moment outside takes the bounds along
        return project.events.change(id, **given)

    return edit(change)


@router.post("/events/rejection")
def reject_event(edit: Edit, id: str) -> Json:
    return edit(lambda project: project.events.reject(id))


@router.delete("/events")
def forget_event(edit: Edit, id: str) -> Json:
    return edit(lambda project: project.events.forget(id))


@router.put("/categories")
def save_categories(
    edit: Edit, categories: list[Category], template: Annotated[bool, Body()] = False
) -> Json:
    def save(project: Project) -> None:
        project.categories.save(replace(one, label=own_label(one.label)) for one in categories)
        if template:
            project.categories.keep_as_template()

    return edit(save)


@router.put("/kickoffs/{half}")
def set_kickoff(edit: Edit, half: int, time: Seconds) -> Json:
    return edit(lambda project: project.set_kickoff(half, time))


@router.delete("/kickoffs/{half}")
def clear_kickoff(edit: Edit, half: int) -> Json:
    return edit(lambda project: project.set_kickoff(half, None))


@router.put("/half-length")
def set_half_length(edit: Edit, minutes: Annotated[int, Body(embed=True)]) -> Json:
    return edit(lambda project: project.set_half_minutes(minutes))


@router.put("/reviewed")
def mark_reviewed(
    edit: Edit, start: Seconds, end: Seconds, reviewed: Annotated[bool, Body()] = True
) -> Json:
    return edit(lambda project: project.mark_reviewed(start, end, reviewed))


@router.post("/reel")
def add_to_reel(edit: Edit, events: Annotated[list[str], Body(embed=True)]) -> Json:
    return edit(lambda project: [project.reel.add(id) for id in events])


@router.put("/reel")
def save_reel(edit: Edit, clips: Annotated[list[Clip], Body(embed=True)]) -> Json:
    return edit(lambda project: project.reel.save(clips))


@router.post("/reel/removal")
def remove_clip(edit: Edit, which: Annotated[ReelPlace, Body(embed=True)]) -> Json:
    return edit(lambda project: project.reel.remove(which.now(project)))


@router.post("/reel/move")
def move_clip(edit: Edit, which: ReelPlace, by: Annotated[int, Body()]) -> Json:
    def move(project: Project) -> None:
        index, last = which.now(project), len(list(project.reel)) - 1
        project.reel.move(index, min(max(index + by, 0), last))

    return edit(move)


@router.patch("/reel")
def change_clip(edit: Edit, which: ReelPlace, clip: Clip) -> Json:
    def change(project: Project) -> None:
        clips = list(project.reel)
        clips[which.now(project)] = clip
        project.reel.save(clips)

    return edit(change)


@router.post("/reel/suggestion")
def suggest_reel(edit: Edit, minutes: Seconds) -> Json:
    return edit(lambda project: project.reel.save(touchline.suggest_reel(project, minutes)))


@router.get("/boxes")
def boxes(room: TheRoom, key: str, start: Annotated[int, Query(ge=0)]) -> Json:
    """The boxes of `BOX_SECONDS`, or null where the match was analysed without them."""
    folder = room.folder(key)
    if (tracks := _tracks(folder, (folder / DATABASE).stat().st_mtime_ns)) is None:
        return Json(None)
    times = (start + number / BOX_RATE for number in range(BOX_SECONDS * BOX_RATE))
    return Json({"rate": BOX_RATE, "frames": [markers(tracks, time) for time in times]})


@lru_cache(1)
def _tracks(folder: Path, _modified: int) -> Tracks | None:
    with Project(folder) as project:
        try:
            return project.tracks()
        except ProjectError:
            return None
