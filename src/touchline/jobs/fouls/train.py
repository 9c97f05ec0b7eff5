"""`train fouls`: a multi-view foul model from MVFoul, reviewed projects or stills."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from touchline.domain.errors import DataError, TouchlineError, check_choice
from touchline.domain.incident import Incident
from touchline.formats.tackles import read_types, still_splits
from touchline.jobs.fouls.data import read_foul_data, read_pictures
from touchline.jobs.fouls.judge import follower
from touchline.models import Model
from touchline.system.device import in_training
from touchline.system.extras import require_train_extra
from touchline.system.output import check_output
from touchline.system.paths import Paths, StrPath, as_paths

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

    from touchline.training.fouls.recipe import Recipe

Record = TypeVar("Record", bound="DataclassInstance")

UNSTATED_LICENCE = "Not stated; the terms of its training data and its encoder apply"
SMALLEST_SIDE = 32


def train_fouls(
    data: Paths,
    out: StrPath,
    *,
    preset: str | None = None,
    encoder: str | None = None,
    weights: StrPath | None = None,
    pooling: str | None = None,
    over_time: str | None = None,
    tasks: Sequence[str] | Mapping[str, float] | None = None,
    frames: int | None = None,
    seconds: float | None = None,
    size: tuple[int, int] | None = None,
    follow: bool = False,
    fine_tune: bool | None = None,
    copies: int | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    types: StrPath | None = None,
    balls: StrPath | None = None,
    credits: Sequence[str] = (),
    licence: str | None = None,
    password: str | None = None,
    seed: int = 0,
    device: str = "auto",
    workers: int | None = None,
    ray: str | None = None,
    overwrite: bool = False,
) -> Model:
    """Train on the `train` splits, and choose and calibrate on `valid`. `test` is never opened.

    What is left as None comes from the preset; docs/training-fouls.md describes each option.

    Args:
        preset: `default`, `paper`, or `stills`, which is chosen where the data are all stills.
        tasks: The heads to train, or the weight of each one's loss.
        ray: A Ray cluster's address, or `local`, on which to read the views and cache features.
    """
    require_train_extra()
    from touchline.training.device import loading_workers
    from touchline.training.fouls.train import FoulData, train
    from touchline.training.run import Run

    paths = as_paths(data)
    splits = _read(paths, types, password)
    sources = list(credits) or [path.resolve().name for path in paths]
    found = FoulData(splits["train"], splits["valid"], sources, licence or UNSTATED_LICENCE)
    recipe = _changed(
        _preset(preset or ("stills" if found.stills_only else "default"), fine_tune),
        encoder=encoder,
        weights=weights and Path(weights),
        balls=balls and Path(balls),
        tasks=tasks if isinstance(tasks, Mapping) else tasks and dict.fromkeys(tasks, 1.0),
        frames=frames,
        seconds=seconds,
        size=size,
        follow=follow,
        copies=copies,
    )
    # Stills show no change, so a layer that read it would stay untrained.
    over_time = "mean" if found.stills_only else over_time
    shape = _changed(recipe.shape, pooling=pooling, over_time=over_time)
    pace = {"epochs": epochs, "batch_size": batch_size, "learning_rate": learning_rate}
    recipe = replace(recipe, shape=shape, schedule=_changed(recipe.schedule, **pace))
    _check(recipe)
    identity = f"fouls, {recipe}, {hashlib.sha256(repr(splits).encode()).hexdigest()}"
    # Cached features need no decoding, and the detector's session does not survive a fork.
    workers = loading_workers(workers, device) if recipe.fine_tune and not follow else 0
    run = Run(Path(out), identity, seed, device, workers, overwrite)
    check_output(run.out, overwrite=overwrite, inputs=paths)
    with in_training(device):
        return train(found, recipe, follower() if follow else None, run, ray)


def _read(
    paths: Sequence[Path], types: StrPath | None, password: str | None
) -> dict[str, list[Incident]]:
    splits: dict[str, list[Incident]] = {"train": [], "valid": []}
    stills = {path: folders for path in paths if (folders := still_splits(path))}
    if types and not stills:
        raise TouchlineError("--types is for stills in foul and clean folders, and there are none")
    known = read_types(Path(types)) if types else {}
    videos = read_foul_data(
        [p for p in paths if p not in stills], password=password, splits=[*splits]
    )
    for name, incidents in splits.items():
        incidents += videos.get(name, [])
        for split in (folders[name] for folders in stills.values() if name in folders):
            incidents += read_pictures(split, known)
    if types and not any(one.origin and one.origin.match in known for one in splits["train"]):
        raise DataError(f"{types}: names none of the training stills' groups, such as g012")
    if not any(one.properties for one in splits["train"]):
        raise DataError(
            f"{', '.join(map(str, paths))}: no labelled training split; "
            "a split named test or challenge is never trained on"
        )
    return splits


def _preset(name: str, fine_tune: bool | None) -> "Recipe":
    from touchline.training.fouls.recipe import FINE_TUNING, PRESETS

    check_choice("preset", name, PRESETS)
    recipe = PRESETS[name]
    if fine_tune is None or fine_tune == recipe.fine_tune:
        return recipe
    if fine_tune:
        return replace(recipe, fine_tune=True, copies=2, schedule=FINE_TUNING)
    return replace(recipe, fine_tune=False, schedule=PRESETS["default"].schedule)


def _changed(record: Record, **changes: Any) -> Record:
    return replace(record, **{k: v for k, v in changes.items() if v not in (None, [], (), {})})


def _check(recipe: "Recipe") -> None:
    from touchline.training.fouls.ball import BALL_ENCODER
    from touchline.training.fouls.examples import TASKS
    from touchline.training.fouls.heads import OVER_TIME, POOLINGS

    check_choice("pooling", recipe.shape.pooling, POOLINGS)
    check_choice("pooling over time", recipe.shape.over_time, OVER_TIME)
    for task in recipe.tasks:
        check_choice("task", task, TASKS)
    amounts = {f"the weight of {task}": weight for task, weight in recipe.tasks.items()} | {
        "seconds": recipe.seconds,
        "frames": 1 if recipe.frames is None else recipe.frames,
        "copies": recipe.copies,
        "the batch size": recipe.schedule.batch_size,
        "the learning rate": recipe.schedule.learning_rate,
    }
    for name, amount in amounts.items():
        if not 0 < amount < math.inf:
            raise TouchlineError(f"{name} must be above 0, not {amount}")
    if recipe.size and min(recipe.size) < SMALLEST_SIDE:
        raise TouchlineError(f"each side of the size must be at least {SMALLEST_SIDE} pixels")
    if recipe.balls and recipe.encoder != BALL_ENCODER:
        raise TouchlineError(f"--balls trains a part of {BALL_ENCODER}, not of {recipe.encoder}")
