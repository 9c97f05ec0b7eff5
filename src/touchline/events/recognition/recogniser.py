"""Runs a trained SlowFast, Non-local I3D or MRTS on stretches of video."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, get_args

import numpy as np

from touchline.domain.errors import ModelError
from touchline.domain.span import Span
from touchline.events.data.labelled import Segment
from touchline.events.data.stored_boxes import stored_boxes
from touchline.events.provenance import own_detector
from touchline.events.recognition.clips import (
    Architecture,
    ClipSettings,
    draw_masks,
    read_masks,
    read_pictures,
)
from touchline.media import Footage
from touchline.models import NETWORK_FILE, Model, Network, open_model
from touchline.models.probabilities import sigmoid
from touchline.objects.detector import Detector
from touchline.system.paths import StrPath

REPLAY = "replay"
BYTES_AT_ONCE = 64 << 20


class Recognised(NamedTuple):
    """A row for each clip.

    Attributes:
        features: What the last layer is given.
        scores: The probability of each of the recogniser's `labels`.
        highlight: The probability of a replay, from a model that finds them.
    """

    features: np.ndarray
    scores: np.ndarray
    highlight: np.ndarray | None


def is_recogniser(model: Model) -> bool:
    return model.card.settings.get("architecture") in get_args(Architecture)


def open_recogniser_model(model: StrPath | Model) -> Model:
    opened = model if isinstance(model, Model) else open_model(model)
    if not is_recogniser(opened):
        raise ModelError(
            f"{opened.folder}: not a SlowFast, Non-local I3D or MRTS model; make one with "
            "train events --preset sf-32"
        )
    return opened


def class_labels(model: Model) -> list[str]:
    """Background and the events. A model that finds replays has one more output, the last."""
    return model.card.labels[: -1 if model.settings(ClipSettings).method else None]


def stored_masks(segment: Segment, settings: ClipSettings) -> np.ndarray | None:
    """The masks of the boxes that a data set has for `segment`, if it has any."""
    stored = stored_boxes(segment, settings.times(segment.span), settings.size)
    return np.stack([draw_masks(boxes, settings.side) for boxes in stored]) if stored else None


class Recogniser:
    """A model of `train replays`, or of one of the paper's presets of `train events`.

    Args:
        open_detector: Takes a folder, or nothing for the usual detector. To run a detector that
            needs torch, pass `touchline.load_detector`.
    """

    def __init__(
        self, model: StrPath | Model, open_detector: Callable[..., Detector] = Detector
    ) -> None:
        self.model = model = open_recogniser_model(model)
        self._open_detector = open_detector
        self.settings, self.labels = model.settings(ClipSettings), class_labels(model)
        self.frames, self.finds_replays = self.settings.frames, self.settings.method is not None
        self._network = Network(model.file(NETWORK_FILE))
        lines = [self.settings.calibration.get(label, (1, 0)) for label in model.card.labels]
        self._slopes, self._offsets = np.array(lines, np.float32).reshape(-1, 2).T

    @cached_property
    def detector(self) -> Detector:
        """For MRTS: the one that it learnt with, or else the bundled one."""
        own = own_detector(self.model)
        return self._open_detector(own) if own else self._open_detector()

    @cached_property
    def feature_count(self) -> int:
        return len(self.look(np.zeros(self.settings.shape, np.uint8))) - len(self._slopes)

    def look(self, clip: np.ndarray) -> np.ndarray:
        """One clip's features, followed by the probability of each of the card's labels."""
        (features,), (logits,) = self._network(clip[None])
        scores = sigmoid(logits[: len(self._slopes)] * self._slopes + self._offsets)
        return np.concatenate([features, scores])

    def gather(self, rows: Iterable[np.ndarray]) -> Recognised:
        """What `look` gave for some clips."""
        table = np.array(list(rows), np.float32)
        if not len(table):
            table = table.reshape(0, self.feature_count + len(self._slopes))
        features, scores = np.hsplit(table, [table.shape[1] - len(self._slopes)])
        highlight = scores[:, -1] if self.finds_replays else None
        return Recognised(features, scores[:, : len(self.labels)], highlight)

    def segments(self, footage: Footage, spans: Sequence[Span]) -> Recognised:
        """Recognise each span. Neighbours share their decoding."""
        order = sorted(range(len(spans)), key=lambda number: spans[number].start)
        count = max(1, BYTES_AT_ONCE // math.prod(self.settings.shape))
        rows: dict[int, np.ndarray] = {}
        for first in range(0, len(order), count):
            some = order[first : first + count]
            clips = self._clips(footage, [spans[number] for number in some])
            rows.update(zip(some, map(self.look, clips), strict=True))
        return self.gather(rows[number] for number in range(len(spans)))

    def labelled(self, segments: Iterable[Segment]) -> Recognised:
        """Recognise a data set's segments. MRTS takes their stored boxes where there are any."""
        rows, video, footage = [], None, None
        for segment in segments:
            if footage is None or segment.video is not video:
                video, footage = segment.video, segment.video.footage()
            masks = stored_masks(segment, self.settings) if self.settings.masks else None
            rows.append(self.look(self._clips(footage, [segment.span], masks)[0]))
        return self.gather(rows)

    def _clips(
        self, footage: Footage, spans: Sequence[Span], masks: np.ndarray | None = None
    ) -> np.ndarray:
        times, side = [t for span in spans for t in self.settings.times(span)], self.settings.side
        frames = read_pictures(footage, times, side)
        if self.settings.masks:
            masks = read_masks(footage, times, side, self.detector) if masks is None else masks
            frames = np.concatenate([frames, masks], -1)
        return frames.reshape(-1, *self.settings.shape)
