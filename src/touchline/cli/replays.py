"""`train replays`."""

from pathlib import Path
from typing import Annotated

import typer

import touchline
from touchline.cli.app import Device, Epochs, ModelOut, Overwrite, Seed, Workers, train
from touchline.cli.display import print_trained
from touchline.cli.events import BatchSize, Data, Valid, Videos, print_too_few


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
