"""`train objects`: a detector of players, the ball and goals."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from touchline.domain.boxes import LabelledPicture
from touchline.domain.errors import DataError, check_choice
from touchline.models import Model
from touchline.objects.datasets import UNSPLIT, open_splits
from touchline.system.extras import require_train_extra
from touchline.system.paths import Paths, StrPath, as_paths

log = logging.getLogger(__name__)

HELD_OUT_SHARE = 0.1
Pictures = list[LabelledPicture]


def train_objects(
    data: Paths,
    out: StrPath,
    *,
    preset: str = "small",
    images: StrPath | None = None,
    backbone: str | None = None,
    weights: StrPath | None = None,
    pretrained: bool = True,
    epochs: int | None = None,
    crops: int | None = None,
    credits: Sequence[str] = (),
    licence: str = "unstated",
    seed: int = 0,
    device: str = "auto",
    workers: int | None = None,
    overwrite: bool = False,
) -> Model:
    """Train a detector on data sets in COCO's, YOLO's or SoccerDB's layout.

    Each set teaches only the classes that it labels. Run again after an interruption to resume.

    Args:
        images: Where the file names in COCO files start from, if not from beside them.
        backbone: A timm model, in place of the preset's.
        weights: A model or a file of weights to start from.
        pretrained: False starts the backbone from random weights, and fetches nothing.
        crops: The number of crops in an epoch, in place of the preset's.
        credits: The data's sources, for the card. By default, the data sets' names.
    """
    require_train_extra()
    from touchline.training.device import loading_workers
    from touchline.training.objects.presets import PRESETS
    from touchline.training.objects.recipe import train
    from touchline.training.run import Run

    check_choice("preset", preset, PRESETS)
    base = PRESETS[preset]
    recipe = replace(
        base,
        backbone=backbone or base.backbone,
        schedule=replace(base.schedule, epochs=epochs or base.schedule.epochs),
        crops=crops or base.crops,
        start=str(weights) if weights else base.start,
        pretrained=pretrained,
    )
    sets = as_paths(data)
    learnt, held_out = _read_sets(sets, Path(images) if images else None)
    identity = f"objects, {recipe}, {_digest(learnt + held_out)}"
    run = Run(Path(out), identity, seed, device, loading_workers(workers, device), overwrite)
    sources = [*credits] or [each.resolve().name for each in sets]
    if recipe.start:
        sources.append(f"Started from the weights of {Path(recipe.start).name}")
    return train(learnt, held_out, recipe, run, sources, licence)


def _read_sets(sets: Sequence[Path], images: Path | None) -> tuple[Pictures, Pictures]:
    """The pictures to learn from, and those to validate on. A test split is not read."""
    opened = [open_splits(each, images) for each in sets]
    if len(opened) == 1 and len(opened[0]) == 1:
        opened = [{UNSPLIT: split} for split in opened[0].values()]
    parts = [each[name].read() for each in opened for name in ("train", UNSPLIT) if name in each]
    held_out = [picture for each in opened if "valid" in each for picture in each["valid"].read()]
    if not held_out:
        log.info("There is no validation split, so the last tenth of each set is held out")
        for part in parts:
            first = len(part) - max(1, round(HELD_OUT_SHARE * len(part)))
            held_out += part[first:]
            del part[first:]
    learnt = [picture for part in parts for picture in part]
    if not any(len(picture.boxes) for picture in learnt):
        raise DataError(f"{', '.join(map(str, sets))}: no boxes are left to train on")
    return learnt, held_out


def _digest(pictures: Pictures) -> str:
    digest = hashlib.sha256()
    for picture in pictures:
        digest.update(picture.path.name.encode(errors="replace") + picture.boxes.xyxy.tobytes())
    return digest.hexdigest()[:16]
