"""The arguments and options that commands in several modules share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from touchline.domain.errors import TouchlineError
from touchline.formats.times import parse_time
from touchline.system.device import in_training, on_device

ProjectFolder = Annotated[Path, typer.Argument(metavar="PROJECT", help="A folder from analyze.")]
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
Password = Annotated[
    str | None,
    typer.Option(envvar="TOUCHLINE_PASSWORD", help="Opens SoccerNet's zips. Its NDA gives it."),
]
Contacts = Annotated[
    list[float] | None,
    typer.Option("--contact", help="Seconds into each view, in order. The rest are proposed."),
]
Speeds = Annotated[
    list[float] | None,
    typer.Option("--speed", help="For each view, in order. 0.25 is four times slow motion."),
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


def seconds_of(option: str, text: str) -> float:
    try:
        return parse_time(text, "," if "," in text and "." not in text else ".")
    except ValueError as error:
        raise TouchlineError(f"{option}: {text!r} is not a time such as 12.5 or 47:10") from error
