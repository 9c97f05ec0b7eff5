"""Each format of `export`, by name.

A format imports its code when it is asked for, so that the command answers quickly.
"""

import io
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from touchline.domain.errors import TouchlineError
from touchline.domain.reel import Clip, clip_of
from touchline.domain.span import Span
from touchline.domain.timeline import TimelineEvent
from touchline.formats.events_csv import write_events_csv
from touchline.formats.webvtt import write_chapters
from touchline.project import Project
from touchline.project.document import describe

MOST_IDS_LISTED = 40


@dataclass(frozen=True)
class Request:
    """What `export` was asked for. `events` are the chosen ones, with the offset added."""

    project: Project
    events: Sequence[TimelineEvent]
    out: Path | None
    overwrite: bool
    offset: float
    half_starts: Sequence[float]
    half: int | None
    incident: str | None

    def clips(self) -> list[Clip]:
        whole = Span(0.0, self.project.duration + self.offset)
        return [clip_of(event, whole) for event in self.events]


def _sportscode(asked: Request) -> str:
    from touchline.formats.sportscode import write_sportscode

    return write_sportscode(asked.events)


def _soccerdb(asked: Request) -> str:
    from touchline.jobs.exchange.label_exports import soccerdb_text

    return soccerdb_text(asked.project, asked.events)


def _osl(asked: Request) -> str:
    from touchline.jobs.exchange.label_exports import osl_text

    return osl_text(asked.project, asked.events, asked.out)


def _soccernet(predictions: bool, asked: Request) -> str:
    from touchline.jobs.exchange.label_exports import soccernet_text

    halves = asked.half_starts, asked.half
    return soccernet_text(asked.project, asked.events, *halves, predictions=predictions)


def _edit(format: str, asked: Request) -> str:
    from touchline.jobs.reels.edits import edit_text

    name = asked.project.folder.resolve().stem
    return edit_text(format, name, asked.project.recording(), asked.clips())


def _clip_files(asked: Request) -> str:
    from touchline.jobs.reels.clip_files import write_clip_files

    if not asked.out:
        raise TouchlineError("clips are files; name a folder for them with --out")
    paths = write_clip_files(asked.project, asked.clips(), asked.out, overwrite=asked.overwrite)
    return "".join(f"{path}\n" for path in paths)


def _tracks(as_mot: bool, asked: Request) -> str:
    from touchline.objects.results import write_tracks_coco, write_tracks_mot

    write, text = write_tracks_mot if as_mot else write_tracks_coco, io.StringIO()
    write(text, asked.project.tracks(), asked.project.recording().rate)
    return text.getvalue()


def _incident(suffixes: tuple[str, str], asked: Request) -> str:
    from touchline.jobs.fouls.share import share_incident

    if not (asked.out and asked.out.suffix.lower() in suffixes):
        raise TouchlineError(f"give --out a name that ends in {suffixes[0]}")
    ids = [incident.id for incident in asked.project.incidents]
    id = asked.incident or (ids[0] if len(ids) == 1 else "")
    if id not in ids:
        listed = ", ".join(ids[:MOST_IDS_LISTED]) + " ..." * (len(ids) > MOST_IDS_LISTED)
        raise TouchlineError(f"choose with --incident; the project has {listed or 'none'}")
    return f"{share_incident(asked.project, id, asked.out, overwrite=asked.overwrite)}\n"


def _mvfoul(asked: Request) -> str:
    from touchline.jobs.fouls.build_mvfoul import build_mvfoul

    if not asked.out:
        raise TouchlineError("a data set is files; name a new folder for them with --out")
    build_mvfoul([asked.project], asked.out, decided=True)
    return f"{asked.out}\n"


def _summary(asked: Request) -> str:
    from touchline.jobs.fouls.calls import summary_csv, summary_page

    as_page = asked.out and asked.out.suffix.lower() in (".html", ".htm")
    return (summary_page if as_page else summary_csv)(asked.project)


FORMATS: dict[str, Callable[[Request], str]] = {
    "json": lambda asked: json.dumps(describe(asked.project, asked.events), indent=1) + "\n",
    "csv": lambda asked: write_events_csv(asked.events),
    "sportscode": _sportscode,
    "soccernet": partial(_soccernet, False),
    "soccernet-results": partial(_soccernet, True),
    "soccerdb": _soccerdb,
    "osl": _osl,
    "otio": partial(_edit, "otio"),
    "edl": partial(_edit, "edl"),
    "vtt": lambda asked: write_chapters(asked.clips()),
    "clips": _clip_files,
    "coco": partial(_tracks, False),
    "mot": partial(_tracks, True),
    "html": partial(_incident, (".html", ".htm")),
    "side-by-side": partial(_incident, (".mp4", ".m4v")),
    "mvfoul": _mvfoul,
    "summary": _summary,
}
