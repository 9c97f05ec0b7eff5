"""`export`: a project in a form that other tools read.

Formats that need the videos or the tracks import their libraries when they are asked for.
"""

import io
import json
import logging
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from touchline.domain.errors import TouchlineError
from touchline.domain.labels import is_among
from touchline.domain.reel import SHORTEST_LAG, SHORTEST_LEAD, Clip, title
from touchline.domain.span import Span
from touchline.domain.timeline import TimelineEvent
from touchline.formats.events_csv import write_events_csv
from touchline.formats.sportscode import write_sportscode
from touchline.formats.webvtt import write_chapters
from touchline.jobs.label_exports import osl_text, shifted, soccerdb_text, soccernet_text
from touchline.project import Project
from touchline.project.document import describe
from touchline.system.output import StrPath, write_text

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Request:
    project: Project
    events: Sequence[TimelineEvent]
    out: Path | None
    overwrite: bool
    offset: float
    half_starts: Sequence[float]
    half: int | None

    def clips(self) -> list[Clip]:
        """Each event's span. One that is a mere instant gets a few seconds around it."""
        whole = Span(0.0, self.project.duration + self.offset)
        clips = []
        for event in self.events:
            around = Span(event.time - SHORTEST_LEAD, event.time + SHORTEST_LAG).within(whole)
            span = event if event.duration >= 1 else around
            clips.append(Clip(span.start, span.end, title(event)))
        return clips


def _soccernet(predictions: bool, asked: _Request) -> str:
    halves = asked.half_starts, asked.half
    return soccernet_text(asked.project, asked.events, *halves, predictions=predictions)


def _edit(format: str, asked: _Request) -> str:
    from touchline.jobs.edits import edit_text

    name = asked.project.folder.resolve().stem
    return edit_text(format, name, asked.project.recording(), asked.clips())


def _clip_files(asked: _Request) -> str:
    from touchline.jobs.clip_files import write_clip_files

    if not asked.out:
        raise TouchlineError("clips are files; name a folder for them with --out")
    paths = write_clip_files(asked.project, asked.clips(), asked.out, overwrite=asked.overwrite)
    return "".join(f"{path}\n" for path in paths)


def _tracks(as_mot: bool, asked: _Request) -> str:
    from touchline.objects.results import write_tracks_coco, write_tracks_mot

    write, text = write_tracks_mot if as_mot else write_tracks_coco, io.StringIO()
    write(text, asked.project.tracks(), asked.project.recording().rate)
    return text.getvalue()


FORMATS: dict[str, Callable[[_Request], str]] = {
    "json": lambda asked: json.dumps(describe(asked.project, asked.events), indent=1) + "\n",
    "csv": lambda asked: write_events_csv(asked.events),
    "sportscode": lambda asked: write_sportscode(asked.events),
    "soccernet": partial(_soccernet, False),
    "soccernet-results": partial(_soccernet, True),
    "soccerdb": lambda asked: soccerdb_text(asked.project, asked.events),
    "osl": lambda asked: osl_text(asked.project, asked.events, asked.out),
    "otio": partial(_edit, "otio"),
    "edl": partial(_edit, "edl"),
    "vtt": lambda asked: write_chapters(asked.clips()),
    "clips": _clip_files,
    "coco": partial(_tracks, False),
    "mot": partial(_tracks, True),
}
ALSO_CALLED = {"xml": "sportscode", "webvtt": "vtt"}
_BY_FILE_NAME = {
    "labels-v2.json": "soccernet",
    "results_spotting.json": "soccernet-results",
    "seg_info.csv": "soccerdb",
}
# Names under which JSON would pass for a broken file.
_NOT_JSON = {
    **dict.fromkeys(("xlsx", "xls", "ods"), "no workbook can be written; export a .csv"),
    **dict.fromkeys(("mp4", "mov", "mkv"), "for video use `highlights`, or --format clips"),
}
# The other formats point into the project's own videos.
_TAKE_AN_OFFSET = ("sportscode", "csv", "vtt")
_HAVE_HALVES = ("soccernet", "soccernet-results")


def export(
    project: StrPath,
    format: str | None = None,
    out: StrPath | None = None,
    *,
    unlikely: bool = False,
    labels: Collection[str] = (),
    min_score: float = 0.0,
    offset: float = 0.0,
    half_starts: Sequence[float] = (),
    half: int | None = None,
    overwrite: bool = False,
) -> str:
    """Return a project as text, and write that to `out` if it is given.

    The format `clips` writes videos into the folder `out`, and returns their paths, one a line.

    Args:
        format: One of `FORMATS`. By default, what the name of `out` suggests, or else `json`.
        unlikely: Include every proposal of all 17 labels, not only those worth a click.
        labels: Only events with these labels.
        min_score: Leave out proposals that score less.
        offset: Seconds to add to every time, for a tool whose video starts at another moment.
        half_starts: When each half starts. By default two files are the two halves.
        half: The recording is this half alone.
    """
    path = Path(out) if out else None
    format = _format(format, path)
    if not math.isfinite(offset) or (offset and format not in _TAKE_AN_OFFSET):
        raise TouchlineError(f"--offset takes seconds, for {', '.join(_TAKE_AN_OFFSET)} only")
    if (half_starts or half is not None) and format not in _HAVE_HALVES:
        raise TouchlineError(f"--half and --half-start are for {' and '.join(_HAVE_HALVES)} only")
    with Project(project) as opened:
        events = _chosen(opened.events.listed(unlikely=unlikely), labels, min_score)
        events = _on_other_clock(events, offset) if offset else events
        text = FORMATS[format](_Request(opened, events, path, overwrite, offset, half_starts, half))
        if path and format != "clips":
            write_text(path, text, overwrite=overwrite, inputs=opened.files())
    return text


def _format(name: str | None, out: Path | None) -> str:
    suggested = _BY_FILE_NAME.get(out.name.lower(), out.suffix[1:]) if out else ""
    format = (name or suggested).lower()
    format = ALSO_CALLED.get(format, format)
    if name and format not in FORMATS:
        raise TouchlineError(f"unknown format {name!r}; choose from {', '.join(FORMATS)}")
    if out and format in _NOT_JSON:
        raise TouchlineError(f"{out}: {_NOT_JSON[format]}")
    return format if format in FORMATS else "json"


def _chosen(
    events: list[TimelineEvent], labels: Collection[str], min_score: float
) -> list[TimelineEvent]:
    named = [event for event in events if not labels or is_among(event.label, labels)]
    if events and not named:
        known = ", ".join(sorted({event.label for event in events}))
        raise TouchlineError(f"no event has such a label; the project has {known}")
    return [event for event in named if event.certainty >= min_score]


def _on_other_clock(events: list[TimelineEvent], offset: float) -> list[TimelineEvent]:
    kept = [shifted(event, offset) for event in events if event.time + offset >= 0]
    if len(kept) < len(events):
        log.warning("Left out %d that the offset puts before 0:00.", len(events) - len(kept))
    return [replace(event, start=max(0.0, event.start)) for event in kept]
