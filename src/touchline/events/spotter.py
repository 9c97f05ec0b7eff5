"""What a trained model must do to fill a project's timeline from the one pass of `analyze`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from touchline.domain.event import Event, Replay
from touchline.domain.shot import Shot
from touchline.domain.size import Size
from touchline.media import Recording, Watcher
from touchline.models import Model
from touchline.objects.detector import Detector
from touchline.system.arrays import Arrays


class Resumable(Watcher, Protocol):
    """A new watcher that is given another's `state` carries on exactly as that one would."""

    def state(self) -> Arrays: ...

    def restore(self, state: Arrays) -> None: ...


Watchers = Mapping[str, tuple[Resumable, Size]]


@dataclass(frozen=True)
class Viewing:
    """What a spotter is set to work on.

    Attributes:
        cache: Where earlier `Findings.caches` of this footage lie. It need not exist.
        detector: Loads the user's detector or the bundled one, or the one in a given folder.
        models: All that work on this footage, by task.
    """

    footage: Recording
    cache: Path | None
    detector: Callable[..., Detector]
    models: Mapping[str, Model]


@dataclass(frozen=True)
class Findings:
    """What one model found in one recording.

    Attributes:
        events: Those worth a click.
        all_events: Every candidate, however unlikely.
        replays: None if it does not look for them.
        labels: What it looks for. The director's events of these labels give way to its own.
        caches: By file name, what the project should keep for the next time.
        outside: From a model that takes a replay for the event itself: given the replays, what
            it finds outside them.
    """

    events: Sequence[Event] = ()
    all_events: Sequence[Event] = ()
    replays: Sequence[Replay] | None = None
    labels: Sequence[str] = ()
    caches: Mapping[str, Arrays] = field(default_factory=dict)
    outside: Callable[[Sequence[Replay]], "Findings"] | None = None


class Spotter(Protocol):
    """Made from a `Model` and a `Viewing`. Without `every_frame`, decoding may skip some."""

    every_frame: bool

    def watchers(self) -> Watchers: ...

    def finish(self, shots: Sequence[Shot]) -> Findings: ...
