"""Segments as clips with their targets. A clip is read when it is asked for, and not held."""

import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch.utils.data import Dataset, Sampler, WeightedRandomSampler

from touchline.events.data.labelled import LabelledVideo, Segment
from touchline.events.data.segments import balance
from touchline.events.data.stored_boxes import stored_boxes
from touchline.events.recognition.clips import ClipSettings, read_masks, read_pictures
from touchline.events.recognition.recogniser import REPLAY, stored_masks
from touchline.media import Footage
from touchline.objects.detector import Detector
from touchline.system.arrays import load_arrays, save_arrays
from touchline.system.progress import track

MOST_BYTES_KEPT = 4 << 30

_footage = lru_cache(1024)(LabelledVideo.footage)


class Clips(Dataset):
    """Gives a clip's bytes, and a target for each of `labels` and for a replay if that is learnt.

    Args:
        folder: For what is slow to work out again: the detector's masks, and the pictures of a
            set that is small enough.
        mirrored: Flip half of the clips, which is the paper's only augmentation.
    """

    def __init__(
        self,
        segments: Sequence[Segment],
        labels: Sequence[str],
        settings: ClipSettings,
        folder: Path,
        mirrored: bool,
    ) -> None:
        self.segments, self._labels, self._settings = segments, labels, settings
        self._folder, self._mirrored = folder, mirrored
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

    def detect(self, detector: Detector) -> None:
        """Make MRTS's masks for the segments that have no stored boxes. Call it before loading."""
        for index, segment in enumerate(track(self.segments, "Finding players, ball and goals")):
            path = self._folder / f"masks-{index}.npz"
            if not path.exists() and stored_boxes(segment, [], self._settings.size) is None:
                masks = read_masks(*self._frames_of(segment), detector)
                save_arrays(path, {"array": masks}, compressed=True)

    def _clip(self, index: int) -> np.ndarray:
        segment = self.segments[index]
        if (pictures := _kept(path := self._folder / f"pictures-{index}.npz")) is None:
            pictures = read_pictures(*self._frames_of(segment))
            if self._is_small:
                save_arrays(path, {"array": pictures})
        if not self._settings.masks:
            return pictures
        if (masks := _kept(self._folder / f"masks-{index}.npz")) is None:
            masks = stored_masks(segment, self._settings)
        assert masks is not None
        return np.concatenate([pictures, masks], -1)

    def _frames_of(self, segment: Segment) -> tuple[Footage, list[float], int]:
        return _footage(segment.video), self._settings.times(segment.span), self._settings.side


def _kept(path: Path) -> np.ndarray | None:
    return (load_arrays(path) or {}).get("array")
