"""Incidents as training examples: a target for each task, and the groups to validate by."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from touchline.domain.errors import DataError
from touchline.domain.foul import Action, FoulProperties, Offence, Sanction
from touchline.domain.incident import Incident
from touchline.domain.view import View
from touchline.fouls.settings import ACTION, OFFENCE, SANCTION
from touchline.media import is_image

log = logging.getLogger(__name__)

PROPERTIES = (
    "contact",
    "body-part",
    "upper-body-part",
    "try-to-play",
    "touch-ball",
    "handball",
    "handball-offence",
    "multiple-fouls",
)
TASKS = (OFFENCE, ACTION, SANCTION, *PROPERTIES)
FOLDS = 5

Classes = dict[str, list[str]]


@dataclass(frozen=True)
class Example:
    """`targets` has the share of each class, for the tasks that this incident is labelled for."""

    views: tuple[View, ...]
    targets: dict[str, dict[str, float]]
    group: str


def make_examples(incidents: Sequence[Incident], tasks: Sequence[str], soft: bool) -> list[Example]:
    """Leaves out the incidents that have a label for none of `tasks`.

    An incident's group is its match. Videos that are all of one match are a group each.
    """
    matches = [one.origin.match if one.origin else "" for one in incidents]
    grouped = len(set(matches)) > 1 or any(is_image(one.views[0].source) for one in incidents)
    examples = []
    for number, incident in enumerate(incidents):
        known = _targets(incident.properties, soft) if incident.properties else {}
        if targets := {task: known[task] for task in tasks if known.get(task)}:
            group = grouped and matches[number]
            examples.append(Example(incident.views, targets, group or str(number)))
    return examples


def _targets(foul: FoulProperties, soft: bool) -> dict[str, dict[str, float]]:
    if not soft:
        if foul.classes is None:
            return {}
        action, sanction = foul.classes
        certain = FoulProperties.from_classes(action, sanction)
        return _properties(foul) | _main_tasks(certain)
    return _properties(foul) | _main_tasks(foul)


def _main_tasks(foul: FoulProperties) -> dict[str, dict[str, float]]:
    share = foul.offence_share
    return {
        OFFENCE: {} if share is None else {Offence.NO_OFFENCE: 1 - share, Offence.OFFENCE: share},
        ACTION: {foul.action: 1.0} if foul.action else {},
        SANCTION: {str(label): part for label, part in foul.sanction_shares.items()},
    }


def _properties(foul: FoulProperties) -> dict[str, dict[str, float]]:
    values = {name: getattr(foul, name.replace("-", "_")) for name in PROPERTIES}
    words = {True: "yes", False: "no"}
    return {name: {words.get(v, v): 1.0} for name, v in values.items() if v is not None}


def find_classes(
    examples: Sequence[Example], tasks: Sequence[str], fewest_groups: int = 1
) -> Classes:
    """The classes that occur in enough groups, for each task that has at least two."""
    order = {str(label): place for place, label in enumerate([*Action, *Sanction])}
    classes = {}
    for task in tasks:
        seen = {
            (e.group, str(c)) for e in examples for c, p in e.targets.get(task, {}).items() if p
        }
        groups = Counter(label for _, label in seen)
        found = [label for label in groups if groups[label] >= fewest_groups]
        if len(found) > 1:
            classes[task] = sorted(found, key=lambda label: (order.get(label, len(order)), label))
        else:
            log.warning("Not learning %s: it needs more examples of at least two classes", task)
    if not classes:
        raise DataError(f"nothing to learn: the labels hold no two classes of {' or '.join(tasks)}")
    return classes


def target_rows(examples: Sequence[Example], task: str, labels: Sequence[str]) -> np.ndarray:
    """(examples, classes). The row of an example without a label among `labels` is zero."""
    rows = [[one.targets.get(task, {}).get(label, 0.0) for label in labels] for one in examples]
    return np.array(rows, np.float32).reshape(len(examples), len(labels))


def folds(examples: Sequence[Example], seed: int) -> Iterator[tuple[list[Example], list[Example]]]:
    """Each part of the examples in turn, after the rest. A group stays in one part."""
    sizes = Counter(one.group for one in examples)
    if len(sizes) < 2:
        raise DataError(
            "all the labelled incidents are of one group, so none can be kept unseen "
            "to calibrate on; add another, or a validation split"
        )
    shuffled = np.random.default_rng(seed).permutation(sorted(sizes)).tolist()
    parts: list[set[str]] = [set() for _ in range(min(FOLDS, len(sizes)))]
    for group in sorted(shuffled, key=lambda group: -sizes[group]):
        min(parts, key=lambda part: sum(sizes[member] for member in part)).add(group)
    for part in parts:
        held = [one for one in examples if one.group in part]
        yield [one for one in examples if one.group not in part], held
