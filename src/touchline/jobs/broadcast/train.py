"""`train broadcast`: the model that reads events and replays from a broadcast's editing."""

from dataclasses import replace
from pathlib import Path

from touchline.domain.errors import DataError, check_choice
from touchline.formats.soccernet import Half, SoccerNet
from touchline.models import Model
from touchline.system.extras import require_train_extra
from touchline.system.paths import StrPath
from touchline.system.progress import track


def train_broadcast(
    data: StrPath,
    out: StrPath,
    *,
    splits: StrPath | None = None,
    preset: str = "default",
    epochs: int | None = None,
    seed: int = 0,
    device: str = "auto",
    overwrite: bool = False,
) -> Model:
    """Train on SoccerNet's labels. No video is needed, and no test match is read.

    Args:
        splits: A JSON file that lists the matches of each split; see `SoccerNet`.
        preset: `default` makes the bundled model; `quick` only checks that training works.
    """
    require_train_extra()
    from touchline.training.broadcast.recipe import PRESETS, train
    from touchline.training.run import Run

    check_choice("preset", preset, PRESETS)
    recipe = replace(PRESETS[preset], epochs=epochs or PRESETS[preset].epochs)
    learn, check = _divide(SoccerNet(data, splits))
    matches = [sorted({half.match for half in halves}) for halves in (learn, check)]
    run = Run(Path(out), f"broadcast, {recipe}, {matches}", seed, device, overwrite=overwrite)
    return train(learn, check, recipe, run)


def _divide(labels: SoccerNet) -> tuple[list[Half], list[Half]]:
    """Only matches with every shot labelled can validate, so the other valid ones teach too."""
    held_out = labels.matches("valid", every_shot_labelled=True)
    halves = [
        half
        for match in track(labels.matches("train") + labels.matches("valid"), "Reading labels")
        for half in labels.halves(match)
        if half.shots and half.events
    ]
    learn = [half for half in halves if half.match not in held_out]
    check = [half for half in halves if half.match in held_out]
    for split, part in (("train", learn), ("valid", check)):
        if not any(half.every_shot_labelled for half in part):
            raise DataError(f"{labels.path}: has no {split} match with every shot labelled")
    return learn, check
