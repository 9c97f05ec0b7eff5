"""The MVFoul challenge's prediction file, and the answers that its evaluator accepts."""

import json
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter

from touchline.domain.foul import Action, FoulProperties, Sanction
from touchline.domain.incident import Incident
from touchline.formats.mvfoul_labels import (
    ACTION,
    OFFENCE,
    SEVERITY,
    labels_as_spelt,
    write_labels,
)
from touchline.system.records import parse_json

Pair = tuple[object, object]

ACTION_ANSWERS = {action: write_labels(FoulProperties(action=action))[ACTION] for action in Action}


def _pair(sanction: Sanction) -> Pair:
    labels = write_labels(FoulProperties.from_classes(None, sanction))
    return labels[OFFENCE], labels[SEVERITY]


SANCTION_ANSWERS = {sanction: _pair(sanction) for sanction in Sanction}


class Prediction(BaseModel):
    """One action's answers as they are written: the evaluator compares them letter by letter.

    The scores are an addition, which the evaluator ignores. They allow top-2 accuracy.
    """

    action: object = Field(alias="Action class")
    offence: object = Field(alias="Offence")
    severity: object = Field(alias="Severity")
    action_scores: dict[Action, float] | None = Field(None, alias="Action scores")
    sanction_scores: dict[Sanction, float] | None = Field(None, alias="Sanction scores")
    offence_score: float | None = Field(None, alias="Offence score")

    @classmethod
    def from_scores(
        cls,
        action: Mapping[str, float] | None,
        sanction: Mapping[str, float] | None,
        offence: float | None = None,
    ) -> "Prediction":
        """Answer with the likeliest classes. A task without scores is left blank."""
        pair = SANCTION_ANSWERS[Sanction(_likeliest(sanction))] if sanction else ("", "")
        return cls.model_validate(
            {
                ACTION: ACTION_ANSWERS[Action(_likeliest(action))] if action else "",
                OFFENCE: pair[0],
                SEVERITY: pair[1],
                "Action scores": action,
                "Sanction scores": sanction,
                "Offence score": offence,
            }
        )

    @property
    def pair(self) -> Pair:
        return self.offence, self.severity

    @property
    def misspelt(self) -> str | None:
        """An answer that is neither one of the challenge's nor blank, if there is one."""
        if self.action not in (*ACTION_ANSWERS.values(), ""):
            return repr(self.action)
        return None if self.pair in (*SANCTION_ANSWERS.values(), ("", "")) else repr(self.pair)


def _likeliest(scores: Mapping[str, float]) -> str:
    return max(scores, key=scores.__getitem__)


class _Predictions(BaseModel):
    split: object = Field(None, alias="Set")
    actions: dict[str, Prediction] = Field(alias="Actions")


def read_predictions(path: Path) -> tuple[str, dict[str, Prediction]]:
    """The split that the file says it is for, and the predictions by id."""
    file = parse_json(path.read_bytes(), TypeAdapter(_Predictions), path)
    return str(file.split or ""), file.actions


def predictions_text(predictions: Mapping[str, Prediction], split: str) -> str:
    actions = {
        name: prediction.model_dump(mode="json", by_alias=True, exclude_none=True)
        for name, prediction in predictions.items()
    }
    return json.dumps({"Set": split, "Actions": actions}, indent=1) + "\n"


def accepted_pair(incident: Incident, action: Action, sanction: Sanction) -> Pair:
    """The offence and severity for which the challenge gives an action of these classes its point.

    It wants the label's own text for the offence, even "Between", a blank or its second spelling
    of "No offence", and no card for every dive, even one that it counts under yellow or red.
    """
    spelt = labels_as_spelt(incident)[OFFENCE]
    usual = write_labels(incident.properties or FoulProperties())[OFFENCE]
    if action is Action.DIVE and sanction is not Sanction.NO_OFFENCE:
        sanction = Sanction.NO_CARD
    return spelt if spelt == "No Offence" else usual, SANCTION_ANSWERS[sanction][1]
