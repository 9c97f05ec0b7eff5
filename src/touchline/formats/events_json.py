"""The events of Touchline's own JSON export."""

from collections.abc import Mapping

from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter

from touchline.domain.errors import DataError
from touchline.domain.tag import Listing, Tag, check_count, details_of
from touchline.domain.timeline import Status
from touchline.system.records import check_shape


class _Event(BaseModel, coerce_numbers_to_str=True):
    label: str
    time: FiniteFloat | None = None
    start: FiniteFloat | None = None
    end: FiniteFloat | None = None
    score: float | None = Field(None, ge=0, le=1)
    status: Status | None = None
    note: str | None = None
    details: dict[str, list[str]] = {}

    def tag(self, place: str) -> Tag:
        details = details_of((g, text) for g, texts in self.details.items() for text in texts)
        times, note = (self.time, self.start, self.end), self.note or ""
        return Tag(place, self.label, *times, None, self.score, self.status, note, details)


def read_events_json(document: Mapping[str, object], source: object) -> Listing:
    if not isinstance(rows := document.get("events"), list):
        raise DataError(f"{source}: has no list of events")
    check_count(len(rows), source)
    shape = TypeAdapter(_Event)
    places = ((f"event {number}", row) for number, row in enumerate(rows, 1))
    return {"": [check_shape(row, shape, f"{source}: {place}").tag(place) for place, row in places]}
