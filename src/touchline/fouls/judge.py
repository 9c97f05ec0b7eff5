"""Runs a foul model: an encoder for each view, pooling over the views, and a head for each task."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from touchline.domain.errors import ModelError, TouchlineError
from touchline.domain.verdict import Verdict, WeighedView
from touchline.domain.view import View
from touchline.fouls.answers import Probabilities, answer
from touchline.fouls.encoder import Encoder, stack_views
from touchline.fouls.sampling import Follow, sample_view
from touchline.fouls.settings import ENCODER_FILE, HEADS_FILE, FoulSettings
from touchline.models import Model, Network
from touchline.models.probabilities import softmax

# The probability that each picture is a wide view.
Framing = Callable[[Sequence[np.ndarray]], np.ndarray]

BLANK = "the picture is blank"
WIDE = "too wide for this model"
STRANGE = "unlike what this model learnt from"
LEAST_CONTRAST = 2.0
# One view alone leaves cores idle in the encoder's narrow steps.
VIEWS_AT_ONCE = 4


@dataclass(frozen=True)
class Seen:
    """A view with its features."""

    view: View
    features: np.ndarray = field(repr=False)


@dataclass(frozen=True)
class Reading:
    """Calibrated probabilities by task, before any abstention, and two numbers for each view.

    Attributes:
        strangeness: How far its features lie from the training views', in standard deviations.
    """

    probabilities: Probabilities
    weights: list[float]
    strangeness: list[float]


class Judge:
    """A loaded model. `touchline.load_judge` makes one with the helpers that the model asks for."""

    def __init__(
        self, model: Model, framing: Framing | None = None, follow: Follow | None = None
    ) -> None:
        self.model, self._framing, self._follow = model, framing, follow
        self.settings = model.settings(FoulSettings)
        self.sampling = self.settings.sampling
        self.heads = {name: list(head.labels) for name, head in self.settings.heads.items()}
        self._heads = Network(model.file(HEADS_FILE), threads=1, small=True)

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self.model.file(ENCODER_FILE), self.settings.encoder, self.sampling.frames)

    def see(self, view: View) -> Seen:
        """Decode and encode one view. This is nearly all the work."""
        return Seen(view, self._encoder(self._pictures(view)))

    def read(self, seen: Sequence[Seen]) -> Reading:
        """What the network makes of these views together, however unfit they are."""
        features = stack_views([one.features for one in seen])[None]
        replay = np.array([[one.view.replay for one in seen]], np.float32)
        weights, strangeness, *logits = self._heads(features, replay, np.ones_like(replay))
        heads = self.settings.heads
        if [len(head.labels) for head in heads.values()] != [row.shape[1] for row in logits]:
            raise ModelError(f"{self.model.folder}: its card's classes are not its network's")
        probabilities = {}
        for (name, head), row in zip(heads.items(), logits, strict=True):
            shares = softmax((row[0] / head.temperature).astype(float))
            probabilities[name] = dict(zip(head.labels, shares.tolist(), strict=True))
        return Reading(probabilities, weights[0].tolist(), strangeness[0].tolist())

    def verdict(self, views: Sequence[View]) -> Verdict:
        """Judge one incident from the views that the model can read, and say where it cannot."""
        if not views:
            raise TouchlineError("give at least one view of the incident")
        with ThreadPoolExecutor(VIEWS_AT_ONCE) as pool:
            decoded = pool.map(self._pictures, views)
            looks = list(pool.map(partial(self._look, self._encoder), views, decoded))
        seen = [look for look in looks if isinstance(look, Seen)]
        reading = self.read(seen) if seen else Reading({}, [], [])
        weights = iter(reading.weights)
        weighed = tuple(
            WeighedView(view, 0.0, look)
            if isinstance(look, str)
            else WeighedView(view, next(weights))
            for view, look in zip(views, looks, strict=True)
        )
        return answer(self.model.name, self.settings, weighed, reading.probabilities)

    def _pictures(self, view: View) -> np.ndarray:
        return sample_view(view, self.sampling, self._follow)

    def _look(self, encoder: Encoder, view: View, pictures: np.ndarray) -> Seen | str:
        """The view's features, or why it is left out."""
        if pictures[:, ::4, ::4].std(axis=(1, 2)).max() < LEAST_CONTRAST:
            return BLANK
        if self._framing and self._framing(list(pictures[::2])).mean() > 0.5:
            return WIDE
        seen = Seen(view, encoder(pictures))
        limit = self.settings.most_strangeness
        return STRANGE if limit and self.read([seen]).strangeness[0] > limit else seen
