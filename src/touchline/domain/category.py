"""A person's own kinds of event, each tagged with one key."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from touchline.domain.errors import TouchlineError
from touchline.domain.tag import one_line

LEAD_SECONDS, LAG_SECONDS = 8.0, 5.0


@dataclass(frozen=True)
class Category:
    """A tag lasts from `lead` seconds before the key is pressed to `lag` seconds after.

    Attributes:
        key: One character, or none.
        colour: As `#rrggbb`.
    """

    label: str
    key: str = ""
    lead: float = LEAD_SECONDS
    lag: float = LAG_SECONDS
    colour: str = "#94a3b8"


DEFAULT_CATEGORIES = (
    Category("goal", "1", 15.0, 8.0, "#4ade80"),
    Category("shot", "2", 10.0, 4.0, "#38bdf8"),
    Category("foul", "3", 6.0, 4.0, "#fb923c"),
    Category("yellow-card", "4", 12.0, 4.0, "#facc15"),
    Category("red-card", "5", 15.0, 6.0, "#f87171"),
    Category("penalty", "6", 6.0, 8.0, "#e879f9"),
    Category("corner", "7", 3.0, 10.0, "#2dd4bf"),
    Category("free-kick", "8", 3.0, 10.0, "#a78bfa"),
    Category("offside", "9", 8.0, 3.0, "#cbd5e1"),
)


def checked(categories: Iterable[Category]) -> list[Category]:
    """The categories as they are stored. No two may share a label or a key."""
    listed = list(map(_checked, categories))
    labels, keys = [one.label.casefold() for one in listed], [one.key for one in listed]
    for number, category in enumerate(listed):
        if labels[number] in labels[:number]:
            raise TouchlineError(f"there are two categories called {category.label}")
        if category.key and category.key in keys[:number]:
            first = listed[keys.index(category.key)].label
            raise TouchlineError(f"{first} and {category.label} share the key {category.key}")
    return listed


def _checked(category: Category) -> Category:
    label, key = one_line(category.label), one_line(category.key).lower()
    if not label:
        raise TouchlineError("a category needs a label")
    if len(key) > 1:
        raise TouchlineError(f"{label}: a key is one character, not {key!r}")
    if not (min(category.lead, category.lag) >= 0 and 0 < category.lead + category.lag < math.inf):
        raise TouchlineError(f"{label}: lead and lag are seconds from 0, and not both 0")
    if not re.fullmatch("#[0-9a-fA-F]{6}", category.colour):
        raise TouchlineError(f"{label}: a colour is written as #4ade80, not {category.colour!r}")
    return replace(category, label=label, key=key, colour=category.colour.lower())
