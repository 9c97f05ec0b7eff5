"""Scores a foul model or a prediction file, and writes the challenge's submission."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from touchline.domain.errors import DataError, ModelError, TouchlineError, check_choice
from touchline.domain.incident import Incident
from touchline.formats.mvfoul import split_name
from touchline.formats.mvfoul_predictions import predictions_text, read_predictions
from touchline.fouls.marking import TASKS, FoulScores, score_fouls
from touchline.jobs.fouls.data import find_sources, read_source, warn_of_problems
from touchline.jobs.fouls.studies import STUDIES, Examiner
from touchline.metrics.confusion_plot import plot_confusion
from touchline.system.output import check_output, whole, write_text
from touchline.system.paths import StrPath

log = logging.getLogger(__name__)

_DEFAULT_SPLITS = ("test", "valid", "challenge", "train")
_CHALLENGE_NAMES = {"action": "action", "sanction": "offence_severity"}


@dataclass(frozen=True)
class FoulEvaluation:
    """`scores` is None for a split without labels. `studies` has each study's settings' scores."""

    split: str
    actions: int
    scores: FoulScores | None
    studies: dict[str, dict[str, FoulScores]]

    def as_json(self) -> dict[str, Any]:
        """Everything, after the five keys of the challenge's evaluator."""
        tasks = self.scores.tasks if self.scores else {}
        official = {
            f"{measure}_{name}": getattr(tasks[task], measure).value if task in tasks else None
            for measure in ("accuracy", "balanced_accuracy")
            for task, name in _CHALLENGE_NAMES.items()
        }
        leaderboard = self.scores.leaderboard if self.scores else None
        return {**official, "leaderboard_value": leaderboard and leaderboard.value, **asdict(self)}


def evaluate_fouls(
    data: StrPath,
    *,
    model: StrPath | None = None,
    predictions: StrPath | None = None,
    split: str | None = None,
    studies: Sequence[str] = (),
    out: StrPath | None = None,
    plot: StrPath | None = None,
    password: str | None = None,
    overwrite: bool = False,
) -> FoulEvaluation:
    """Score a model, or a file of predictions, on a split of MVFoul, a project, or stills.

    Args:
        split: By default the one that the prediction file names, or else the first there is of
            test, valid, challenge and train.
        studies: With a model: "views" (the paper's Table 6) and "context" (its Table 7).
        out: Where to write the model's predictions, in the challenge's format.
        plot: Where to write the confusion matrices, as a PNG file.
    """
    if (model is None) == (predictions is None):
        raise TouchlineError("give either --model or --predictions")
    if predictions and (out or studies):
        raise TouchlineError("--out and --study need --model")
    _check_outputs(out, plot, overwrite)
    if model is not None:
        result = _evaluate_model(Path(data), model, split, studies, out, password, overwrite)
    else:
        result = _evaluate_file(Path(data), Path(predictions or ""), split, password)
    if plot and result.scores:
        with whole(Path(plot), overwrite=overwrite) as draft:
            plot_confusion(result.scores.tasks).save(draft)
    elif plot:
        log.warning("%s was not written: the %s split has no labels", plot, result.split)
    return result


def _check_outputs(out: StrPath | None, plot: StrPath | None, overwrite: bool) -> None:
    if plot and Path(plot).suffix.lower() != ".png":
        raise TouchlineError(f"{plot}: the plot is a PNG file; end its name with .png")
    if out and Path(out).name.lower() == "annotations.json":
        raise TouchlineError(f"{out}: that is the name of a split's labels; choose another")
    for path in filter(None, (out, plot)):
        check_output(Path(path), overwrite=overwrite)


def _evaluate_file(
    data: Path, path: Path, split: str | None, password: str | None
) -> FoulEvaluation:
    stated, predictions = read_predictions(path)
    sources = find_sources(data, password)
    made_for = split_name(stated)
    name = _choose_split(data, sources, split or (made_for if len(sources) > 1 else None))
    if made_for not in (None, name):
        log.warning("%s says that it is for the %s split; scoring it on %s", path, made_for, name)
    if odd := [
        f"{one.misspelt} for action {id}" for id, one in predictions.items() if one.misspelt
    ]:
        log.warning(
            "%s: %s is no answer that the challenge knows (%d such); it compares letter by letter",
            path,
            odd[0],
            len(odd),
        )
    incidents = read_source(sources[name], password).incidents
    scores = _check_scored(score_fouls(incidents, predictions), data, name)
    if scores.unanswered == scores.scored:
        raise DataError(f"{path}: predicts none of the actions of the {name} split")
    return FoulEvaluation(name, len(incidents), scores, {})


def _evaluate_model(
    data: Path,
    model: StrPath,
    split: str | None,
    studies: Sequence[str],
    out: StrPath | None,
    password: str | None,
    overwrite: bool,
) -> FoulEvaluation:
    for study in studies:
        check_choice("study", study, STUDIES)
    examiner = Examiner(model)
    if not examiner.tasks:
        raise ModelError(
            f"{model}: has learnt none of offence, action and sanction, which are scored"
        )
    name, incidents = _read_split(data, split, password)
    labelled = any(incident.properties for incident in incidents)
    if not labelled and (studies or not out):
        raise DataError(f"{data}: the {name} split has no labels to score; pass only --out")
    predictions = examiner.predict(incidents)
    if out:
        for task in sorted(set(TASKS) - set(examiner.tasks)):
            log.warning("This model has not learnt the %s, so %s leaves it blank", task, out)
        write_text(Path(out), predictions_text(predictions, name), overwrite=overwrite)
    if not labelled:
        return FoulEvaluation(name, len(incidents), None, {})
    scores = _check_scored(score_fouls(incidents, predictions, examiner.tasks), data, name)
    results = {study: examiner.study(study, incidents) for study in studies}
    return FoulEvaluation(name, len(incidents), scores, results)


def _read_split(data: Path, split: str | None, password: str | None) -> tuple[str, list[Incident]]:
    sources = find_sources(data, password)
    name = _choose_split(data, sources, split)
    read = read_source(sources[name], password)
    warn_of_problems(sources[name], read.problems)
    return name, read.incidents


def _choose_split(data: Path, sources: dict[str, Path], wanted: str | None) -> str:
    if wanted is None:
        return next(name for name in _DEFAULT_SPLITS if name in sources)
    name = split_name(wanted)
    if name not in sources:
        raise DataError(f"{data}: has no {wanted} split, only {', '.join(sources)}")
    return name


def _check_scored(scores: FoulScores, data: Path, split: str) -> FoulScores:
    if not scores.tasks:
        raise DataError(f"{data}: no action of the {split} split has labels that can be scored")
    return scores
