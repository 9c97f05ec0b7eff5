"""Runs a light model, without torch."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from pydantic import BaseModel

from touchline.broadcast.edited import edited_stretches
from touchline.domain.errors import ModelError
from touchline.domain.event import Event
from touchline.domain.shot import Framing, Shot
from touchline.events.light.features import FORMAT, Features, Gatherer
from touchline.events.light.reading import Shape, find_candidates
from touchline.events.light.sequence import Described, Scaling, describe
from touchline.events.provenance import own_detector
from touchline.events.spotter import Findings, Viewing, Watchers
from touchline.models import NETWORK_FILE, Model, Network
from touchline.objects.detector import BUNDLED
from touchline.system.arrays import load_arrays

log = logging.getLogger(__name__)

ARCHITECTURE = "light"
ENCODER_FILE, SCALING_FILE = "encoder.onnx", "scaling.npz"
SHORTEST_SECONDS = 60.0
WITH_SOUND = "with sound"
STEPS_AT_ONCE, REACH_STEPS = 512, 64  # the network sees less far than that to either side


class LightSettings(BaseModel):
    """What a light model learnt from, and how to read its answers.

    Attributes:
        features: The format of the features that it learnt from.
        objects: Whether it takes boxes, from its own copy of a detector or the bundled one.
        threshold: The lowest score that is worth a click.
        filming: How the training matches were filmed; see `filming_of`.
        examples, too_few: The count of each label that was learnt, and of each that was not.
        matches: Ids of the footage that it learnt from.
    """

    architecture: str = ARCHITECTURE
    features: int = FORMAT
    objects: bool
    shapes: dict[str, Shape]
    threshold: float
    filming: list[str]
    examples: dict[str, int]
    too_few: dict[str, int]
    matches: list[str]


class LightSpotter:
    every_frame = False

    def __init__(self, model: Model, viewing: Viewing) -> None:
        self._model, self._settings = model, model.settings(LightSettings)
        if self._settings.features != FORMAT:
            raise ModelError(f"{model.folder}: made by another Touchline; train it again")
        arrays = load_arrays(model.file(SCALING_FILE)) or {}
        if arrays.keys() != {"projection", "mean", "scale"}:
            raise ModelError(f"{model.folder}: its {SCALING_FILE} is damaged")
        self._scaling, self._duration = Scaling(**arrays), viewing.footage.duration
        self._network = Network(model.file(NETWORK_FILE), small=True)
        learnt_with = own_detector(model) or BUNDLED
        detector = viewing.detector(learnt_with) if self._settings.objects else None
        self._gatherer = Gatherer(viewing, model.file(ENCODER_FILE), detector)

    def watchers(self) -> Watchers:
        return self._gatherer.watchers()

    def finish(self, shots: Sequence[Shot]) -> Findings:
        gathered, settings = self._gatherer.finish(shots), self._settings
        if self._duration < SHORTEST_SECONDS:
            log.warning(
                "%s needs a minute of footage to tell what is usual in it, so it proposes nothing",
                self._model.name,
            )
            return gathered
        self._say_if_unfamiliar(self._gatherer.features)
        logits = self._logits(describe(self._gatherer.features))
        events = read_events(logits, settings.shapes, self._duration)
        shown = [event for event in events if (event.score or 0) >= settings.threshold]
        return replace(gathered, events=shown, all_events=events, labels=list(settings.shapes))

    def _logits(self, described: Described) -> np.ndarray:
        """A stretch at a time, so that a long match takes no more memory."""
        parts = []
        for first in range(0, len(described.look), STEPS_AT_ONCE):
            lead = min(first, REACH_STEPS)
            stretch = described[first - lead : first + STEPS_AT_ONCE + REACH_STEPS]
            parts.append(self._network(self._scaling(stretch))[0][lead : lead + STEPS_AT_ONCE])
        return np.concatenate(parts)

    def _say_if_unfamiliar(self, features: Features) -> None:
        """A model that learnt from silent matches does not listen, so sound changes nothing."""
        familiar = {*self._settings.filming, WITH_SOUND}
        if new := [way for way in filming_of(features) if way not in familiar]:
            log.warning(
                "%s learnt from no match %s, as this one is; its scores do not hold here. "
                "Tag such a match, and train again with it",
                self._model.name,
                " or ".join(new),
            )


def read_events(logits: np.ndarray, shapes: Mapping[str, Shape], duration: float) -> list[Event]:
    """Every candidate in (steps, 2, labels) logits, in order of time."""
    events = []
    for curves, (label, shape) in zip(logits.T, shapes.items(), strict=True):
        found = find_candidates(curves[0], curves[1], shape, duration)
        events += found.events(label, shape.calibration)
    return sorted(events, key=lambda event: event.time)


def filming_of(features: Features) -> list[str]:
    """The ways of filming between which nothing that was learnt carries over."""
    play = features.play
    ends, wide, _ = play["shots"].T.tolist()
    views = (Framing.WIDE if is_wide else Framing.CLOSE for is_wide in wide)
    _, edited = edited_stretches(list(map(Shot, [0.0, *ends], ends, views)))
    camera = "edited as a broadcast" if edited else "from one camera"
    return [camera, WITH_SOUND if np.ptp(play["sound"]) else "without sound"]
