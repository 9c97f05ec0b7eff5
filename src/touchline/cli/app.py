"""The command groups, and the options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from touchline.system.device import in_training, on_device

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
Epochs = Annotated[int | None, typer.Option(min=1, help="Instead of the preset's number.")]
Ray = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Work on this Ray cluster; local starts one here."),
]
Workers = Annotated[
    int | None,
    typer.Option(min=0, help="Processes that decode examples; by default, some with a GPU."),
]
_DEVICE_HELP = "auto (an NVIDIA GPU where there is one), cpu or cuda."


def _in_training(context: typer.Context, device: str) -> str:
    context.with_resource(in_training(device))
    return device


Device = Annotated[str, typer.Option(help=_DEVICE_HELP, callback=_in_training)]


def with_device(command: Callable[..., None]) -> Callable[..., None]:
    """Give `--device` to a command that runs models."""

    @functools.wraps(command)
    def run(device: str, **options: Any) -> None:
        with on_device(device):
            command(**options)

    annotation = Annotated[str, typer.Option(help=_DEVICE_HELP)]
    added = inspect.Parameter(
        "device", inspect.Parameter.KEYWORD_ONLY, default="auto", annotation=annotation
    )
    own = inspect.signature(command).parameters.values()
    run.__signature__ = inspect.Signature([*own, added])  # type: ignore[attr-defined]
    return run
