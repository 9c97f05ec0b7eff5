"""What the network is fed for a view: cached features, or in fine-tuning the pictures."""

import hashlib
import logging
import os
from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from platformdirs import user_cache_path

from touchline.domain.errors import MediaError
from touchline.domain.view import View
from touchline.fouls.encoder import Encoder
from touchline.fouls.sampling import Follow, sample_view
from touchline.fouls.settings import EncoderSettings, Sampling
from touchline.models.hub import CACHE_FORMAT
from touchline.system.each import each, raise_failures
from touchline.system.output import whole
from touchline.training.fouls.augment import augment
from touchline.training.fouls.examples import Example

log = logging.getLogger(__name__)


class Inputs(Protocol):
    def is_ready(self, view: View) -> bool: ...

    def prepare(self, view: View) -> None:
        """Raises MediaError for a view that cannot be used."""

    def __call__(self, view: View, augmented: bool) -> np.ndarray: ...


class Features:
    """A frozen encoder's features. They are kept in the user's cache, so that a later run with
    other heads, or one that was killed, does not encode again.
    """

    def __init__(
        self,
        graph: Path,
        settings: EncoderSettings,
        sampling: Sampling,
        follow: Follow | None,
        copies: int,
    ) -> None:
        # One view for each core is faster than all cores on one view.
        self._encoder = Encoder(graph, settings, sampling.frames, threads=1)
        self._sampling, self._follow, self._copies = sampling, follow, copies
        self._folder = user_cache_path("touchline") / "features" / graph.stem
        self._kept: dict[View, np.ndarray] = {}

    def is_ready(self, view: View) -> bool:
        return view.source.is_file() and self._path(view).is_file()

    def prepare(self, view: View) -> None:
        if not view.source.is_file():
            raise MediaError(f"{view.source}: no such file")
        if not (path := self._path(view)).is_file():
            features = self._encode(view)
            with whole(path, overwrite=True) as draft:
                np.save(draft, features)

    def __call__(self, view: View, augmented: bool) -> np.ndarray:
        if view not in self._kept:
            self._kept[view] = np.load(self._path(view))
        return self._kept[view][int(torch.randint(self._copies, ())) if augmented else 0]

    def _path(self, view: View) -> Path:
        file = view.source.stat()
        facts = view.source.resolve(), file.st_size, file.st_mtime_ns, view.contact, view.speed
        key = _digest(*facts, view.span, self._sampling, self._copies, CACHE_FORMAT)
        return self._folder / f"{key:032x}.npy"

    def _encode(self, view: View) -> np.ndarray:
        pictures = sample_view(view, self._sampling, self._follow)
        random = np.random.default_rng(_digest(*view.source.parts[-2:], view.contact))
        sides = pictures, np.ascontiguousarray(pictures[:, :, ::-1])
        copies = (sides[n] if n < 2 else augment(sides[n % 2], random) for n in range(self._copies))
        return np.stack([self._encoder(copy) for copy in copies]).astype(np.float16)


class Pictures:
    def __init__(self, sampling: Sampling, follow: Follow | None, augments: bool) -> None:
        self._sampling, self._follow, self._augments = sampling, follow, augments

    def is_ready(self, view: View) -> bool:
        return False

    def prepare(self, view: View) -> None:
        self(view, augmented=False)

    def __call__(self, view: View, augmented: bool) -> np.ndarray:
        pictures = sample_view(view, self._sampling, self._follow)
        if augmented and self._augments:
            random = np.random.default_rng(int(torch.randint(2**31, ())))
            pictures = augment(pictures[:, :, :: random.choice([1, -1])], random)
        return np.broadcast_to(pictures, (self._sampling.frames, *pictures.shape[1:]))


def readable(
    splits: Sequence[Sequence[Example]], inputs: Inputs, ray: str | None = None
) -> list[list[Example]]:
    """Prepare every view. Damaged ones are reported and left out; labels stay with their views."""
    views = dict.fromkeys(view for split in splits for one in split for view in one.views)
    # A cluster's workers have another current folder.
    wanted = {
        replace(view, source=view.source.absolute()) if ray else view: view
        for view in views
        if not inputs.is_ready(view)
    }
    step, threads = "Reading the views", os.cpu_count() or 1
    results = dict(each(inputs.prepare, list(wanted), step, ray=ray, threads=threads))
    failed = {view: failure for sent, view in wanted.items() if (failure := results[sent])}
    raise_failures([f for f in failed.values() if not isinstance(f.error, MediaError)], len(wanted))
    for failure in failed.values():
        log.warning("Skipping %s", failure.reason)
    return [_without(failed, split) for split in splits]


def _without(views: Container[View], examples: Sequence[Example]) -> list[Example]:
    kept = (replace(e, views=tuple(v for v in e.views if v not in views)) for e in examples)
    return [one for one in kept if one.views]


def _digest(*facts: object) -> int:
    return int(hashlib.sha256(repr(facts).encode()).hexdigest()[:32], 16)
