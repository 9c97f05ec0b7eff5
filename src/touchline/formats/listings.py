"""Reads any list of events that can be imported, and tells its format from its content."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from touchline.domain.errors import DataError, TouchlineError
from touchline.domain.tag import Listing
from touchline.formats.events_csv import read_events_csv
from touchline.formats.events_json import read_events_json
from touchline.formats.osl import read_osl
from touchline.formats.soccerdb_segments import is_segments, parse_segments, segment_tags
from touchline.formats.soccernet_match import read_match
from touchline.formats.sportscode import read_sportscode
from touchline.formats.table import decode, read_bytes
from touchline.system.records import parse_json

MOST_MEGABYTES = 50
MOST_JSON_RECORDS = 1_000_000
# Each format with the key that only its documents have.
_JSON: dict[str, tuple[str, Callable[[dict[str, Any], object], Listing]]] = {
    "soccernet": ("annotations", read_match),
    "soccernet-results": ("predictions", read_match),
    "osl": ("data", read_osl),
    "json": ("events", read_events_json),
}
FORMATS = ("csv", "sportscode", "soccerdb", *_JSON)
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_listing(path: Path, format: str | None, longest: float) -> Listing:
    """`longest` is the latest time that would make sense, which tells `1,234` from 1234."""
    if format and format.lower() not in (*FORMATS, "xml"):
        raise TouchlineError(f"cannot import {format!r}; choose from {', '.join(FORMATS)}")
    data, format = read_bytes(path, MOST_MEGABYTES), (format or "").lower()
    first = data[:4096].decode(json.detect_encoding(data), "replace").lstrip()[:1]
    if not data.strip():
        raise DataError(f"{path}: the file is empty")
    if data.startswith(_WORKBOOKS):
        raise DataError(f"{path}: is a workbook or an archive; save its table as CSV UTF-8")
    if format in ("sportscode", "xml") or (not format and first == "<"):
        return read_sportscode(data, path)
    if format in _JSON or (not format and (first == "{" or path.suffix.lower() == ".json")):
        return _read_json(data, format, path)
    text = decode(data, path)
    if format == "soccerdb" or (not format and is_segments(text, path)):
        return segment_tags(parse_segments(text, path))
    return read_events_csv(text, path, longest)


def _read_json(data: bytes, format: str, path: Path) -> Listing:
    if data.count(b"{") + data.count(b"[") > MOST_JSON_RECORDS:
        raise DataError(f"{path}: has over {MOST_JSON_RECORDS:,} lists and records")
    document = parse_json(data, TypeAdapter(dict[str, Any]), path)
    for name, (key, read) in _JSON.items():
        if name == format or (not format and key in document):
            return read(document, path)
    keys = ", ".join(key for key, _ in _JSON.values())
    raise DataError(f"{path}: is JSON, but no list of events: it has none of the keys {keys}")
