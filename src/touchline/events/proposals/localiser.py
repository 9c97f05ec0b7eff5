"""SoccerDB's two-stage detection: BMN proposes spans, and a recogniser says what they show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from touchline.domain.errors import ModelError
from touchline.domain.event import Event
from touchline.domain.shot import Shot
from touchline.domain.span import Span
from touchline.events.proposals.boundaries import Proposer
from touchline.events.proposals.window_features import Features, FeatureStore
from touchline.events.recognition.recogniser import Recogniser
from touchline.events.recognition.sliding import PAPER_RATE, SlidingWindows
from touchline.events.spotter import Findings, Viewing, Watchers
from touchline.media import Footage
from touchline.metrics.overlap import bounds_of, shared_seconds, unrepeated
from touchline.models import NETWORK_FILE, Model, Network, open_model
from touchline.models.card import CARD_FILE
from touchline.models.probabilities import calibrated
from touchline.objects.detector import Detector
from touchline.system.arrays import load_arrays

TASK = "proposals"
EXTRACTOR, CLASSIFIER = "extractor", "classifier"
CLASSIFIED_IN_A_SEGMENT = 5
WORTH_A_CLICK, FAINTEST = 0.35, 0.001


class LocaliserSettings(BaseModel, frozen=True):
    """How BMN is fed, and how to read its answers.

    Attributes:
        name: Its preset.
        step: The frames, at 25 a second, from one of the extractor's windows to the next.
        length: The positions that BMN takes.
        window: The seconds that they cover in a whole match.
        context: The seconds on each side of a proposal that the classifier sees too.
        moments: For each label, how far through its span the moment itself usually lies.
        calibration: The slope and offset that correct the log-odds of a score in a whole match.
        recognisers: The digest of the model in each of its folders. One may do both jobs.
    """

    architecture: Literal["bmn"] = "bmn"
    name: str
    step: PositiveInt
    length: PositiveInt
    window: PositiveFloat
    context: NonNegativeFloat
    moments: dict[str, Annotated[float, Field(ge=0, le=1)]]
    calibration: tuple[float, float] = (1.0, 0.0)
    recognisers: dict[str, str]


@dataclass(frozen=True)
class Localiser:
    settings: LocaliserSettings
    proposer: Proposer
    store: FeatureStore
    classifier: Recogniser

    @classmethod
    def open(cls, model: Model, detector: Callable[..., Detector] = Detector) -> "Localiser":
        """`detector` opens the one that an MRTS model needs; see `Recogniser`."""
        settings = model.settings(LocaliserSettings)
        proposer = Proposer(Network(model.file(NETWORK_FILE)), settings.length, settings.window)
        classifier = extractor = Recogniser(_inner(model, EXTRACTOR), detector)
        if CLASSIFIER in settings.recognisers:
            classifier = Recogniser(_inner(model, CLASSIFIER), detector)
        if unknown := sorted(set(settings.moments) - set(classifier.labels)):
            raise ModelError(f"{model.folder}: its classifier does not know {unknown[0]}")
        return cls(settings, proposer, FeatureStore(extractor, settings.step), classifier)

    def in_segment(
        self, footage: Footage, segment: Span, proposals: Sequence[Event]
    ) -> list[Event]:
        """As in the paper: for each label, the best of the top proposals."""
        classified = self._classified(footage, segment, proposals[:CLASSIFIED_IN_A_SEGMENT])
        return [best for events in classified for best in events[:1]]

    def in_match(self, footage: Footage, features: Features, span: Span) -> list[Event]:
        """Every candidate, in order of time."""
        classified = self._classified(footage, span, self.proposer.in_match(features, span))
        events = [event for own in classified for event in _distinct(own)]
        scores = calibrated(np.array([event.score for event in events]), *self.settings.calibration)
        rescored = (replace(e, score=s) for e, s in zip(events, scores.tolist(), strict=True))
        return sorted(rescored, key=lambda event: event.time)

    def _classified(
        self, footage: Footage, limits: Span, proposals: Sequence[Event]
    ) -> list[list[Event]]:
        """For each label, every proposal as an event of it, best first."""
        context = self.settings.context
        shown = [Span(p.start - context, p.end + context).within(limits) for p in proposals]
        chances = self.classifier.segments(footage, shown).scores.T.tolist()
        by_label = dict(zip(self.classifier.labels, chances, strict=True))
        return [
            sorted(
                (
                    Event(p.start, p.end, label, p.start + moment * p.duration, (p.score or 0) * c)
                    for p, c in zip(proposals, by_label[label], strict=True)
                ),
                key=lambda event: -(event.score or 0),
            )
            for label, moment in self.settings.moments.items()
        ]


def _inner(model: Model, folder: str) -> Model:
    return open_model(model.file(f"{folder}/{CARD_FILE}").parent)


def _distinct(ranked: Sequence[Event]) -> list[Event]:
    """Two spans that share half of the shorter one are the same event, and the better stays."""
    events = [event for event in ranked if (event.score or 0) >= FAINTEST]
    bounds = bounds_of(events)
    halves = np.diff(bounds) / 2
    same = shared_seconds(bounds[:, None], bounds) >= np.minimum(halves, halves.T)
    return list(compress(events, unrepeated(same)))


class LocaliserSpotter:
    """Slides the extractor along the pass of `analyze`, unless the project has its features."""

    def __init__(self, model: Model, viewing: Viewing) -> None:
        self._localiser, self._footage = Localiser.open(model, viewing.detector), viewing.footage
        store, footage = self._localiser.store, viewing.footage
        self._name = store.name(video.path for video in footage.videos)
        self._cached = load_arrays(viewing.cache / self._name) if viewing.cache else None
        self._windows = SlidingWindows(store.extractor, footage.size, store.step)
        self.every_frame = not self._cached

    def watchers(self) -> Watchers:
        return {} if self._cached else {"windows": (self._windows, self._windows.size)}

    def finish(self, shots: Sequence[Shot]) -> Findings:
        settings, span = self._localiser.settings, self._footage.span
        arrays = self._cached or {"rows": self._windows.finish(span.end)[1].features.astype("f2")}
        features = Features(0.0, settings.step / PAPER_RATE, arrays["rows"])
        events = self._localiser.in_match(self._footage, features, span)
        caches, outside = {} if self._cached else {self._name: arrays}, partial(self._live, events)
        return replace(outside(()), caches=caches, outside=outside)

    def _live(self, events: Sequence[Event], replays: Sequence[Span]) -> Findings:
        live = [e for e in events if sum(map(e.overlap, replays)) <= e.duration / 2]
        likely = [event for event in live if (event.score or 0) >= WORTH_A_CLICK]
        return Findings(likely, live, labels=list(self._localiser.settings.moments))
