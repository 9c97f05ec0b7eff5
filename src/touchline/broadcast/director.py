"""Reads the director: finds a broadcast's events and replays from its shots alone."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from pydantic import BaseModel

from touchline.broadcast.reading import LIKELY, Reading
from touchline.broadcast.timeline import Edit
from touchline.domain.errors import ModelError
from touchline.domain.event import Event, Replay
from touchline.domain.labels import CARD, CARDS, SOCCERNET_NAMES
from touchline.domain.shot import Shot
from touchline.domain.timeline import family
from touchline.models import NETWORK_FILE, Model, Network

TASK = "broadcast"
NEAR_SECONDS = 10.0  # a score is the probability that such an event lies at most this far away


class DirectorSettings(BaseModel):
    """What was chosen on the validation matches.

    Attributes:
        calibration: For each label, the weights that turn a peak's evidence into log-odds.
        thresholds: The lowest score that is shown, for each label that is shown at all.
    """

    calibration: dict[str, tuple[float, float, float]]
    thresholds: dict[str, float]


class Director:
    def __init__(self, model: Model) -> None:
        self.settings = model.settings(DirectorSettings)
        if missing := SOCCERNET_NAMES.keys() - self.settings.calibration.keys():
            raise ModelError(f"{model.folder}: has no calibration for {min(missing)}")
        self._network = Network(model.file(NETWORK_FILE), threads=1, small=True)

    def read(self, shots: Sequence[Shot]) -> tuple[list[Event], list[Replay]]:
        """Every possible event and every shot that may be a replay, however unlikely, in order.

        Args:
            shots: Consecutive shots of any length of recording. One shot has no editing to read.
        """
        if len(shots) < 2:
            return [], []
        reading = Reading(Edit.of(shots), self._network)
        events = reading.events(self.settings.calibration)
        return events, reading.replays(events)

    def shown(self, events: Iterable[Event]) -> list[Event]:
        return shown_events(events, self.settings.thresholds)

    @staticmethod
    def shown_replays(replays: Iterable[Replay]) -> list[Replay]:
        """Those more likely than not, with the shots of one replay joined at their mean score."""
        joined: list[Replay] = []
        for replay in replays:
            if replay.score < LIKELY:
                continue
            touches = joined and joined[-1].end == replay.start
            if touches and joined[-1].live_time == replay.live_time:
                earlier = joined.pop()
                share = replay.duration / (replay.end - earlier.start)
                score = earlier.score + share * (replay.score - earlier.score)
                replay = replace(replay, start=earlier.start, score=score)
            joined.append(replay)
        return joined


def shown_events(events: Iterable[Event], thresholds: Mapping[str, float]) -> list[Event]:
    """The events that are worth a click, with cards folded. A person's events all stay."""
    return [
        event
        for event in fold_cards(events)
        if event.score is None or event.score >= thresholds.get(event.label, math.inf)
    ]


def fold_cards(events: Iterable[Event]) -> list[Event]:
    """Make one `card` of the kinds of card proposed for a moment; editing hardly tells them apart.

    It has the likeliest one's time, and the chance that any kind is right.
    """
    others: list[Event] = []
    moments: list[tuple[Event, dict[str, float]]] = []
    for event in sorted(events, key=lambda event: -(event.score or 0)):
        if event.label not in CARDS or event.score is None:
            others.append(event)
            continue
        near = (kinds for card, kinds in moments if abs(card.time - event.time) <= NEAR_SECONDS)
        if kinds := next(near, None):
            kinds.setdefault(event.label, event.score)
        else:
            moments.append((event, {event.label: event.score}))
    cards = [
        replace(card, label=CARD, score=1 - math.prod(1 - score for score in kinds.values()))
        for card, kinds in moments
    ]
    return sorted(others + cards, key=lambda event: event.time)


def as_cards(events: Iterable[Event]) -> list[Event]:
    """Labelled events as `shown` names them."""
    return [replace(event, label=family(event.label)) for event in events]
