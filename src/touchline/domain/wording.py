"""The domain's values and fields as people read them."""

from collections.abc import Iterable

from touchline.domain.labels import SOCCERDB_NAMES, SOCCERNET_NAMES
from touchline.domain.laws_terms import Outcome, Review

# A field that is not named here goes by its own name.
_TITLES = {
    "action": "Type",
    "upper_body_part": "Upper body",
    "try_to_play": "Tries for ball",
    "touch_ball": "Plays the ball",
    "handball": "Hand or arm",
    "multiple_fouls": "Several fouls",
    "unclassifiable": "Fits no type",
    "in_play": "Ball in play",
    "own_area": "In own area",
    "scored": "Then scored",
    "challenging": "For the ball",
    "struck_head": "Blow to head",
    "cautioned": "Has a yellow",
    "edition": "Laws of",
}
_REVIEWS = {
    Review.YES: "VAR could review it",
    Review.NO: "VAR could not review it",
    Review.IF_RED: "VAR might review it",
}


def words(value: object) -> str:
    """`yellow-card` becomes `Yellow card`, and True `Yes`."""
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return str(value).replace("-", " ").replace("_", " ").capitalize()


def label_words(label: str) -> str:
    """A person's own label stays as it was typed."""
    return words(label) if label in SOCCERNET_NAMES or label in SOCCERDB_NAMES else label


def review_words(outcome: Outcome) -> str:
    return f"{_REVIEWS[outcome.review]}: {outcome.review_reason}"


def field_title(name: str) -> str:
    """Of a foul's property, a fact or a part of the call."""
    return _TITLES.get(name) or words(name)


def either(choices: Iterable[str]) -> str:
    *others, last = (choice.replace("-", " ") for choice in choices)
    return f"{', '.join(others)} or {last}" if others else last


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].removesuffix('.')}."
