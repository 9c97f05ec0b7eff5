"""Delimited text as spreadsheets save it: any separator, a title above, empty rows between."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from touchline.domain.errors import DataError

SEPARATORS = ",;\t|"
LINES_SEARCHED = 100
MOST_COLUMNS, MOST_LINES, LONGEST_LINE = 500, 2_000_000, 100_000
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|$)")
_FORMULA_STARTS = ("=", "+", "-", "@")


def read_bytes(path: Path, megabytes: int) -> bytes:
    with path.open("rb") as file:
        data = file.read(megabytes * 1_000_000 + 1)
    if len(data) > megabytes * 1_000_000:
        raise DataError(f"{path}: is over {megabytes} MB, which is too large for a list of events")
    return data


def read_text(path: Path, megabytes: int) -> str:
    return decode(read_bytes(path, megabytes), path)


def decode(data: bytes, source: object) -> str:
    """UTF-8 or UTF-16, with or without a byte-order mark."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        advice = "save it as UTF-8, or from a spreadsheet as CSV UTF-8"
        raise DataError(f"{source}: line {line}: not UTF-8 text; {advice}") from error


@dataclass(frozen=True)
class Table:
    """The part of `text` that starts at `first_line`, which counts from 1."""

    text: str
    source: object
    separator: str
    first_line: int

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not empty, with the line that it starts on. Cells are trimmed."""
        if max(self.text.count("\n"), self.text.count("\r")) > MOST_LINES:
            raise DataError(f"{self.source}: has over {MOST_LINES:,} lines")
        lines = islice(_lines(self.text, self.source), self.first_line - 1, None)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        line = self.first_line
        try:
            for row in reader:
                if any(cells := [cell.strip() for cell in row]):
                    if any(cells[MOST_COLUMNS:]):
                        raise DataError(f"{self.source}: line {line}: over {MOST_COLUMNS} columns")
                    yield line, cells[:MOST_COLUMNS]
                line = self.first_line + reader.line_num
        except csv.Error as error:
            raise DataError(
                f"{self.source}: line {line}: a quotation mark is not closed where its cell ends, "
                f"or the cell is too long ({error})"
            ) from error


def find_table(text: str, source: object, starts: Callable[[list[str]], bool]) -> Table | None:
    """The table from the first line whose cells, by some separator, satisfy `starts`."""
    for number, line in enumerate(islice(_lines(text, source), LINES_SEARCHED), 1):
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            if starts([cell.strip() for cell in cells]):
                return Table(text, source, separator, number)
    return None


def _lines(text: str, source: object) -> Iterator[str]:
    for number, line in enumerate(_LINE.finditer(text), 1):
        if line.end() - line.start() > LONGEST_LINE:
            raise DataError(f"{source}: line {number}: is over {LONGEST_LINE:,} characters long")
        yield line[0]


def protected(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return "'" + cell if _is_formula(cell) else cell


def unprotected(cell: str) -> str:
    return cell[1:].strip() if cell.startswith("'") and _is_formula(cell) else cell


def _is_formula(cell: str) -> bool:
    """Apostrophes are looked past, so that one of the user's own survives a round trip."""
    return cell.lstrip().lstrip("'").lstrip().startswith(_FORMULA_STARTS)


def csv_text(rows: Iterable[Iterable[object]], line_end: str = "\r\n") -> str:
    """Cells that hold a user's text should be `protected`."""
    csv.writer(text := io.StringIO(), lineterminator=line_end).writerows(rows)
    return text.getvalue()
