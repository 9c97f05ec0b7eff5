"""SoccerDB's detection set: four lists of keys, and a text file of boxes for each picture.

Its authors give the fields but not the folders, the separator or the unit. So pictures and labels
are paired by name wherever they lie, and boxes may be in pixels or in shares of the picture.
"""

import csv
from pathlib import Path

from touchline.domain.boxes import Boxes, Kind
from touchline.domain.errors import DataError
from touchline.domain.size import Size
from touchline.formats import yolo
from touchline.formats.box_classes import BoxClass

FRAME_TABLE = "football_detection_video_images_info.csv"
KEY_LISTS = {
    "train-images": "crawled_train_keys.csv",
    "train-video": "video_train_keys.csv",
    "valid-images": "crawled_val_keys.csv",
    "valid-video": "video_val_keys.csv",
}
_CLASSES = {int(kind): BoxClass(kind) for kind in Kind}


def is_soccerdb(folder: Path) -> bool:
    return any((folder / name).is_file() for name in KEY_LISTS.values())


def picture_names(folder: Path) -> dict[str, list[str]]:
    """The pictures' names, less their suffixes, for each list that is there."""
    names = {}
    for part, file in KEY_LISTS.items():
        if (folder / file).is_file():
            keys = list(yolo.read_lines(folder / file).values())
            names[part] = _frames_of(keys, folder / FRAME_TABLE) if "video" in part else keys
    return names


def _frames_of(videos: list[str], table: Path) -> list[str]:
    """A frame's name is its video's and its number run together, so only the table can tell."""
    rows = csv.DictReader(yolo.read_lines(table).values())
    if not {"image_id", "video_id"} <= set(rows.fieldnames or ()):
        raise DataError(f"{table}: the first line must be image_id,video_id,frame_index")
    wanted = set(videos)
    return [row["image_id"] for row in rows if row["video_id"] in wanted]


def read_boxes(path: Path, size: Size) -> Boxes:
    rows = yolo.read_rows(path, len(Kind), commas=True)
    return yolo.boxes_of(rows, _CLASSES, (1, 1) if yolo.in_pixels(rows) else size)
