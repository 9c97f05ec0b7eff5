"""What the network is fed for a view: cached features, or in fine-tuning the pictures."""

import hashlib
import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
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
from touchline.system.output import whole
from touchline.system.progress import track
from touchline.training.fouls.augment import augment
from touchline.training.fouls.examples import Example

log = logging.getLogger(__name__)


class Inputs(Protocol):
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

    def prepare(self, view: View) -> None:
        if not view.source.is_file():
            raise MediaError(f"{view.source}: no such file")
        file = view.source.stat()
        facts = view.source.resolve(), file.st_size, file.st_mtime_ns, view.contact, view.speed
        key = _digest(*facts, view.span, self._sampling, self._copies, CACHE_FORMAT)
        path = self._folder / f"{key:032x}.npy"
        if not path.is_file():
            features = self._encode(view)
            with whole(path, overwrite=True) as draft:
                np.save(draft, features)
        self._kept[view] = np.load(path)

    def __call__(self, view: View, augmented: bool) -> np.ndarray:
        return self._kept[view][int(torch.randint(self._copies, ())) if augmented else 0]

    def _encode(self, view: View) -> np.ndarray:
        pictures = sample_view(view, self._sampling, self._follow)
        random = np.random.default_rng(_digest(*view.source.parts[-2:], view.contact))
        sides = pictures, np.ascontiguousarray(pictures[:, :, ::-1])
        copies = (sides[n] if n < 2 else augment(sides[n % 2], random) for n in range(self._copies))
        return np.stack([self._encoder(copy) for copy in copies]).astype(np.float16)


class Pictures:
    def __init__(self, sampling: Sampling, follow: Follow | None, augments: bool) -> None:
        self._sampling, self._follow, self._augments = sampling, follow, augments

    def prepare(self, view: View) -> None:
        self(view, augmented=False)

    def __call__(self, view: View, augmented: bool) -> np.ndarray:
        pictures = sample_view(view, self._sampling, self._follow)
        if augmented and self._augments:
            random = np.random.default_rng(int(torch.randint(2**31, ())))
            pictures = augment(pictures[:, :, :: random.choice([1, -1])], random)
        return np.broadcast_to(pictures, (self._sampling.frames, *pictures.shape[1:]))


def readable(examples: Sequence[Example], inputs: Inputs, step: str) -> list[Example]:
    """Prepare every view. Damaged ones are reported and left out; labels stay with their views."""
    views = list(dict.fromkeys(view for one in examples for view in one.views))
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        errors = pool.map(_catching(inputs.prepare), views)
        damaged = {v: e for v, e in zip(track(views, step), errors, strict=True) if e}
    finally:
        pool.shutdown(cancel_futures=True)
    for error in damaged.values():
        log.warning("Skipping %s", error)
    kept = (replace(e, views=tuple(v for v in e.views if v not in damaged)) for e in examples)
    return [one for one in kept if one.views]


def _catching(prepare: Callable[[View], None]) -> Callable[[View], str | None]:
    def attempt(view: View) -> str | None:
        try:
            prepare(view)
        except MediaError as error:
            return str(error)
        return None

    return attempt


def _digest(*facts: object) -> int:
    return int(hashlib.sha256(repr(facts).encode()).hexdigest()[:32], 16)
