"""Opens a detection data set in COCO's, YOLO's or SoccerDB's layout."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from touchline.domain.boxes import Boxes, Kind, LabelledPicture
from touchline.domain.errors import DataError
from touchline.domain.size import Size
from touchline.formats import coco, soccerdb_boxes, yolo
from touchline.formats.box_classes import box_classes
from touchline.media import is_image, read_image, resize
from touchline.system.ahead import ahead
from touchline.system.progress import track

log = logging.getLogger(__name__)

UNSPLIT = "all"
_SPLIT_WORDS = {"train": "train", "training": "train", "test": "test"} | dict.fromkeys(
    ("val", "valid", "validation"), "valid"
)


@dataclass(frozen=True)
class Split:
    """Part of a data set. `source` is the file or folder that its labels are read from."""

    source: Path
    read: Callable[[], list[LabelledPicture]]


def open_splits(data: Path, images: Path | None = None) -> dict[str, Split]:
    """A data set's splits by name: `train`, `valid`, `test`, or `all` where it has none.

    Args:
        data: A data set's folder, one split's folder, a `data.yaml` or a COCO file.
        images: Where a COCO file's names start from, if not from one of the usual places.
    """
    if not data.exists():
        raise DataError(f"{data}: no such file or folder")
    if data.is_file():
        return _coco([data], images) if data.suffix.lower() == ".json" else _yolo(data.parent, data)
    if soccerdb_boxes.is_soccerdb(data):
        return _soccerdb(data)
    config = yolo.find_config(data)
    if config and next(data.rglob("*.txt"), None):
        return _yolo(data, config)
    patterns = ("*.json", "annotations/*.json", "*/_annotations.coco.json")
    if files := [path for pattern in patterns for path in _visible(data, pattern)]:
        return _coco(files, images)
    if config:
        return _yolo(data, config)
    raise DataError(f"{data}: holds no COCO file, YOLO data.yaml or SoccerDB key lists")


def pictures_in(folder: Path) -> list[Path]:
    return [path for path in _visible(folder, "**/*") if is_image(path) and path.is_file()]


def _visible(folder: Path, pattern: str) -> list[Path]:
    """Archives from a Mac hold a hidden `._` twin of every file."""
    return sorted(
        path
        for path in folder.glob(pattern)
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def read_at_size(path: Path, size: Size) -> np.ndarray:
    """A labelled picture, at the size that its boxes are in."""
    pixels = read_image(path)
    height, width, _ = pixels.shape
    if abs(np.log(width * size[1] / (height * size[0]))) > 0.03:
        raise DataError(f"{path}: is {width}x{height} upright, but labelled as {size[0]}x{size[1]}")
    return resize(pixels, size)


def find_in(
    pictures: Sequence[LabelledPicture], find: Callable[[np.ndarray], Boxes]
) -> list[Boxes]:
    read = ahead(read_at_size(each.path, each.size) for each in pictures)
    return [find(pixels) for pixels in track(read, "Detecting", len(pictures))]


def _displayed_size(path: Path) -> Size:
    try:
        with Image.open(path) as image:
            turned = image.getexif().get(ExifTags.Base.Orientation, 1) > 4
            return (image.height, image.width) if turned else image.size
    except (OSError, Image.DecompressionBombError) as error:
        raise DataError(f"{path}: cannot be read as a picture") from error


def _split_named(*names: str) -> str:
    words = re.findall("[a-z]+", " ".join(names).lower())
    return next((_SPLIT_WORDS[word] for word in words if word in _SPLIT_WORDS), UNSPLIT)


def _coco(files: Sequence[Path], images: Path | None) -> dict[str, Split]:
    splits: dict[str, Split] = {}
    for path in files:
        name = _split_named(path.stem, path.resolve().parent.name)
        if name in splits:
            raise DataError(
                f"{splits[name].source} and {path.name} could each be the labels; "
                "name the one to read"
            )
        splits[name] = Split(path, partial(_read_coco, path, images))
    return splits


def _read_coco(path: Path, images: Path | None) -> list[LabelledPicture]:
    pictures = coco.read_coco(path)
    above, split = path.resolve().parent.parent, path.stem.removeprefix("instances_")
    usual = [images or path.parent, path.parent, path.parent / "images", path.parent / split]
    usual += [above / split, above / "images" / split, above / "images"]
    found = (root for root in usual for first in pictures[:1] if (root / first.path).is_file())
    root = next(found, usual[0])
    return [replace(picture, path=root / picture.path) for picture in pictures]


def _yolo(folder: Path, path: Path) -> dict[str, Split]:
    config = yolo.read_config(path)
    places = yolo.split_places(path, config) if path.parent == folder else {}
    if not places:
        below_root = folder.resolve().relative_to(path.parent.resolve())
        places = {_split_named(*below_root.parts): [folder]}
    return {
        name: Split(path, partial(_read_yolo, each, path, config)) for name, each in places.items()
    }


def _read_yolo(places: Iterable[Path], path: Path, config: yolo.Config) -> list[LabelledPicture]:
    classes = box_classes(config.numbered_names, path)
    kinds = frozenset(meaning.kind for meaning in classes.values())
    files = [file for place in places for file in _listed(place)]
    if not any(yolo.label_file(file).is_file() for file in files):
        raise DataError(f"{', '.join(map(str, places))}: no picture has a file of labels")
    pictures = []
    for file in files:
        size, labels = _displayed_size(file), yolo.label_file(file)
        # By YOLO's custom, a picture with no file of labels shows none of the classes.
        boxes = Boxes.of()
        if labels.is_file():
            boxes = yolo.read_boxes(labels, size, classes, max(config.numbered_names) + 1)
        pictures.append(LabelledPicture(file, size, boxes, kinds))
    return pictures


def _listed(place: Path) -> list[Path]:
    if place.is_dir():
        return pictures_in(place)
    if not place.exists():
        raise DataError(f"{place}: is named in the data set's YAML file, but is not there")
    return [place.parent / line for line in yolo.read_lines(place).values()]


def _soccerdb(folder: Path) -> dict[str, Split]:
    """Besides `train` and `valid`, the crawled and the video parts apart, as in the tables."""
    parts = soccerdb_boxes.picture_names(folder)
    for part, names in list(parts.items()):
        split = part.partition("-")[0]
        parts[split] = parts.get(split, []) + names
    return {part: Split(folder, partial(_read_soccerdb, folder, parts[part])) for part in parts}


def _read_soccerdb(folder: Path, names: Sequence[str]) -> list[LabelledPicture]:
    files = {name: path for path in pictures_in(folder) for name in (path.stem, path.name)}
    labels = {path.stem: path for path in _visible(folder, "**/*.txt")}
    pictures = []
    for name in names:
        if (file := files.get(name)) and file.stem in labels:
            size = _displayed_size(file)
            boxes = soccerdb_boxes.read_boxes(labels[file.stem], size)
            pictures.append(LabelledPicture(file, size, boxes, frozenset(Kind)))
    if missing := len(names) - len(pictures):
        log.warning("%s: %d of %d keys lack a picture or its labels", folder, missing, len(names))
    return pictures
