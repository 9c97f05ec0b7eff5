"""OSL JSON 2.0, of OpenSportsLib and its annotation tool: a sample for each video, with events.

The format's events are points. Bounds, notes and details travel in keys of their own.
"""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, FiniteFloat, TypeAdapter

from touchline.domain.tag import Listing, Tag, by_group, check_count, details_of
from touchline.domain.timeline import TimelineEvent
from touchline.system.records import check_shape

HEAD = "action"
MOST_VIEWS = 64
_OTHER_CLOCKS = ("gameTime", "frame", "timestamp_utc")
_CONFIDENCE = ("confidence_score", "confidence")  # the tool's key, and the library's


def write_osl(name: str, videos: Mapping[str, Sequence[TimelineEvent]]) -> str:
    """`videos` holds each video's path and its events, on its own clock."""
    samples: list[dict[str, Any]] = [
        {
            "id": f"{name}_{number}",
            "inputs": [{"type": "video", "path": path}],
            "events": list(map(_record, events)),
        }
        for number, (path, events) in enumerate(videos.items(), 1)
    ]
    heads: dict[str, set[str]] = {HEAD: set()}
    for record in (record for sample in samples for record in sample["events"]):
        heads.setdefault(record["head"], set()).add(record["label"])
    document = {
        "version": "2.0",
        "task": "action_spotting",
        "dataset_name": name,
        "modalities": ["video"],
        "labels": {h: {"type": "single_label", "labels": sorted(ls)} for h, ls in heads.items()},
        "data": samples,
    }
    return json.dumps(document, indent=1) + "\n"


def _record(event: TimelineEvent) -> dict[str, object]:
    details = by_group(event.details)
    head = details.pop("head")[0] if len(details.get("head", ())) == 1 else HEAD
    position, start, end = (round(1000 * time) for time in (event.time, event.start, event.end))
    record: dict[str, object] = {"head": head, "label": event.label, "position_ms": position}
    record |= {"start_ms": start, "end_ms": end}
    if event.score is not None:
        record |= dict.fromkeys(_CONFIDENCE, round(event.score, 4))
    if event.note:
        record["note"] = event.note
    if details:
        record["metadata"] = {g: texts if texts[1:] else texts[0] for g, texts in details.items()}
    return record


class _Event(BaseModel, extra="allow", coerce_numbers_to_str=True):
    label: str
    position_ms: FiniteFloat
    head: str | None = None
    start_ms: FiniteFloat = math.nan
    end_ms: FiniteFloat = math.nan
    score: float | None = Field(None, ge=0, le=1, validation_alias=AliasChoices(*_CONFIDENCE))
    note: str | None = None
    metadata: dict[str, Any] | None = None

    def tag(self, place: str) -> Tag:
        extra = (self.model_extra or {}).items()
        stated = {key: value for key, value in extra if key not in (*_OTHER_CLOCKS, *_CONFIDENCE)}
        if self.head and self.head.strip().lower() != HEAD:
            stated["head"] = self.head
        stated |= self.metadata or {}
        details = details_of(
            (group, text if isinstance(text, str) else json.dumps(text))
            for group, value in stated.items()
            for text in (value if isinstance(value, list) else [value])
            if text is not None
        )
        time, start, end = self.position_ms / 1000, self.start_ms / 1000, self.end_ms / 1000
        tag = Tag(place, self.label, time, score=self.score, note=self.note or "", details=details)
        # Moving an event in OSL's tool leaves its bounds behind.
        return replace(tag, start=start, end=end) if start <= time <= end else tag


class _Input(BaseModel):
    path: str


class _Sample(BaseModel):
    inputs: list[_Input] = Field([], max_length=MOST_VIEWS)
    events: list[object] | None = None


class _Document(BaseModel):
    data: list[_Sample]


def read_osl(document: object, source: object) -> Listing:
    """The events of a sample with several views are listed under each of them."""
    samples = check_shape(document, TypeAdapter(_Document), source).data
    listing: Listing = {}
    shape = TypeAdapter(_Event)
    for index, sample in enumerate(samples, 1):
        check_count(len(sample.events or ()), source)
        tags = []
        for number, event in enumerate(sample.events or (), 1):
            place = f"sample {index}, event {number}"
            tags.append(check_shape(event, shape, f"{source}: {place}").tag(place))
        for path in {each.path for each in sample.inputs} or {""}:
            listing.setdefault(path, []).extend(tags)
    return listing
