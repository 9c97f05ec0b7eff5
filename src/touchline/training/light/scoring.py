"""Scores and calibrates the network on what it has not learnt from."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import nn

from touchline.domain.event import Event
from touchline.events.data.labelled import LabelledVideo
from touchline.events.light.reading import UNCALIBRATED, Candidates, Shape, find_candidates
from touchline.events.light.watchers import RATE
from touchline.metrics.localisation import DetectionScores, match_detections, score_detections
from touchline.training.calibration import fit_by_label
from touchline.training.device import device_of
from touchline.training.light.examples import Stored

RIGHT_OVERLAP = 0.3  # a score is the probability of an event that overlaps this much
SHARED_STIFFNESS, LABEL_STIFFNESS = 1.0, 3.0


class HeldOut:
    """The candidates in reviewed stretches, each from a member that did not learn from there."""

    def __init__(
        self, network: nn.Module, stored: Sequence[Stored], shapes: Mapping[str, Shape]
    ) -> None:
        self._shapes = shapes
        self._truth = [
            [e for e in one.video.events if e.label in shapes and _is_known(one.video, e)]
            for one in stored
        ]
        self._found = [dict(self._candidates(network, one)) for one in stored]

    def _candidates(self, network: nn.Module, stored: Stored) -> Iterator[tuple[str, Candidates]]:
        rows = stored.split(torch.from_numpy(stored.rows()).float())
        with torch.no_grad():
            members = network(rows["windows"][None].to(device_of(network)))[:, 0].cpu()
        folds = rows["folds"].long()
        # Where there is no fold, its -1 picks the mean.
        logits = torch.cat([members, members.mean(0, True)])[folds, torch.arange(len(folds))]
        for curves, (label, shape) in zip(logits.numpy().T, self._shapes.items(), strict=True):
            found = find_candidates(curves[0], curves[1], shape, stored.steps / RATE)
            events = found.events(label, UNCALIBRATED)
            kept = np.array([_can_be_judged(stored.video, event) for event in events], bool)
            yield label, Candidates(*(column[kept] for column in found))

    def events(self, shapes: Mapping[str, Shape]) -> list[list[Event]]:
        return [
            [e for label in shapes for e in found[label].events(label, shapes[label].calibration)]
            for found in self._found
        ]

    def scores(self, shapes: Mapping[str, Shape]) -> DetectionScores:
        return score_detections(self._truth, self.events(shapes), list(shapes))

    def calibrated(self) -> dict[str, Shape]:
        evidence, hits = {}, {}
        for label, shape in self._shapes.items():
            evidence[label] = np.concatenate([found[label].evidence for found in self._found])
            (hits[label],) = match_detections(
                self._truth, self.events({label: shape}), [RIGHT_OVERLAP]
            )
        fitted = fit_by_label(evidence, hits, UNCALIBRATED, (SHARED_STIFFNESS, LABEL_STIFFNESS))
        return {
            label: shape.model_copy(update={"calibration": _rising(fitted[label])})
            for label, shape in self._shapes.items()
        }


def _rising(weights: np.ndarray) -> tuple[float, ...]:
    """By chance a few examples may say that more evidence is worse."""
    return tuple(np.maximum(weights, [0.05, 0, -np.inf]).round(4).tolist())


def _is_known(video: LabelledVideo, event: Event) -> bool:
    return any(span.holds(event.time) for span in video.known)


def _can_be_judged(video: LabelledVideo, event: Event) -> bool:
    """What meets an open proposal is neither right nor wrong."""
    doubts = (other for other in video.doubtful if other.label == event.label)
    return _is_known(video, event) and not any(doubt.holds(event.time) for doubt in doubts)
