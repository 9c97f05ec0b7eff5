"""Printing results. Users' text is shown as it is, never as markup."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from touchline.system.paths import program

if TYPE_CHECKING:
    from touchline.models import Model, ModelCard


def print_json(value: object) -> None:
    print(json.dumps(value, indent=1, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in header:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*map(str, row))
    if title:
        print(title)
    Console(markup=False, emoji=False, highlight=False).print(table)


def command(*words: object) -> str:
    """A Touchline command, quoted so that it can be pasted into a shell."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join([program("touchline"), *map(str, words)])


def print_trained(model: "Model", *use: object) -> None:
    """End a training command. `use` is the command that takes the model, less `--model`."""
    print_scores(model.card)
    print_saved(model, *use, "--model")


def print_scores(card: "ModelCard") -> None:
    print_table(["Score", "Value"], [(name, f"{value:.3f}") for name, value in card.scores.items()])


def print_saved(model: "Model", *use: object) -> None:
    print(f"Saved {model.folder}. Use it with:\n  {command(*use, model.folder)}")


def print_too_few(model: "Model") -> None:
    if too_few := model.card.settings.get("too_few"):
        print_table(["Not learnt: too few examples", "Count"], too_few.items())
        print()
