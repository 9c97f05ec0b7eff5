"""Marks predictions against labels, exactly as the MVFoul challenge does."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from touchline.domain.foul import Action, Offence, Sanction
from touchline.domain.incident import Incident
from touchline.formats.mvfoul_predictions import (
    ACTION_ANSWERS,
    SANCTION_ANSWERS,
    Prediction,
    accepted_pair,
)
from touchline.metrics.bootstrap import Estimate
from touchline.metrics.fouls import (
    NO_ANSWER,
    Marks,
    TaskScores,
    mean_balanced_accuracy,
    score_task,
)

TASKS = ("action", "sanction")
FEWEST_GROUPS = 20
_CALLS = {call: call for call in (Offence.NO_OFFENCE, Offence.OFFENCE)}


@dataclass(frozen=True)
class FoulScores:
    """Scores from 0 to 100. `tasks` lacks what the model has not learnt.

    Attributes:
        scored: The actions that the challenge's rules keep.
        unanswered: Those of them without a prediction, which count as wrong.
        leaderboard: The mean of the two tasks' balanced accuracies.
    """

    scored: int
    unanswered: int
    tasks: dict[str, TaskScores]
    leaderboard: Estimate | None


class _Row(NamedTuple):
    truth: Any
    accepted: object
    answer: object
    scores: Mapping[Any, float] | None


def is_scored(incident: Incident) -> bool:
    return bool(incident.properties and incident.properties.classes)


def score_fouls(
    incidents: Sequence[Incident],
    predictions: Mapping[str, Prediction],
    tasks: Sequence[str] = TASKS,
) -> FoulScores:
    """Score `tasks` on the incidents that the challenge keeps.

    The further task "offence" is scored wherever the label is a clear yes or no.
    """
    rows: dict[str, dict[Incident, _Row]] = {"action": {}, "sanction": {}, "offence": {}}
    for incident in incidents:
        for task, row in _rows(incident, predictions.get(incident.id)).items():
            rows[task][incident] = row
    answers: dict[str, Mapping[Any, object]] = {
        "action": ACTION_ANSWERS,
        "sanction": SANCTION_ANSWERS,
        "offence": _CALLS,
    }
    marks = {
        task: _mark(rows[task], answers[task]) for task in rows if task in tasks and rows[task]
    }
    both = [marks[task] for task in TASKS if task in marks]
    return FoulScores(
        scored=len(rows["action"]),
        unanswered=sum(is_scored(one) and one.id not in predictions for one in incidents),
        tasks={task: score_task(marked) for task, marked in marks.items()},
        leaderboard=mean_balanced_accuracy(both) if len(both) == len(TASKS) else None,
    )


def _rows(incident: Incident, prediction: Prediction | None) -> dict[str, _Row]:
    foul, rows = incident.properties, {}
    said = prediction or Prediction.from_scores(None, None)
    if foul and foul.classes:
        action, sanction = foul.classes
        accepted = accepted_pair(incident, action, sanction)
        rows["action"] = _Row(action, ACTION_ANSWERS[action], said.action, said.action_scores)
        rows["sanction"] = _Row(sanction, accepted, said.pair, said.sanction_scores)
    if foul and foul.offence in _CALLS:
        rows["offence"] = _Row(foul.offence, foul.offence, _call(said.offence_score), None)
    return rows


def _call(offence: float | None) -> Offence | None:
    if offence is None:
        return None
    return Offence.OFFENCE if offence >= 0.5 else Offence.NO_OFFENCE


def _groups(incidents: Collection[Incident]) -> list[str]:
    """By match, or by group of near-identical stills, unless there are too few of those."""
    matches = [(one.origin and one.origin.match) or one.id for one in incidents]
    return matches if len(set(matches)) >= FEWEST_GROUPS else [one.id for one in incidents]


def _mark(
    marked: Mapping[Incident, _Row], answers: Mapping[Action | Sanction | Offence, object]
) -> Marks:
    rows, classes, legal = marked.values(), list(answers), list(answers.values())

    def runner_up(row: _Row) -> int:
        scores = row.scores or {}
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        return classes.index(ranked[1]) if len(ranked) > 1 else NO_ANSWER

    return Marks(
        classes=[name.value for name in classes],
        truth=np.array([classes.index(row.truth) for row in rows]),
        predicted=np.array(
            [legal.index(row.answer) if row.answer in legal else NO_ANSWER for row in rows]
        ),
        right=np.array([row.answer == row.accepted for row in rows]),
        constant_right=np.array([[answer == row.accepted for answer in legal] for row in rows]),
        groups=_groups(marked),
        runner_up=np.array([*map(runner_up, rows)]) if any(row.scores for row in rows) else None,
    )
