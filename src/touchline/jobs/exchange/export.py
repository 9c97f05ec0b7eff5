"""`export`: a project in a form that other tools read."""

import logging
import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from touchline.domain.errors import TouchlineError
from touchline.domain.timeline import TimelineEvent, select, shifted
from touchline.jobs.exchange.export_formats import FORMATS, Request
from touchline.project import Project, is_project
from touchline.system.output import write_text
from touchline.system.paths import StrPath

log = logging.getLogger(__name__)


ALSO_CALLED = {"xml": "sportscode", "webvtt": "vtt", "htm": "html"}
_BY_FILE_NAME = {
    "labels-v2.json": "soccernet",
    "results_spotting.json": "soccernet-results",
    "seg_info.csv": "soccerdb",
}
# Names under which JSON would pass for a broken file.
_NOT_JSON = {
    **dict.fromkeys(("xlsx", "xls", "ods"), "no workbook can be written; export a .csv"),
    **dict.fromkeys(
        ("mp4", "mov", "mkv"), "for video use `highlights`, --incident or --format clips"
    ),
}
# The other formats point into the project's own videos.
_TAKE_AN_OFFSET = ("sportscode", "csv", "vtt")
_HAVE_HALVES = ("soccernet", "soccernet-results")
_OF_ONE_INCIDENT = ("html", "side-by-side")
_WRITE_THEIR_OWN = ("clips", "mvfoul", *_OF_ONE_INCIDENT)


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
    incident: str | None = None,
    overwrite: bool = False,
) -> str:
    """Return a project as text, and write that to `out` if it is given.

    The formats with video in them need `out`, and return the paths that they wrote, one a line.

    Args:
        project: A project, or an MVFoul folder, which stands for this user's review of it.
        format: One of `FORMATS`. By default, what the name of `out` suggests, or else `json`.
        unlikely: Include every proposal of all 17 labels, not only those worth a click.
        labels: Only events with these labels.
        min_score: Leave out proposals that score less.
        offset: Seconds to add to every time, for a tool whose video starts at another moment.
        half_starts: When each half starts. By default the marked kick-offs, or two files' starts.
        half: The recording is this half alone.
        incident: The id of the one to write as `html` or `side-by-side`, if there are several.
    """
    path = Path(out) if out else None
    as_video = incident and path and path.suffix.lower() in (".mp4", ".m4v")
    format = _format(format or ("side-by-side" if as_video else None), path)
    if incident and format not in _OF_ONE_INCIDENT:
        raise TouchlineError("--incident is for an --out that ends in .html or .mp4")
    if not math.isfinite(offset) or (offset and format not in _TAKE_AN_OFFSET):
        raise TouchlineError(f"--offset takes seconds, for {', '.join(_TAKE_AN_OFFSET)} only")
    if (half_starts or half is not None) and format not in _HAVE_HALVES:
        raise TouchlineError(f"--half and --half-start are for {' and '.join(_HAVE_HALVES)} only")
    with _open(project) as opened:
        events = _chosen(opened.events.listed(unlikely=unlikely), labels, min_score)
        events = _on_other_clock(events, offset) if offset else events
        asked = Request(opened, events, path, overwrite, offset, half_starts, half, incident)
        text = FORMATS[format](asked)
        if path and format not in _WRITE_THEIR_OWN:
            write_text(path, text, overwrite=overwrite, inputs=opened.files())
    return text


def _open(project: StrPath) -> Project:
    if not is_project(project):
        from touchline.formats.mvfoul import is_mvfoul
        from touchline.jobs.match.projects import open_mvfoul

        if is_mvfoul(Path(project)):
            return open_mvfoul(project)
    return Project(project)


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
    if events and not select(events, labels):
        known = ", ".join(sorted({event.label for event in events}))
        raise TouchlineError(f"no event has such a label; the project has {known}")
    return select(events, labels, min_score)


def _on_other_clock(events: list[TimelineEvent], offset: float) -> list[TimelineEvent]:
    kept = [shifted(event, offset) for event in events if event.time + offset >= 0]
    if len(kept) < len(events):
        log.warning("Left out %d that the offset puts before 0:00.", len(events) - len(kept))
    return [replace(event, start=max(0.0, event.start)) for event in kept]
