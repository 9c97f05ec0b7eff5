"""One match's `Labels-v2.json` or `results_spotting.json`, to exchange with a project.

Unlike the data set's readers, this one takes any label, such as those of ball action spotting.
"""

import json
from collections.abc import Mapping, Sequence

from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter

from touchline.domain.errors import DataError
from touchline.domain.tag import Listing, Tag, check_count, details_of
from touchline.domain.timeline import TimelineEvent
from touchline.formats.soccernet_results import prediction_row
from touchline.formats.times import parse_time, split_half
from touchline.system.records import check_shape

NO_TEAM, VISIBLE = "not applicable", "visible"

# Each half's events, on its own clock. All have one of SoccerNet's labels.
Halves = Mapping[int, Sequence[TimelineEvent]]


def write_labels(match: str, halves: Halves) -> str:
    """An open proposal keeps a `confidence`, so that it is not taken for a person's label."""
    rows = [_annotation(event, half) for half, events in halves.items() for event in events]
    return json.dumps({"UrlLocal": match, "UrlYoutube": "", "annotations": rows}, indent=1) + "\n"


def write_predictions(match: str, halves: Halves) -> str:
    rows = [prediction_row(event, half) for half, events in halves.items() for event in events]
    return json.dumps({"UrlLocal": match, "predictions": rows}, indent=1) + "\n"


def _annotation(event: TimelineEvent, half: int) -> dict[str, str]:
    row = prediction_row(event, half)
    del row["half"]
    if event.score is None:
        del row["confidence"]
    details = {(group.lower(), text.lower()) for group, text in event.details}
    team = next((team for team in ("home", "away") if ("team", team) in details), NO_TEAM)
    visibility = "not shown" if ("visibility", "not shown") in details else VISIBLE
    return row | {"team": team, "visibility": visibility}


class _Row(BaseModel):
    label: str
    game_time: str | None = Field(None, alias="gameTime")
    half: int | None = Field(None, ge=1)
    position: FiniteFloat | None = None
    confidence: float | None = Field(None, ge=0, le=1)
    team: str | None = None
    visibility: str | None = None
    change_type: str | None = None

    def tag(self, place: str) -> Tag:
        if self.change_type is not None:
            raise ValueError("is a camera's shot; the events are in Labels-v2.json")
        half, clock = split_half(self.game_time or "")
        if not (self.half or half) or (self.position is None and not clock):
            raise ValueError("needs a gameTime such as '2 - 12:34', or a half and a position")
        time = parse_time(clock) if self.position is None else self.position / 1000
        stated = {"team": self.team, "visibility": self.visibility}
        words = ((key, (text or "").strip().lower()) for key, text in stated.items())
        details = details_of(pair for pair in words if pair[1] not in (NO_TEAM, VISIBLE))
        half = self.half or half
        return Tag(place, self.label, time, half=half, score=self.confidence, details=details)


def read_match(document: Mapping[str, object], source: object) -> Listing:
    key = "predictions" if "predictions" in document else "annotations"
    if not isinstance(rows := document.get(key), list):
        raise DataError(f"{source}: has no list of annotations or predictions")
    check_count(len(rows), source)
    tags, shape = [], TypeAdapter(_Row)
    for number, row in enumerate(rows, 1):
        place = f"{key.removesuffix('s')} {number}"
        try:
            tags.append(check_shape(row, shape, f"{source}: {place}").tag(place))
        except ValueError as error:
            raise DataError(f"{source}: {place}: {error}") from error
    return {"": tags}
