"""Events as a table for spreadsheets."""

import csv
import io
from collections.abc import Iterable

from touchline.domain.timeline import TimelineEvent

COLUMNS = ("label", "time", "start", "end", "score", "status", "note")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_events_csv(events: Iterable[TimelineEvent]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for event in events:
        numbers = (f"{n:.3f}" for n in (event.time, event.start, event.end, event.certainty))
        writer.writerow([_as_text(event.label), *numbers, event.status, _as_text(event.note)])
    return text.getvalue()


def _as_text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return "'" + cell if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
