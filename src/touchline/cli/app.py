"""The command groups, and the options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="A video assistant for football.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
train = typer.Typer(help="Train a model. Needs the train extra.", no_args_is_help=True)
evaluate = typer.Typer(help="Score a model or a file of predictions.", no_args_is_help=True)
models = typer.Typer(help="List, describe and import models.", no_args_is_help=True)
app.add_typer(train, name="train")
app.add_typer(evaluate, name="evaluate")
app.add_typer(models, name="models")

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]
ModelOut = Annotated[Path, typer.Option("--out", help="The folder for the new model.")]
Seed = Annotated[int, typer.Option(help="Seeds every random choice.")]
Device = Annotated[str, typer.Option(help="auto (a GPU where there is one) or cpu.")]
Epochs = Annotated[int | None, typer.Option(min=1, help="Instead of the preset's number.")]
