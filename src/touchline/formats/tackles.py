"""Stills of tackles in `foul` and `clean` folders, and the tables that say more about them."""

import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter

from touchline.domain.errors import DataError
from touchline.domain.foul import Action, FoulProperties, Offence
from touchline.domain.incident import Incident, Origin
from touchline.domain.view import View
from touchline.formats.table import decode, find_table
from touchline.system.records import check_shape

_CLASSES = {"foul": Offence.OFFENCE, "clean": Offence.NO_OFFENCE}
_SPLITS = ("train", "valid", "test")
_GROUP = re.compile(r"g\d+(?=_)")

Row = TypeVar("Row", bound=BaseModel)


class _TypeRow(BaseModel):
    group: str = Field(min_length=1)
    type: Annotated[Action, BeforeValidator(lambda text: "-".join(text.lower().split()))]


class _BallRow(BaseModel):
    still: str
    x: float = Field(ge=0, le=1)
    y: float = Field(ge=0, le=1)


def still_splits(folder: Path) -> dict[str, Path]:
    """The folders of stills, by split. One that is not named after a split is `train`."""
    own = folder.resolve().name.lower()
    places = {own if own in _SPLITS else "train": folder} | _folders(folder)
    return {
        name: places[name]
        for name in _SPLITS
        if name in places and _CLASSES.keys() & _folders(places[name]).keys()
    }


def read_stills(split: Path, types: dict[str, Action]) -> list[Incident]:
    """One incident for each file. Those whose names start alike, as `g012_`, are one group."""
    incidents = []
    for name, folder in _folders(split).items():
        for path in sorted(folder.glob("[!.]*")) if name in _CLASSES else ():
            group = match[0] if (match := _GROUP.match(path.name)) else f"{name}/{path.stem}"
            properties = FoulProperties(_CLASSES[name], types.get(group))
            view = View(path, 0.0, confirmed=True)
            incidents.append(Incident(still_id(path), (view,), properties, origin=Origin(group)))
    return incidents


def still_id(path: Path | str) -> str:
    return "/".join(PureWindowsPath(path).parts[-2:])


def read_types(path: Path) -> dict[str, Action]:
    """The type of tackle that each group shows, from the columns `group` and `type`."""
    return {row.group: row.type for row in _rows(path, _TypeRow)}


def read_balls(path: Path) -> dict[str, tuple[float, float]]:
    """By `still_id`, the ball's centre as shares of the width and height: `still`, `x`, `y`."""
    return {still_id(row.still): (row.x, row.y) for row in _rows(path, _BallRow)}


def _folders(folder: Path) -> dict[str, Path]:
    children = sorted(folder.iterdir()) if folder.is_dir() else []
    return {child.name.lower(): child for child in children if child.is_dir()}


def _rows(path: Path, shape: type[Row]) -> Iterator[Row]:
    wanted, text = shape.model_fields.keys(), decode(path.read_bytes(), path)
    table = find_table(text, path, lambda cells: wanted <= set(map(str.lower, cells)))
    if table is None:
        raise DataError(f"{path}: its first line must be {','.join(wanted)}")
    (_, header), *lines = table.rows()
    for number, cells in lines:
        if any(cells[len(header) :]):
            raise DataError(f"{path}: line {number} has more cells than the first line")
        row = dict(zip(map(str.lower, header), cells, strict=False))
        yield check_shape(row, TypeAdapter(shape), f"{path}: line {number}")
