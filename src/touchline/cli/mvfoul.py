"""Commands for the MVFoul data set and its challenge."""

from typing import Annotated

import typer

from touchline.cli import ruling

__all__ = ["Password", "ruling"]

Password = Annotated[
    str | None,
    typer.Option(envvar="TOUCHLINE_PASSWORD", help="Opens SoccerNet's zips. Its NDA gives it."),
]
