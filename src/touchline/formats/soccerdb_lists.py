"""The lists beside SoccerDB's `seg_info.csv`: its split, and its videos' names in SoccerNet."""

import re
from pathlib import Path
from typing import NamedTuple

from touchline.domain.errors import DataError
from touchline.formats.soccerdb_segments import MOST_MEGABYTES
from touchline.formats.table import Table, find_table, read_text, unprotected

SEGMENTS_FILE = "seg_info.csv"
KEY_FILES = {"train": "train_seg_key.csv", "valid": "val_seg_key.csv"}
MAP_FILE = "SoccerDB2SoccerNet.csv"
MAP_COLUMNS = ("SoccerDB Name", "SoccerNet Name")
CREDIT = "SoccerDB (Jiang et al., 2020), by its annotators"
_HALF = re.compile(r"(?:.*/)?([^/]+/[^/]+/[^/]+)/([12])(?:_\d+p)?\.\w+")


class SoccerNetHalf(NamedTuple):
    match: str
    number: int


def read_keys(path: Path) -> dict[str, int]:
    """Each segment's id, with its line. A spreadsheet may have added a header or columns."""
    text = read_text(path, MOST_MEGABYTES)
    keys = {}
    for line, cells in Table(re.sub("[;\t|]", ",", text), path, ",", 1).rows():
        keys[unprotected(min(filter(None, cells), key=str.isdigit))] = line
    keys = {key: line for key, line in keys.items() if _folded([key]) != ["segid"]}
    if not keys:
        raise DataError(f"{path}: lists no segment")
    return keys


def read_video_map(path: Path) -> dict[str, SoccerNetHalf]:
    """The half that each video is in SoccerNet. SoccerDB's own videos are left out."""
    table = find_table(read_text(path, MOST_MEGABYTES), path, _is_header)
    if table is None:
        raise DataError(f"{path}: has no line with the columns {','.join(MAP_COLUMNS)}")
    (_, header), *rows = table.rows()
    names, halves = _folded(header), {}
    for line, cells in rows:
        row = dict(zip(names, cells, strict=False))
        video, theirs = (row.get(name, "") for name in _folded(MAP_COLUMNS))
        if not theirs or _is_header(cells):
            continue
        if not (half := _HALF.fullmatch(theirs.replace("\\", "/"))):
            raise DataError(f"{path}: line {line}: {theirs!r} is not league/season/match/1.mkv")
        halves[video] = SoccerNetHalf(half[1], int(half[2]))
    return halves


def _folded(cells: list[str] | tuple[str, ...]) -> list[str]:
    return [re.sub(r"[\s_]+", "", cell.lower()) for cell in cells]


def _is_header(cells: list[str]) -> bool:
    return set(_folded(MAP_COLUMNS)) <= set(_folded(cells))
