"""All that the light model keeps of one recording, from its cache or from a decoding pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from touchline.domain.shot import Framing, Shot, Transition
from touchline.domain.size import Size
from touchline.events.cache import cache_name
from touchline.events.light.encoder import Encoder
from touchline.events.light.hearing import sound_levels
from touchline.events.light.watchers import (
    BoxWatcher,
    LookWatcher,
    MovementWatcher,
    Sampler,
    reduced,
)
from touchline.events.spotter import Findings, Viewing, Watchers
from touchline.models import Model
from touchline.objects.detector import Detector
from touchline.system.arrays import Arrays, load_arrays
from touchline.system.fingerprint import fingerprint

FORMAT = 2  # raise it when what is kept of a frame changes


@dataclass(frozen=True)
class Features:
    """What each watcher saw. `play` is the movement, with the sound and the shots."""

    play: Arrays
    look: Arrays
    boxes: Arrays | None = None


def cache_names(videos: Sequence[Path], encoder: Path, detector: Model | None) -> dict[str, str]:
    """The file for each part of `Features`."""
    makers = {"play": "", "look": fingerprint(encoder)}
    makers |= {"boxes": detector.digest()} if detector else {}
    return {part: cache_name(part, videos, FORMAT, maker) for part, maker in makers.items()}


class Gatherer:
    """A spotter that finds nothing but `features`. It watches only for what is not cached."""

    every_frame = False

    def __init__(self, viewing: Viewing, encoder: Path, detector: Detector | None) -> None:
        self._footage = footage = viewing.footage
        paths, size = [video.path for video in footage.videos], footage.size
        self._names = cache_names(paths, encoder, detector.model if detector else None)
        self._seen = {
            part: arrays
            for part, name in self._names.items()
            if viewing.cache and (arrays := load_arrays(viewing.cache / name))
        }
        self._watchers: dict[str, tuple[Sampler, Size]] = {}
        if "play" not in self._seen:
            self._watchers["play"] = MovementWatcher(), reduced(size)
        if "look" not in self._seen:
            self._watchers["look"] = LookWatcher(Encoder(encoder)), reduced(size)
        if detector and "boxes" not in self._seen:
            self._watchers["boxes"] = BoxWatcher(detector), detector.best_size(size)

    def watchers(self) -> Watchers:
        return self._watchers

    def finish(self, shots: Sequence[Shot]) -> Findings:
        new = {part: watcher.seen() for part, (watcher, _) in self._watchers.items()}
        if "play" in new:
            rows = [(s.end, s.view is Framing.WIDE, s.ends_with is Transition.LOGO) for s in shots]
            new["play"] |= {"sound": sound_levels(self._footage), "shots": np.array(rows, float)}
        self._seen |= new
        return Findings(caches={self._names[part]: arrays for part, arrays in new.items()})

    @property
    def features(self) -> Features:
        """After `finish`."""
        return Features(**self._seen)
