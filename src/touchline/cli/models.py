"""`models list`, `show` and `import`."""

from pathlib import Path
from typing import Annotated

import typer

import touchline
from touchline.cli.app import models
from touchline.cli.display import print_json, print_saved, print_scores, print_table
from touchline.cli.options import AsJson, ModelOut, Overwrite


@models.command("list")
def list_models(as_json: AsJson = False) -> None:
    """List the bundled models."""
    bundled = touchline.bundled_models()
    if as_json:
        print_json({model.name: model.card.model_dump() for model in bundled})
    else:
        rows = [(model.name, model.card.task, model.card.description) for model in bundled]
        print_table(["Name", "Task", "What it does"], rows)


@models.command()
def show(
    model: Annotated[str, typer.Argument(help="A bundled model's name, or a model's folder.")],
    as_json: AsJson = False,
) -> None:
    """Say what a model learnt from, and how well it scored."""
    card = touchline.open_model(model).card
    if as_json:
        return print_json(card.model_dump())
    print(f"{card.description}\n\nTask: {card.task}\nLabels: {', '.join(card.labels)}")
    print("Learnt from:", *card.training_data, sep="\n  ")
    print(f"Licence: {card.licence}\n")
    return print_scores(card)


@models.command("import")
def import_model(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="VARS's 14_model.pth.tar, or a Kinetics SlowFast."),
    ],
    out: ModelOut,
    overwrite: Overwrite = False,
) -> None:
    """Make a model of a checkpoint that others publish. Needs the train extra."""
    model = touchline.import_model(file, out, overwrite=overwrite)
    words = ["judge", "VIEW...", "--model"]
    if model.card.task != "fouls":
        words = ["train", "events", "DATA...", "--preset", "sf-32", "--out", "MODEL", "--weights"]
    print_saved(model, *words)
