"""YOLO's layout: a `data.yaml`, and for each picture a text file of boxes as shares of its size."""

from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

import numpy as np
import yaml
from pydantic import BaseModel, ValidationError

from touchline.domain.boxes import Boxes, corners_of
from touchline.domain.errors import DataError
from touchline.domain.size import Size
from touchline.formats.box_classes import BoxClass
from touchline.formats.table import decode

NAME_LISTS = ("classes.txt", "obj.names")
LARGEST_SHARE = 1.5  # boxes may hang over the edge; larger numbers are pixels


class Config(BaseModel):
    names: list[str] | dict[int, str]
    path: str = ""
    train: str | list[str] | None = None
    val: str | list[str] | None = None
    test: str | list[str] | None = None

    @property
    def numbered_names(self) -> dict[int, str]:
        return self.names if isinstance(self.names, dict) else dict(enumerate(self.names))


def find_config(folder: Path) -> Path | None:
    """The file that names the classes: in `folder`, or up to two levels above a split's."""
    for place in (folder, *folder.resolve().parents[:2]):
        named = [place / name for name in ("data.yaml", "dataset.yaml", *NAME_LISTS)]
        others = sorted(place.glob("*.y*ml")) if place == folder else []
        if found := next(filter(Path.is_file, named + others), None):
            return found
    return None


def read_config(path: Path) -> Config:
    if path.name in NAME_LISTS:
        return Config(names=list(read_lines(path).values()))
    try:
        return Config.model_validate(yaml.safe_load(path.read_bytes()))
    except yaml.YAMLError as broken:
        raise DataError(f"{path}: not valid YAML: {broken}") from broken
    except ValidationError as invalid:
        first = invalid.errors()[0]
        place = first["loc"][0] if first["loc"] else "top level"
        raise DataError(f"{path}: {place}: {first['msg']}") from invalid


def split_places(path: Path, config: Config) -> dict[str, list[Path]]:
    """Each split's folders of pictures, or text files that list them."""
    splits = {"train": config.train, "valid": config.val, "test": config.test}
    return {
        split: [_locate(entry, path, config) for entry in np.atleast_1d(entries)]
        for split, entries in splits.items()
        if entries
    }


def _locate(entry: str, path: Path, config: Config) -> Path:
    entry = PureWindowsPath(entry).as_posix()
    # Roboflow writes `../train/images` for a folder that lies beside the file.
    places = (path.parent / entry.removeprefix("../"), path.parent / config.path / entry)
    return next(filter(Path.exists, places), places[0])


def label_file(picture: Path) -> Path:
    """The same place under `labels` as the picture's under `images`, or else beside it."""
    beside = picture.absolute().with_suffix(".txt")
    root = next((parent for parent in beside.parents if parent.name == "images"), None)
    if root is None or beside.exists():
        return beside
    return root.with_name("labels") / beside.relative_to(root)


def read_lines(path: Path) -> dict[int, str]:
    """The lines that are not blank, by number."""
    lines = decode(path.read_bytes(), path).splitlines()
    return {number: line.strip() for number, line in enumerate(lines, 1) if line.strip()}


def read_rows(path: Path, class_count: int, commas: bool = False) -> np.ndarray:
    """Rows of class, centre x, centre y, width and height. `commas` lets those separate fields."""
    rows = []
    for number, line in read_lines(path).items():
        try:
            row = np.array((line.replace(",", " ") if commas else line).split(), float)
        except ValueError:
            row = np.array([])
        if len(row) != 5 or not np.isfinite(row).all() or row[3:].min() < 0:
            raise DataError(f"{path}: line {number} is not 'class x y width height': {line[:60]!r}")
        if row[0] not in range(class_count):
            raise DataError(f"{path}: line {number}: class {row[0]:g} has no name")
        rows.append(row)
    return np.reshape(rows, (-1, 5))


def in_pixels(rows: np.ndarray) -> bool:
    return bool((rows[:, 1:] > LARGEST_SHARE).any())


def boxes_of(rows: np.ndarray, classes: Mapping[int, BoxClass], scale: Size) -> Boxes:
    rows = rows[np.isin(rows[:, 0], list(classes))]
    kinds, roles = np.reshape([classes[int(number)] for number in rows[:, 0]], (-1, 2)).T
    return Boxes.of(corners_of(rows[:, 1:3], rows[:, 3:]), kinds, role=roles).moved(scale)


def read_boxes(path: Path, size: Size, classes: Mapping[int, BoxClass], class_count: int) -> Boxes:
    rows = read_rows(path, class_count)
    if in_pixels(rows):
        raise DataError(f"{path}: YOLO's boxes are shares of the picture, but these are above 1")
    return boxes_of(rows, classes, size)
