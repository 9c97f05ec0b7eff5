"""Commands for a match: from its videos to a project."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import touchline
from touchline.cli.app import app
from touchline.cli.options import ProjectFolder, Ray, with_device
from touchline.cli.reports.project import print_project
from touchline.domain.errors import TouchlineError, failure_of
from touchline.domain.span import clock

if TYPE_CHECKING:
    from touchline.jobs.match.analyze_each import Outcome


@app.command()
@with_device
def analyze(
    videos: Annotated[
        list[Path] | None,
        typer.Argument(metavar="VIDEO...", help="One recording's files, in order."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The project; NAME.touchline if none. With --each, a folder for them."),
    ] = None,
    model: Annotated[
        list[str] | None, typer.Option(help="A model in place of its task's bundled one.")
    ] = None,
    objects: Annotated[
        bool, typer.Option("--objects", help="Track players, ball and goals too (slower).")
    ] = False,
    each: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Every recording under it that is not done yet."),
    ] = None,
    ray: Ray = None,
) -> None:
    """Find a match's shots, replays, events and incidents, into a project folder."""
    if each and not videos:
        _conclude(touchline.analyze_each(each, out, models=model or (), objects=objects, ray=ray))
    elif each or not videos:
        raise TouchlineError("give either one recording's videos, or --each FOLDER")
    elif ray is not None:
        raise TouchlineError("--ray shares out many recordings; give them with --each FOLDER")
    else:
        with touchline.analyze(videos, out, models=model or (), objects=objects) as project:
            print_project(project.folder)


def _conclude(outcomes: "list[Outcome]") -> None:
    for one in outcomes:
        print(f"{one.state:9}{one.reason or one.project}")
    count = Counter(one.state for one in outcomes)
    print(f"{count['analysed']} analysed, {count['skipped']} skipped, {count['failed']} failed.")
    if failed := [one.reason for one in outcomes if one.state == "failed"]:
        raise failure_of(failed, len(outcomes))


@app.command()
def relink(
    project: ProjectFolder,
    videos: Annotated[list[Path], typer.Argument(metavar="VIDEO...", help="Where they now are.")],
) -> None:
    """Tell a project where its videos have moved to."""
    with touchline.Project(project) as opened, opened.transaction():
        for video in videos:
            opened.sources.relink(video)
    print(f"Relinked {', '.join(map(str, videos))}.")


@app.command()
def demo(
    out: Annotated[Path, typer.Option(help="A new folder.")] = Path("touchline-demo"),
) -> None:
    """Run the real pipeline on a generated match, if you have no footage at hand."""
    made = touchline.run_demo(out)
    staged = ", ".join(f"{event.label} at {clock(event.time)}" for event in made.staged)
    print(f"Generated {made.video}, with: {staged}.\nCut its reel, {made.reel}.\n")
    print_project(made.project)
