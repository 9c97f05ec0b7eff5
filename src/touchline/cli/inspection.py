"""`inspect`: what a file or a folder holds."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import touchline
from touchline.cli.app import app
from touchline.cli.display import print_json
from touchline.cli.options import AsJson, Password
from touchline.cli.reports.mvfoul import print_mvfoul
from touchline.cli.reports.project import print_project
from touchline.domain.span import clock


@app.command()
def inspect(
    path: Annotated[Path, typer.Argument(help="A video, a project, or MVFoul's folder or zip.")],
    password: Password = None,
    check: Annotated[
        bool, typer.Option("--check", help="Decode a long video too, to find damage.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Say what a video, a project or a data set holds, and what is odd about it."""
    from touchline.jobs.inspect import VideoReport
    from touchline.jobs.match.summary import ProjectReport

    report = touchline.inspect(path, password=password, check=check)
    if as_json:
        print_json(asdict(report))
    elif isinstance(report, ProjectReport):
        print_project(path)
    elif isinstance(report, VideoReport):
        print(
            f"{path}: {clock(report.duration)} of {report.codec}, {report.width}x{report.height}, "
            f"{report.frames_a_second:g} frames a second",
            *(report.oddities or ["nothing odd"]),
            *(["not checked for damage: pass --check"] if report.damaged is None else []),
            sep="\n  ",
        )
    else:
        print_mvfoul(report)
