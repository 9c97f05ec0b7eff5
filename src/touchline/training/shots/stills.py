"""The stills that the shots model learns from: wide frames and close-ups. Test sets stay shut."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from touchline.domain.errors import DataError
from touchline.formats import yolo
from touchline.media import is_image, read_image, resize
from touchline.system.progress import track

WIDE_SIZE, CLOSE_SIZE = (640, 360), (320, 180)
HELD_OUT_ONE_IN = 8
PLAYER_CLASSES = 4


@dataclass(frozen=True)
class Stills:
    """Pictures as (3, height, width) bytes.

    Attributes:
        people: For each wide frame, its boxes' centre x, centre y, width and height as shares of
            the picture. Empty where they are not labelled.
    """

    wide: list[Tensor]
    people: list[np.ndarray]
    close: list[Tensor]


def read_stills(data: Path) -> tuple[Stills, Stills]:
    """Training and validation stills. No source clip or group is on both sides."""
    wide = _pictures(data / "players/train/images") + _pictures(data / "pitch/train/images")
    wide_valid = _pictures(data / "players/valid/images")
    held_clips = {_group(path) for path in wide_valid}
    close = _pictures(data / "tackles/train")
    held_out = {p for p in close if zlib.crc32(_group(p).encode()) % HELD_OUT_ONE_IN == 0}
    if not held_out or len(held_out) == len(close):
        raise DataError(f"{data / 'tackles/train'}: too few groups to hold some out")
    train = _load([p for p in wide if _group(p) not in held_clips], sorted(set(close) - held_out))
    return train, _load(wide_valid, sorted(held_out))


def _pictures(folder: Path) -> list[Path]:
    if not (paths := sorted(filter(is_image, folder.rglob("*")))):
        raise DataError(f"{folder}: no pictures; the data needs players, pitch and tackles folders")
    return paths


def _group(path: Path) -> str:
    return path.name.split("_")[0]


def _load(wide: list[Path], close: list[Path]) -> Stills:
    def pixels(paths: list[Path], size: tuple[int, int]) -> list[Tensor]:
        pictures = (resize(read_image(path), size) for path in track(paths, "Reading stills"))
        return [torch.from_numpy(picture).permute(2, 0, 1) for picture in pictures]

    return Stills(pixels(wide, WIDE_SIZE), list(map(_people, wide)), pixels(close, CLOSE_SIZE))


def _people(picture: Path) -> np.ndarray:
    if picture.parents[2].name != "players":
        return np.zeros((0, 4))
    boxes = yolo.read_rows(yolo.label_file(picture), PLAYER_CLASSES)[:, 1:]
    return boxes[boxes[:, 3] > 0.025]  # leaves the ball out
