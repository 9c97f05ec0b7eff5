"""What detection data sets call the things that Touchline finds."""

import logging
import re
from collections.abc import Mapping
from typing import NamedTuple

from touchline.domain.boxes import NONE, Kind, Role
from touchline.domain.errors import DataError

log = logging.getLogger(__name__)


class BoxClass(NamedTuple):
    kind: Kind
    role: int = NONE


_NAMES = {
    BoxClass(Kind.PLAYER): "player person footballer footballplayer soccerplayer",
    BoxClass(Kind.PLAYER, Role.GOALKEEPER): "goalkeeper keeper goalie",
    BoxClass(Kind.PLAYER, Role.REFEREE): "referee ref mainreferee sidereferee linesman",
    BoxClass(Kind.BALL): "ball football soccerball sportsball",
    BoxClass(Kind.GOAL): "goal goalpost goalframe",
}
_CLASSES = {name: meaning for meaning, names in _NAMES.items() for name in names.split()}


def box_classes(names: Mapping[int, str], source: object) -> dict[int, BoxClass]:
    """The meaning of each class number. Classes of other things are left out."""
    plain = {number: re.sub("[^a-z]", "", name.lower()) for number, name in names.items()}
    classes = {
        number: meaning
        for number, name in plain.items()
        if (meaning := _CLASSES.get(name.removesuffix("s")))
    }
    if not classes:
        listed = ", ".join(names.values()) or "none"
        raise DataError(f"{source}: no class is a player, ball or goal (its classes: {listed})")
    if others := [name for number, name in names.items() if number not in classes]:
        log.info("%s: leaving out the classes %s", source, ", ".join(others))
    if all(meaning.role == NONE for meaning in classes.values()):
        return classes
    # Where other roles have classes of their own, a plain player is an outfield one.
    plain_player, outfield = BoxClass(Kind.PLAYER), BoxClass(Kind.PLAYER, Role.OUTFIELD)
    return {n: outfield if meaning == plain_player else meaning for n, meaning in classes.items()}
