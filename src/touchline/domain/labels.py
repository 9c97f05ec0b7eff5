"""Touchline's event labels, and what SoccerNet-v2 and SoccerDB call them."""

import re
from collections.abc import Collection
from typing import NamedTuple


class Label(NamedTuple):
    name: str
    soccernet: str | None
    soccerdb: str | None


# SoccerNet's 17 come first, in the order of its evaluator.
LABELS = (
    Label("penalty", "Penalty", "Penalty Kick"),
    Label("kick-off", "Kick-off", None),
    Label("goal", "Goal", "Goal"),
    Label("substitution", "Substitution", "Substitution"),
    Label("offside", "Offside", None),
    Label("shot-on-target", "Shots on target", "Shot"),
    Label("shot-off-target", "Shots off target", "Shot"),
    Label("clearance", "Clearance", None),
    Label("ball-out-of-play", "Ball out of play", None),
    Label("throw-in", "Throw-in", None),
    Label("foul", "Foul", "Foul"),
    Label("indirect-free-kick", "Indirect free-kick", "Free Kick"),
    Label("direct-free-kick", "Direct free-kick", "Free Kick"),
    Label("corner", "Corner", "Corner"),
    Label("yellow-card", "Yellow card", "Red/Yellow Card"),
    Label("red-card", "Red card", "Red/Yellow Card"),
    Label("second-yellow-card", "Yellow->red card", "Red/Yellow Card"),
    Label("save", None, "Saves"),
    Label("injury", None, "Injured"),
)

SOCCERNET_NAMES = {label.name: label.soccernet for label in LABELS if label.soccernet}
CARD = "card"
CARDS = ("yellow-card", "red-card", "second-yellow-card")
# SoccerDB tells no kinds of card, shot or free kick apart, so its classes get labels of their own.
_COARSE = {CARD: "Red/Yellow Card", "shot": "Shot", "free-kick": "Free Kick"}
SOCCERDB_NAMES = {label.name: label.soccerdb for label in LABELS if label.soccerdb} | _COARSE


def _folded(name: str) -> str:
    return re.sub(r"(?<=\w)[-_\s]+(?=\w)", "", name.strip().casefold())


_OWN = {
    _folded(spelling): name
    for name, theirs in (*SOCCERNET_NAMES.items(), *SOCCERDB_NAMES.items())
    for spelling in (name, theirs)
}


def own_label(name: str) -> str:
    """Touchline's label for any spelling of it or of a data set's. Other names stay as they are."""
    return _OWN.get(_folded(name), name.strip())


def same_label(one: str, other: str) -> bool:
    """Whether they differ only in spelling, as `High press` and `high-press` do."""
    return _folded(own_label(one)) == _folded(own_label(other))


def is_among(label: str, wanted: Collection[str]) -> bool:
    """Whether a person asked for `label`, in any spelling. `card` asks for every kind of card."""
    own, asked = own_label(label).casefold(), {own_label(name).casefold() for name in wanted}
    return own in asked or (own in CARDS and CARD in asked)
