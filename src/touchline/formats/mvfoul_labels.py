"""MVFoul's words for a foul's properties."""

from collections.abc import Mapping
from typing import Any

from touchline.domain.errors import DataError
from touchline.domain.foul import (
    Action,
    BodyPart,
    FoulProperties,
    Offence,
    Severity,
    Touch,
    UpperBodyPart,
)
from touchline.domain.incident import Incident

ACTION, OFFENCE, SEVERITY = "Action class", "Offence", "Severity"
SCORED = (ACTION, OFFENCE, SEVERITY)
UNCLASSIFIABLE = "Dont know"

_YES_NO = {"Yes": True, "No": False}

# Each key with its field and its values, in the files' order. A value's first spelling is the
# one that is written.
PROPERTIES: dict[str, tuple[str, Mapping[str, Any]]] = {
    OFFENCE: (
        "offence",
        {"Offence": Offence.OFFENCE, "No offence": Offence.NO_OFFENCE, "Between": Offence.BETWEEN},
    ),
    "Contact": ("contact", {"With contact": True, "Without contact": False}),
    "Bodypart": (
        "body_part",
        {"Upper body": BodyPart.UPPER_BODY, "Under body": BodyPart.UNDER_BODY},
    ),
    "Upper body part": (
        "upper_body_part",
        {
            "Use of arms": UpperBodyPart.ARMS,
            "Use of shoulder": UpperBodyPart.SHOULDER,
            "Use of shoulders": UpperBodyPart.SHOULDER,
        },
    ),
    ACTION: (
        "action",
        {action.replace("-", " ").capitalize(): action for action in Action}
        | {UNCLASSIFIABLE: None, "Don't know": None},
    ),
    SEVERITY: (
        "severity",
        {
            spelling: severity
            for grade, severity in enumerate(Severity, 1)
            for spelling in (f"{grade}.0", f"{grade}")
        },
    ),
    "Multiple fouls": ("multiple_fouls", _YES_NO),
    "Try to play": ("try_to_play", _YES_NO),
    "Touch ball": ("touch_ball", {touch.capitalize(): touch for touch in Touch}),
    "Handball": ("handball", {"Handball": True, "No handball": False}),
    "Handball offence": ("handball_offence", {"Offence": True, "No offence": False}),
}


def read_labels(record: Mapping[str, object], source: str) -> FoulProperties | None:
    """An action's properties, or None if it has none at all. `source` names it in errors."""
    texts = {key: _text(record.get(key)) for key in PROPERTIES}
    if not any(texts.values()):
        return None
    fields = {PROPERTIES[key][0]: _value(key, text, source) for key, text in texts.items() if text}
    return FoulProperties(**fields, unclassifiable=bool(texts[ACTION]) and not fields["action"])


def ignored_labels(record: Mapping[str, object]) -> list[str]:
    """Unknown values of the properties that no score needs. They are read as blank."""
    texts = ((key, _text(record.get(key))) for key in PROPERTIES if key not in SCORED)
    return [f"{key} is {text!r}" for key, text in texts if text and _value(key, text, "") is None]


def write_labels(properties: FoulProperties) -> dict[str, str]:
    """Every key with its usual spelling. What is unknown is an empty string."""
    record = {}
    for key, (field, values) in PROPERTIES.items():
        value = getattr(properties, field)
        spellings = (text for text, meaning in values.items() if meaning is value)
        record[key] = "" if value is None else next(spellings)
    if properties.unclassifiable and not properties.action:
        record[ACTION] = UNCLASSIFIABLE
    return record


def unusual_spellings(
    record: Mapping[str, object], properties: FoulProperties
) -> tuple[tuple[str, str], ...]:
    texts = ((key, record.get(key), usual) for key, usual in write_labels(properties).items())
    return tuple(
        (key, text) for key, text, usual in texts if isinstance(text, str) and text != usual
    )


def labels_as_spelt(incident: Incident) -> dict[str, str]:
    """An incident's labels, spelt as in its file unless they have changed since."""
    record = write_labels(incident.properties or FoulProperties())
    for key, text in incident.origin.spellings if incident.origin else ():
        if write_labels(read_labels({key: text}, key) or FoulProperties())[key] == record[key]:
            record[key] = text
    return record


def _text(value: object) -> str:
    return "" if value is None else " ".join(str(value).split())


def _value(key: str, text: str, source: str) -> Any:
    values = PROPERTIES[key][1]
    for spelling, value in values.items():
        if spelling.casefold() == text.casefold():
            return value
    if key in SCORED:
        raise DataError(f"{source}: {key} is {text!r}; expected one of: {', '.join(values)}")
    return None
