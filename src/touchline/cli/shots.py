"""`train shots`."""

from pathlib import Path
from typing import Annotated

import typer

import touchline
from touchline.cli.app import Device, Epochs, ModelOut, Overwrite, Seed, train
from touchline.cli.display import print_trained


@train.command()
def shots(
    data: Annotated[Path, typer.Argument(help="Holds the players, pitch and tackles folders.")],
    out: ModelOut,
    preset: Annotated[
        str, typer.Option(help="default makes the bundled model; quick only tries the steps.")
    ] = "default",
    epochs: Epochs = None,
    seed: Seed = 0,
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Learn to find transitions, and to tell wide views from close ones."""
    model = touchline.train_shots(
        data, out, preset=preset, epochs=epochs, seed=seed, device=device, overwrite=overwrite
    )
    print_trained(model, "analyze", "VIDEO")
