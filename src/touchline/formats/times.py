"""Times as people write them: `754.2`, `754,2`, `12:34`, `0:12:34.2`, `12m34s`, `2 - 12:34`.

The readers raise ValueError with the cause, for the caller to add the file and the line.
"""

import math
import re
from collections.abc import Iterable

_SECONDS = r"([0-5]?\d(?:[.,]\d+)?)"
_CLOCK = re.compile(rf"(?:(\d{{1,3}}):(?=[0-5]?\d:))?(\d{{1,5}}):{_SECONDS}")
_UNITS = re.compile(rf"(?:(\d{{1,3}}) ?h ?)?(\d{{1,5}}) ?(?:min|m|') ?{_SECONDS} ?(?:s|\"|'')?")
_HALF = re.compile(r"([1-5]) ?[-\u2013\u2014] ?(\d+:.*)")
_PLAIN = re.compile(r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' \u2019])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_UNIT = re.compile(r"(?<=\d) ?(?:s|secs?|seconds?)$")


def split_half(text: str) -> tuple[int | None, str]:
    """The half and the clock of SoccerNet's `2 - 12:34`. Other times have no half."""
    found = _HALF.fullmatch(" ".join(text.split()))
    return (int(found[1]), found[2]) if found else (None, text)


def decimal_mark(numbers: Iterable[str]) -> str:
    """The mark that a file's numbers show to be its decimal one; "" if they show none, or both."""
    marks = set()
    for text in numbers:
        last = max(text.rfind("."), text.rfind(","))
        if last >= 0 and ":" not in text and not _EITHER.fullmatch(_UNIT.sub("", text)):
            marks.add(text[last])
    return marks.pop() if len(marks) == 1 else ""


def parse_time(text: str, mark: str = ".", longest: float = math.inf) -> float:
    """Seconds.

    Args:
        mark: The decimal mark, which decides what `1,234` is. "" where it is not known.
        longest: No time is later than this, which may decide it too.
    """
    plain = " ".join(text.lower().split()).replace("\u2212", "-")
    sign, plain = -1 if plain.startswith("-") else 1, re.sub("^[-+]", "", plain)
    if found := _CLOCK.fullmatch(plain) or _UNITS.fullmatch(plain):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in found.groups("0"))
        return sign * (3600 * hours + 60 * minutes + seconds)
    seconds = _number(_UNIT.sub("", plain), mark, longest)
    if not math.isfinite(seconds):
        raise ValueError(
            f"{text[:40]!r} is not a time in the video; write 754.2, 12:34, 0:12:34.2 or 2 - 12:34"
        )
    return sign * seconds


def parse_score(text: str) -> float:
    """A confidence from 0 to 1, or a percentage."""
    number = text.removesuffix("%").strip().lower()
    score = float(number.replace(",", ".")) if _PLAIN.fullmatch(number) else math.nan
    score /= 100 if text.endswith("%") else 1
    if not 0 <= score <= 1:
        raise ValueError(f"the score {text[:40]!r} is not a number from 0 to 1")
    return score


def _number(text: str, mark: str, longest: float) -> float:
    if _EITHER.fullmatch(text) and text[-4] != mark:
        thousands, decimal = float(text[:-4] + text[-3:]), float(text.replace(",", "."))
        if thousands > longest:
            return decimal
        if mark:
            return thousands
        raise ValueError(f"{text!r} may be {decimal:g} or {thousands:g} seconds; write it as m:ss")
    if _PLAIN.fullmatch(text):
        return float(text.replace(",", "."))
    if grouped := _GROUPED.fullmatch(text):
        return float(text.replace(grouped[1], "").replace(",", "."))
    return math.nan


def hours_clock(seconds: int) -> str:
    """`HH:MM:SS`."""
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
