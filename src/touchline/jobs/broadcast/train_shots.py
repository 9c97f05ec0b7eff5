"""`train shots`: the model that finds transitions and tells wide views from close ones."""

from dataclasses import replace
from pathlib import Path

from touchline.domain.errors import check_choice
from touchline.models import Model
from touchline.system.extras import require_train_extra
from touchline.system.paths import StrPath


def train_shots(
    data: StrPath,
    out: StrPath,
    *,
    preset: str = "default",
    epochs: int | None = None,
    seed: int = 0,
    device: str = "auto",
    overwrite: bool = False,
) -> Model:
    """Train on a folder that holds the `players`, `pitch` and `tackles` sets.

    Args:
        preset: `default` makes the bundled model; `quick` only checks that training works.
    """
    require_train_extra()
    from touchline.training.run import Run
    from touchline.training.shots.recipe import PRESETS, train

    check_choice("preset", preset, PRESETS)
    recipe = replace(PRESETS[preset], epochs=epochs or PRESETS[preset].epochs)
    identity = f"shots, {recipe}, {Path(data).resolve()}"
    return train(Path(data), recipe, Run(Path(out), identity, seed, device, overwrite=overwrite))
