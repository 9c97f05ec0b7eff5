"""Commands for learning events: from a club's own tags, or from a data set."""

from pathlib import Path
from typing import Annotated

import typer

import touchline
from touchline.cli.app import app, train
from touchline.cli.display import command, print_too_few, print_trained
from touchline.cli.options import (
    Device,
    Epochs,
    ModelOut,
    Overwrite,
    ProjectFolder,
    Ray,
    Seed,
    Workers,
    seconds_of,
)
from touchline.domain.span import between, clock
from touchline.events.request import PRESETS

Data = Annotated[
    list[Path],
    typer.Argument(metavar="DATA...", help="Projects, a folder of them, SoccerDB or SoccerNet."),
]
Valid = Annotated[list[Path] | None, typer.Option(help="Matches to validate on.")]
Videos = Annotated[Path | None, typer.Option(help="A data set's videos, if not with its labels.")]
BatchSize = Annotated[int | None, typer.Option(min=1, help="Segments in a step, in place of 8.")]
MinExamples = Annotated[int, typer.Option(min=1, help="Rarer labels are not learnt.")]
Labels = Annotated[list[str] | None, typer.Option("--label", help="Learn only these labels.")]


@train.command("events")
def train_events(
    data: Data,
    out: ModelOut,
    preset: Annotated[str, typer.Option(help=", ".join(PRESETS) + ".")] = "light",
    valid: Valid = None,
    videos: Videos = None,
    label: Labels = None,
    min_examples: MinExamples = 5,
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


@train.command("replays")
def train_replays(
    data: Data,
    out: ModelOut,
    preset: Annotated[
        str, typer.Option(help="fc-only, full-ft, mt or mt-hl-branch.")
    ] = "mt-hl-branch",
    weights: Annotated[
        Path | None,
        typer.Option(help="A model of train events, such as sf-32. Only mt can do without."),
    ] = None,
    network: Annotated[
        str | None, typer.Option(help="For mt without a model: a preset of train events.")
    ] = None,
    valid: Valid = None,
    videos: Videos = None,
    epochs: Epochs = None,
    seed: Seed = 0,
    device: Device = "auto",
    workers: Workers = None,
    batch_size: BatchSize = None,
    overwrite: Overwrite = False,
) -> None:
    """Learn to tell replays from live play: SoccerDB's highlight detection."""
    model = touchline.train_replays(
        data,
        out,
        preset=preset,
        weights=weights,
        network=network,
        valid=valid or (),
        videos=videos,
        epochs=epochs,
        seed=seed,
        device=device,
        workers=workers,
        batch_size=batch_size,
        overwrite=overwrite,
    )
    print_too_few(model)
    print_trained(model, "analyze", "VIDEO")


@app.command()
def reviewed(
    project: ProjectFolder,
    start: Annotated[str | None, typer.Option("--from", help="Seconds, or 12:34.")] = None,
    end: Annotated[str | None, typer.Option("--to", help="By default the end.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take the mark off again.")] = False,
) -> None:
    """Mark a match, or a stretch of it, as fully tagged. Only there is untagged play background."""
    with touchline.Project(project) as opened:
        first = 0 if start is None else seconds_of("--from", start)
        last = opened.duration if end is None else seconds_of("--to", end)
        opened.mark_reviewed(first, last, not clear)
        spans, whole = opened.reviewed(), clock(opened.duration)
    print(f"{project}: {clock(sum(span.duration for span in spans))} of {whole} is reviewed.")
    for span in spans:
        print(f"  {between(span)}")
    if spans:
        print(f"\nNext:\n  {command('train', 'events', project, '--out', 'MODEL')}")
