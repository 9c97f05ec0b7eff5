"""`evaluate spotting` and `evaluate broadcast`: scores on SoccerNet's labels."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from touchline.broadcast.director import TASK, Director
from touchline.broadcast.mistakes import CONDITIONS
from touchline.broadcast.scoring import BroadcastScore, score_shots
from touchline.broadcast.timeline import Edit
from touchline.domain.errors import TouchlineError, check_choice
from touchline.domain.event import Event
from touchline.formats.soccernet import SoccerNet
from touchline.formats.soccernet_results import read_results, write_results
from touchline.metrics.bootstrap import Estimate
from touchline.metrics.spotting import Spotting, SpottingScore
from touchline.models import open_model
from touchline.system.output import check_output, whole
from touchline.system.paths import StrPath
from touchline.system.progress import track


@dataclass(frozen=True)
class SpottingReport(SpottingScore):
    """The official evaluator's figures, from 0 to 100.

    Attributes:
        interval: The loose score's 95% interval, by drawing matches.
        visibility: Both scores over the events that the broadcast showed, and over the others.
    """

    matches: int
    interval: Estimate
    visibility: dict[str, float]


def evaluate_spotting(
    data: StrPath,
    *,
    model: StrPath | None = None,
    predictions: StrPath | None = None,
    split: str = "test",
    splits: StrPath | None = None,
    every_shot_labelled: bool = False,
    save: StrPath | None = None,
    overwrite: bool = False,
) -> SpottingReport:
    """SoccerNet-v2's average-mAP of a `broadcast` model, or of anyone's predictions.

    Args:
        model: Reads the annotators' shot lists, so only matches with every shot labelled count.
        predictions: A folder or zip of `league/season/match/results_spotting.json`.
        every_shot_labelled: Score predictions on those matches too, to compare with a model.
        save: Where to write the scored events, as a zip that the official evaluator takes.
    """
    if (model is None) == (predictions is None):
        raise TouchlineError("give either --model or --predictions")
    inputs = [Path(path) for path in (data, predictions, splits) if path]
    if save:
        check_output(Path(save), overwrite=overwrite, inputs=inputs)
    labels = SoccerNet(data, splits)
    matches = labels.matches(split, every_shot_labelled=every_shot_labelled or model is not None)
    if model is not None:
        results = _predict(Director(open_model(model, TASK)), labels, matches)
    elif predictions is not None:
        results = read_results(Path(predictions), matches)
    if save:
        with whole(Path(save), overwrite=overwrite, inputs=inputs) as draft:
            write_results(draft, results)
    return _report(labels, results)


def evaluate_broadcast(
    data: StrPath,
    *,
    model: StrPath = TASK,
    split: str = "test",
    splits: StrPath | None = None,
    mistakes: str = "none",
    seed: int = 0,
) -> BroadcastScore:
    """Score a model's events, replays, links and shown events on the annotators' shot lists.

    Args:
        mistakes: First spoil the shot lists at random, as a detector would; one of `CONDITIONS`.
    """
    check_choice("mistakes", mistakes, CONDITIONS)
    director, random = Director(open_model(model, TASK)), np.random.default_rng(seed)
    labels = SoccerNet(data, splits)
    matches = labels.matches(split, every_shot_labelled=True)
    halves = [half for match in matches for half in labels.halves(match) if half.shots]
    shots = [CONDITIONS[mistakes].spoil(Edit.of(half.shots), random).shots() for half in halves]
    return score_shots(director, shots, halves)


def _predict(
    director: Director, labels: SoccerNet, matches: list[str]
) -> dict[str, list[list[Event]]]:
    return {
        match: [director.read(half.shots)[0] for half in labels.halves(match)]
        for match in track(matches, "Reading the director")
    }


def _report(labels: SoccerNet, results: dict[str, list[list[Event]]]) -> SpottingReport:
    spotting = Spotting(
        [half for match in results for half in labels.events(match)],
        [half for halves in results.values() for half in halves],
    )
    return SpottingReport(
        **vars(spotting.score()),
        matches=len(results),
        interval=spotting.loose_interval([match for match in results for _ in results[match]]),
        visibility=spotting.by_visibility(lambda event: event.visible),
    )
