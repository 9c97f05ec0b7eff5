"""Segments as clips with their targets. A clip is read when it is asked for, and not held."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import torch
from torch.utils.data import Dataset, Sampler, WeightedRandomSampler

from touchline.events.clips import ClipSettings, read_masks, read_pictures
from touchline.events.labelled import LabelledVideo, Segment
from touchline.events.recogniser import REPLAY, stored_masks
from touchline.events.segments import balance
from touchline.objects.detector import Detector
from touchline.system.output import whole

MOST_BYTES_KEPT = 4 << 30

_footage = lru_cache(1024)(LabelledVideo.footage)


class Clips(Dataset):
    """Gives a clip's bytes, and a target for each of `labels` and for a replay if that is learnt.

    Args:
        folder: For what is slow to work out again: the detector's masks, and the pictures of a
            set that is small enough.
        detector: Makes MRTS's masks where a segment has no stored boxes.
        mirrored: Flip half of the clips, which is the paper's only augmentation.
    """

    def __init__(
        self,
        segments: Sequence[Segment],
        labels: Sequence[str],
        settings: ClipSettings,
        detector: Detector | None,
        folder: Path,
        mirrored: bool,
    ) -> None:
        self.segments, self._labels, self._settings = segments, labels, settings
        self._folder, self._detector, self._mirrored = folder, detector, mirrored
        self._is_small = len(segments) * math.prod(settings.shape[:3]) * 3 <= MOST_BYTES_KEPT
        self.targets = np.array([self._targets(segment) for segment in segments], np.float32)

    def _targets(self, segment: Segment) -> list[float]:
        replay = [segment.is_replay] if self._settings.method else []
        return [*segment.targets(self._labels), *replay]

    def balanced(self) -> Sampler:
        """Draws each label about as often as any other."""
        replay = {REPLAY} if self._settings.method else set()
        sets = [
            segment.labels.intersection(self._labels).union(replay if segment.is_replay else ())
            for segment in self.segments
        ]
        return WeightedRandomSampler(balance(sets).tolist(), len(sets))

    def __len__(self) -> int:
        return len(self.segments)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, torch.Tensor]:
        clip = torch.from_numpy(self._clip(index))
        flipped = self._mirrored and bool(torch.rand(()) < 0.5)
        return clip.flip(2) if flipped else clip, torch.from_numpy(self.targets[index])

    def _clip(self, index: int) -> np.ndarray:
        segment = self.segments[index]
        place = _footage(segment.video), self._settings.times(segment.span), self._settings.side
        read = partial(read_pictures, *place)
        pictures = self._kept(f"pictures-{index}", read, np.savez) if self._is_small else read()
        if not (detector := self._detector):
            return pictures

        def masks() -> np.ndarray:
            stored = stored_masks(segment, self._settings)
            return read_masks(*place, detector) if stored is None else stored

        return np.concatenate(
            [pictures, self._kept(f"masks-{index}", masks, np.savez_compressed)], -1
        )

    def _kept(self, name: str, make: Callable[[], np.ndarray], save: Callable) -> np.ndarray:
        path = self._folder / f"{name}.npz"
        if path.exists():
            with np.load(path) as saved:
                return saved["array"]
        array = make()
        with whole(path, overwrite=True) as draft:
            save(draft, array=array)
        return array
