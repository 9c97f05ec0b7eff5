"""`export`: a project in a form that other tools read."""

import io
import json
from collections.abc import Callable, Sequence
from pathlib import Path

from touchline.domain.errors import TouchlineError
from touchline.domain.timeline import TimelineEvent
from touchline.formats.events_csv import write_events_csv
from touchline.project import Project
from touchline.project.document import describe
from touchline.system.output import StrPath, write_text


def _tracks(project: Project, as_mot: bool) -> str:
    from touchline.objects.results import write_tracks_coco, write_tracks_mot

    write, text = write_tracks_mot if as_mot else write_tracks_coco, io.StringIO()
    write(text, project.tracks(), project.recording().rate)
    return text.getvalue()


FORMATS: dict[str, Callable[[Project, Sequence[TimelineEvent]], str]] = {
    "json": lambda project, events: json.dumps(describe(project, events), indent=1) + "\n",
    "csv": lambda project, events: write_events_csv(events),
    "coco": lambda project, events: _tracks(project, as_mot=False),
    "mot": lambda project, events: _tracks(project, as_mot=True),
}


def export(
    project: StrPath,
    format: str = "json",
    out: StrPath | None = None,
    *,
    unlikely: bool = False,
    overwrite: bool = False,
) -> str:
    """Return a project as text, and write that to `out` if it is given.

    Args:
        unlikely: Include every proposal of all 17 labels, not only those worth a click.
    """
    if format.lower() not in FORMATS:
        raise TouchlineError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    with Project(project) as opened:
        text = FORMATS[format.lower()](opened, opened.events.listed(unlikely=unlikely))
        if out:
            write_text(Path(out), text, overwrite=overwrite, inputs=opened.files())
    return text
