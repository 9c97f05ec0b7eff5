"""`touchline review`."""

from pathlib import Path
from typing import Annotated

import typer

import touchline
from touchline.cli.app import app
from touchline.cli.options import with_device


@app.command()
@with_device
def review(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PROJECT | VIDEO... | MVFOUL_FOLDER]", help="What to open first."),
    ] = None,
    folder: Annotated[
        list[Path] | None, typer.Option(help="Let the file picker look here too, besides home.")
    ] = None,
    cameras: Annotated[
        bool, typer.Option("--cameras", help="The videos are views of one incident.")
    ] = False,
    model: Annotated[list[str] | None, typer.Option(help="A model of your own, to offer.")] = None,
    blind: Annotated[
        bool | None, typer.Option(help="Hide suggestions until you have decided.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 is any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the link in the browser.")] = True,
) -> None:
    """Open the review room in the browser: tag a match, and judge its incidents."""
    touchline.run_review(
        paths or (),
        folders=folder or (),
        cameras=cameras,
        models=model or (),
        blind=blind,
        port=port,
        browser=browser,
    )
