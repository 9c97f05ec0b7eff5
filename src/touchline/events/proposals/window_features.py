"""A recogniser's features along a video: kept on disk, and rescaled to a network's length."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from touchline.domain.span import Span
from touchline.events.cache import cache_name, shared_cache
from touchline.events.data.labelled import LabelledVideo
from touchline.events.recognition.recogniser import Recogniser
from touchline.events.recognition.sliding import PAPER_RATE, slide
from touchline.metrics.overlap import shared_seconds
from touchline.system.output import whole
from touchline.system.progress import track


@dataclass(frozen=True)
class Features:
    """A row for each window. They are centred on `start`, and then `step` seconds apart."""

    start: float
    step: float
    rows: np.ndarray

    def rescaled(self, span: Span, position_seconds: float, length: int) -> np.ndarray:
        """(length, features): the mean over each position, and zeros after the end of `span`."""
        edges = np.minimum(span.start + position_seconds * np.arange(length + 1), span.end)
        edges = np.minimum((edges - self.start) / self.step + 0.5, len(self.rows))
        first, stop = max(0, int(edges[0])), math.ceil(edges[-1])
        own = np.arange(first, stop)[:, None] + np.array([0, 1])
        weights = shared_seconds(np.column_stack([edges[:-1], edges[1:]])[:, None], own)
        weights /= np.maximum(weights.sum(1, keepdims=True), 1e-3)
        return weights.astype(np.float32) @ self.rows[first:stop].astype(np.float32)


@dataclass(frozen=True)
class StoredFeatures(Span):
    """The features of one stretch. Only the rows that are used get read."""

    step: float
    path: Path

    def open(self) -> Features:
        return Features(self.start, self.step, np.load(self.path, mmap_mode="r"))


class FeatureStore:
    """Works out the features of stretches once. `step` is in frames, at 25 a second."""

    def __init__(self, extractor: Recogniser, step: int) -> None:
        self.extractor, self.step = extractor, step
        self._digest = extractor.model.digest()

    def name(self, paths: Iterable[Path]) -> str:
        return cache_name("windows", paths, self._digest, self.step)

    def fetch(self, video: LabelledVideo, spans: Iterable[Span]) -> list[StoredFeatures]:
        """For each span, a stored stretch that holds it."""
        folder = (video.cache or shared_cache()) / Path(self.name(video.paths)).stem
        stored, found, footage = self._stored(folder), [], video.footage()
        for span in track(list(spans), f"Sliding over {video.name}"):
            holding = next((s for s in stored if s.start <= span.start and span.end <= s.end), None)
            if holding is None:
                path = folder / f"{span.start}_{span.end}.npy"
                _, seen = slide(self.extractor, footage, span, self.step)
                with whole(path, overwrite=True) as draft:
                    np.save(draft, seen.features.astype(np.float16))
                holding = self._at(path)
            found.append(holding)
        return found

    def _stored(self, folder: Path) -> list[StoredFeatures]:
        stored = []
        for path in sorted(folder.glob("*.npy")):
            with suppress(OSError, ValueError, EOFError):  # what is damaged is worked out again
                (stretch := self._at(path)).open()
                stored.append(stretch)
        return stored

    def _at(self, path: Path) -> StoredFeatures:
        start, end = map(float, path.stem.split("_"))
        return StoredFeatures(start, end, self.step / PAPER_RATE, path)
