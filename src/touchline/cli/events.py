"""Commands for learning events: from a club's own tags, or from a data set."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import touchline
from touchline.cli.app import Device, Epochs, ModelOut, Overwrite, Ray, Seed, Workers, app, train
from touchline.cli.display import print_table, print_trained
from touchline.cli.match import ProjectFolder
from touchline.domain.span import between, clock
from touchline.events.request import PRESETS

if TYPE_CHECKING:
    from touchline.models import Model

Data = Annotated[
    list[Path],
    typer.Argument(metavar="DATA...", help="Projects, a folder of them, SoccerDB or SoccerNet."),
]
Valid = Annotated[list[Path] | None, typer.Option(help="Matches to validate on.")]
Videos = Annotated[Path | None, typer.Option(help="A data set's videos, if not with its labels.")]
BatchSize = Annotated[int | None, typer.Option(min=1, help="Segments in a step, in place of 8.")]
Labels = Annotated[list[str] | None, typer.Option("--label", help="Learn only these labels.")]


@train.command("events")
def train_events(
    data: Data,
    out: ModelOut,
    preset: Annotated[str, typer.Option(help=", ".join(PRESETS) + ".")] = "light",
    valid: Valid = None,
    videos: Videos = None,
    label: Labels = None,
    min_examples: Annotated[int, typer.Option(min=1, help="Rarer labels are not learnt.")] = 5,
    objects: Annotated[
        bool, typer.Option(help="Let the light model use players, ball and goals.")
    ] = True,
    detector: Annotated[str, typer.Option(help="The model that finds those.")] = "objects",
    weights: Annotated[Path | None, typer.Option(help="A Kinetics checkpoint or a model.")] = None,
    epochs: Epochs = None,
    seed: Seed = 0,
    device: Device = "auto",
    workers: Workers = None,
    batch_size: BatchSize = None,
    ray: Ray = None,
    overwrite: Overwrite = False,
) -> None:
    """Learn events from your own tags in minutes, or train one of SoccerDB's networks."""
    model = touchline.train_events(
        data,
        out,
        preset=preset,
        valid=valid or (),
        videos=videos,
        labels=label or (),
        min_examples=min_examples,
        objects=objects,
        detector=detector,
        weights=weights,
        epochs=epochs,
        seed=seed,
        device=device,
        workers=workers,
        batch_size=batch_size,
        ray=ray,
        overwrite=overwrite,
    )
    print_too_few(model)
    print_trained(model, "analyze", "VIDEO")


def print_too_few(model: "Model") -> None:
    if too_few := model.card.settings.get("too_few"):
        print_table(["Not learnt: too few examples", "Count"], too_few.items())
        print()


@app.command()
def reviewed(
    project: ProjectFolder,
    start: Annotated[str | None, typer.Option("--from", help="Seconds, or 12:34.")] = None,
    end: Annotated[str | None, typer.Option("--to", help="By default the end.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take the mark off again.")] = False,
) -> None:
    """Mark a match, or a stretch of it, as fully tagged. Only there is untagged play background."""
    with touchline.Project(project) as opened:
        first, last = _seconds(start, "--from", 0), _seconds(end, "--to", opened.duration)
        opened.mark_reviewed(first, last, not clear)
        spans, whole = opened.reviewed(), clock(opened.duration)
    print(f"{project}: {clock(sum(span.duration for span in spans))} of {whole} is reviewed.")
    for span in spans:
        print(f"  {between(span)}")


def _seconds(text: str | None, option: str, default: float) -> float:
    from touchline.formats.times import parse_time

    try:
        return default if text is None else parse_time(text)
    except ValueError as error:
        raise touchline.TouchlineError(f"{option}: {error}") from error
