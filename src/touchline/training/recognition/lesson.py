"""What one of SoccerDB's networks is taught, and what its card says of that."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from touchline.events.data.labelled import Segment
from touchline.events.data.splits import EventData
from touchline.events.provenance import matches_of
from touchline.events.recognition.clips import ClipSettings
from touchline.events.recognition.recogniser import REPLAY
from touchline.metrics.recognition import mean_average_precision, score_labels
from touchline.models import Model, ModelCard
from touchline.objects.detector import Detector
from touchline.training.calibration import platt
from touchline.training.recognition.examples import Clips

_NAMES = {"slowfast": "SlowFast", "nonlocal": "Non-local I3D"}


@dataclass(frozen=True)
class Lesson:
    """A network's settings, and the segments that it learns from and is checked on.

    Attributes:
        labels: Those of the layer for events, background first; none if there is no such layer.
        valid: May be empty.
        base: The model that it starts from.
        detector: For MRTS.
    """

    settings: ClipSettings
    labels: list[str]
    data: EventData
    train: list[Segment]
    valid: list[Segment]
    base: Model | None = None
    detector: Detector | None = None

    @property
    def outputs(self) -> list[str]:
        return [*self.labels, REPLAY] if self.settings.method else self.labels

    def clips(self, folder: Path) -> tuple[Clips, Clips]:
        """For training and for validation."""
        learnt = Clips(self.train, self.labels, self.settings, folder / "train", mirrored=True)
        checked = Clips(self.valid, self.labels, self.settings, folder / "valid", mirrored=False)
        if self.detector:
            learnt.detect(self.detector)
            checked.detect(self.detector)
        return learnt, checked

    def card(self, start: list[str], truth: np.ndarray, logits: np.ndarray) -> ModelCard:
        """`truth` and `logits` are those of the validation segments; `start` credits weights."""
        columns = zip(self.outputs, logits.T, truth.T, strict=True)
        lines = {label: platt(values, right) for label, values, right in columns if right.any()}
        learnt = {"window": self._window(), "bounds": self._bounds(), "calibration": lines}
        seen = matches_of(self.base) if self.base else set()
        settings = self.settings.model_dump(mode="json") | learnt
        settings["matches"] = sorted({*self.data.footage_ids, *seen})
        settings["too_few"] = {
            label: count for label, count in self.data.too_few.items() if label not in self.labels
        }
        return ModelCard(
            task="replays" if self.settings.method else "events",
            description=self._description(),
            labels=self.outputs,
            settings=settings,
            training_data=list(dict.fromkeys([*self.data.credits, *start])),
            licence="That of its training data, and of the weights that it started from",
            scores=self._scores(truth, logits) if len(truth) else {},
        )

    def _description(self) -> str:
        own = self.settings
        network = _NAMES[own.architecture] + " on pictures and on box masks" * own.masks
        finds = f"replays ({own.method})" if own.method else "events"
        return f"Recognises {finds} in {own.frames} frames with {network} ({own.name})"

    def _scores(self, truth: np.ndarray, logits: np.ndarray) -> dict[str, float]:
        count = len(self.labels)
        mean = mean_average_precision(truth[:, :count], logits[:, :count])
        return ({"validation mAP": mean} if count else {}) | {
            f"validation AP, {label} ({score.examples} segments)": score.average_precision
            for label, score in score_labels(truth, logits, self.outputs).labels.items()
            if score.average_precision is not None
        }

    def _window(self) -> float:
        """The usual length of a segment that shows what is looked for."""
        replays = self.settings.method is not None
        shown = [
            each for each in self.train if each.is_replay == replays and (replays or each.events)
        ]
        return round(float(np.median([each.span.duration for each in shown])), 2)

    def _bounds(self) -> dict[str, list[float]]:
        events = [event for video in self.data.train for event in video.events]
        reach = {
            label: [(e.time - e.start, e.end - e.time) for e in events if e.label == label]
            for label in self.labels
        }
        return {
            label: np.median(some, 0).round(2).tolist() for label, some in reach.items() if some
        }
