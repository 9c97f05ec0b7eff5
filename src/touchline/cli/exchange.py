"""Commands that hand a project's events to other tools, and take theirs in."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import touchline
from touchline.cli.app import app
from touchline.cli.options import Overwrite, ProjectFolder, seconds_of

if TYPE_CHECKING:
    from touchline.jobs.exchange.import_events import Imported

Offset = Annotated[
    str, typer.Option(metavar="TIME", help="Added to every time, such as 12.5 or -1:30.")
]
HalfStarts = Annotated[
    list[str] | None,
    typer.Option(metavar="TIME", help="Once for each half. By default the marked kick-offs."),
]
Half = Annotated[int | None, typer.Option(min=1, help="The recording is this half alone.")]
MinScore = Annotated[float, typer.Option(min=0, max=1, help="Leave out weaker proposals.")]


@app.command()
def export(
    project: ProjectFolder,
    format: Annotated[
        str | None,
        typer.Option(
            help="json, csv, sportscode, soccernet, soccernet-results, soccerdb, osl, otio, edl, "
            "vtt or clips; for tracks, coco or mot; for one incident, html or side-by-side; for "
            "the decisions, mvfoul or summary. By default what --out suggests, or json."
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="In place of standard output; for clips and mvfoul, a folder."),
    ] = None,
    unlikely: Annotated[
        bool, typer.Option("--all", help="Every proposal of all 17 labels, however unlikely.")
    ] = False,
    label: Annotated[list[str] | None, typer.Option(help="Only events of these labels.")] = None,
    min_score: MinScore = 0.0,
    offset: Offset = "0",
    half_start: HalfStarts = None,
    half: Half = None,
    incident: Annotated[
        str | None, typer.Option(metavar="ID", help="The one to write as .html or .mp4.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a project's results for other tools."""
    text = touchline.export(
        project,
        format,
        out,
        unlikely=unlikely,
        labels=label or (),
        min_score=min_score,
        offset=seconds_of("--offset", offset),
        half_starts=[seconds_of("--half-start", time) for time in half_start or ()],
        half=half,
        incident=incident,
        overwrite=overwrite,
    )
    if not out or out.is_dir():
        sys.stdout.buffer.write(text.encode(errors="surrogateescape"))


@app.command("import")
def import_events(
    project: ProjectFolder,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A list of events.")],
    format: Annotated[
        str | None,
        typer.Option(
            help="csv, sportscode, soccernet, soccernet-results, soccerdb, osl or json. "
            "By default it is told from the content."
        ),
    ] = None,
    offset: Offset = "0",
    half_start: HalfStarts = None,
    half: Half = None,
    video: Annotated[
        list[str] | None, typer.Option(help="What FILE calls each of the videos, in order.")
    ] = None,
    min_score: MinScore = 0.2,
    skip_outside: Annotated[
        bool, typer.Option("--skip-outside", help="Leave out events outside the recording.")
    ] = False,
    undo: Annotated[
        bool, typer.Option("--undo", help="Remove what this same command added.")
    ] = False,
) -> None:
    """Take events from another tool into a project: all of them, or none."""
    done = touchline.import_events(
        project,
        file,
        format=format,
        offset=seconds_of("--offset", offset),
        half_starts=[seconds_of("--half-start", time) for time in half_start or ()],
        half=half,
        videos=video or (),
        min_score=min_score,
        skip_outside=skip_outside,
        undo=undo,
    )
    print(f"Removed {_events(done.removed)}." if undo else _summary(done, min_score))


def _events(count: int) -> str:
    return f"{count} event{'s' * (count != 1)}"


def _summary(done: "Imported", min_score: float) -> str:
    counts = {
        "As proposals": done.proposed,
        "Decided or filled in": done.updated,
        "Already there": done.known,
        f"Left out, scoring under --min-score {min_score:g}": done.weak,
        "Left out, outside the recording": done.outside,
    }
    rest = "".join(f" {text}: {count}." for text, count in counts.items() if count)
    return f"Added {_events(done.added + done.proposed)}.{rest}"
