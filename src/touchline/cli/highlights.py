"""`highlights`."""

from pathlib import Path
from typing import Annotated

import typer

import touchline
from touchline.cli.app import app
from touchline.cli.display import print_table
from touchline.cli.options import Overwrite, ProjectFolder
from touchline.domain.span import clock


@app.command()
def highlights(
    project: ProjectFolder,
    out: Annotated[Path, typer.Option(help="An .mp4; or an .otio, .edl or .vtt of its clips.")],
    minutes: Annotated[float, typer.Option(help="The longest that the reel may be.")] = 3.0,
    label: Annotated[list[str] | None, typer.Option(help="Use only these labels.")] = None,
    min_score: Annotated[float, typer.Option(min=0, max=1, help="Drop weaker proposals.")] = 0.0,
    replays: Annotated[bool, typer.Option(help="Follow the best moments with a replay.")] = True,
    cues: Annotated[bool, typer.Option("--cues", help="Use crowd peaks too.")] = False,
    lead: Annotated[float | None, typer.Option(help="Seconds shown before each event.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Make a highlight reel."""
    clips = touchline.highlights(
        project,
        out,
        minutes=minutes,
        labels=label or (),
        min_score=min_score,
        replays=replays,
        cues=cues,
        lead=lead,
        overwrite=overwrite,
    )
    rows = [(clip.title, clock(clip.start), f"{clip.duration:.0f}") for clip in clips]
    print_table(["Chapter", "From", "Seconds"], rows)
    seconds = sum(clip.duration for clip in clips)
    short = " That is all there is to show." if seconds < minutes * 60 - 10 else ""
    print(f"Wrote {out}, {clock(round(seconds))} long.{short}")
