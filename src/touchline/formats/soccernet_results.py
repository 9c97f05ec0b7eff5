"""`results_spotting.json`: one match's predicted events, as SoccerNet's evaluator takes them."""

import json
import logging
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter

from touchline.domain.event import Event
from touchline.domain.labels import SOCCERNET_NAMES
from touchline.formats.soccernet import HALVES, LABEL_OF, Name
from touchline.formats.soccernet_files import MatchFiles

log = logging.getLogger(__name__)

RESULTS_FILE = "results_spotting.json"


class _Prediction(BaseModel):
    label: Name
    half: int = Field(ge=1)
    position: int = Field(ge=0)
    confidence: float = Field(allow_inf_nan=False)

    def event(self) -> Event:
        time = self.position / 1000
        return Event(time, time, LABEL_OF[self.label], time, self.confidence)


class _Results(BaseModel):
    predictions: list[_Prediction]


def read_results(path: Path, matches: Iterable[str]) -> dict[str, list[list[Event]]]:
    """The events of each half of each match, from a folder or a zip.

    They stay in the file's order, which decides between predictions of the same half second.
    """
    files, shape = MatchFiles(path), TypeAdapter(_Results)
    results, unknown = {}, set()
    for match in matches:
        rows = files.parse(match, RESULTS_FILE, shape).predictions
        unknown |= {row.label for row in rows} - LABEL_OF.keys()
        results[match] = [
            [row.event() for row in rows if row.half == half and row.label in LABEL_OF]
            for half in HALVES
        ]
    if unknown:
        names = ", ".join(map(repr, sorted(unknown)))
        log.warning("%s: left out labels that are not SoccerNet-v2's: %s", path, names)
    return results


def write_results(path: Path, results: Mapping[str, Sequence[Sequence[Event]]]) -> None:
    """Write a zip with the events of each half of each match. A person's event scores 1."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for match, halves in results.items():
            rows = [
                prediction_row(event, half)
                for half, events in enumerate(halves, 1)
                for event in events
                if event.label in SOCCERNET_NAMES
            ]
            text = json.dumps({"UrlLocal": match, "predictions": rows}, indent=1)
            archive.writestr(f"{match}/{RESULTS_FILE}", text)


def prediction_row(event: Event, half: int) -> dict[str, str]:
    minutes, seconds = divmod(int(event.time), 60)
    return {
        "gameTime": f"{half} - {minutes:02}:{seconds:02}",
        "label": SOCCERNET_NAMES[event.label],
        "position": str(round(event.time * 1000)),
        "half": str(half),
        "confidence": str(1.0 if event.score is None else event.score),
    }
