"""Stretches of labelled halves, spoilt and cut short at random, with what to learn from each."""

from collections.abc import Sequence
from dataclasses import astuple, replace

import numpy as np
import torch
from torch.utils.data import Dataset

from touchline.broadcast.mistakes import CONDITIONS, Mistakes
from touchline.broadcast.peaks import BLUR
from touchline.broadcast.timeline import describe
from touchline.formats.soccernet import Half
from touchline.training.broadcast.labelled import FACTS, IGNORED, LABELS, LabelledEdit

SECONDS = 768
# Shares of the examples: from matches where only replays are labelled, and without mistakes.
PARTIAL = 0.3
CLEAN = 0.35
STRETCH = 0.1  # each shot's length varies, so that the network cannot learn a match by heart

# What each label's event teaches. Both ways of being sent off are rare and look alike in editing.
_LESSONS = np.eye(len(LABELS), dtype=np.float32)
_SENT_OFF = [LABELS.index("red-card"), LABELS.index("second-yellow-card")]
_LESSONS[np.ix_(_SENT_OFF, _SENT_OFF)] = [[0.6, 0.4], [0.4, 0.6]]


class Stretches(Dataset):
    """`count` random stretches an epoch."""

    def __init__(self, halves: Sequence[Half], count: int) -> None:
        self._whole = [LabelledEdit.of(half) for half in halves if half.every_shot_labelled]
        self._partial = [LabelledEdit.of(half) for half in halves if not half.every_shot_labelled]
        self._count = count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> dict[str, np.ndarray]:
        random = np.random.default_rng(int(torch.randint(2**62, ())))
        halves = self._partial if self._partial and random.random() < PARTIAL else self._whole
        half = halves[random.integers(len(halves))]
        spread = random.normal(0, STRETCH, len(half.facts)) + random.uniform(-STRETCH, STRETCH)
        recording, start = _record(half.stretched(np.exp(spread)), random)
        times = start + np.arange(SECONDS)
        edit = draw_mistakes(random).spoil(recording.edit, random)
        return {"timeline": describe(edit, times), **_targets(recording, times)}


def draw_mistakes(random: np.random.Generator) -> Mistakes:
    """A detector that is anything from perfect to poor, and now and then blind to logos."""
    if random.random() < CLEAN:
        return Mistakes(jitter=0.1)
    typical = np.array(astuple(CONDITIONS["many"]))
    mistakes = Mistakes(*(typical * random.random() * random.uniform(0, 2, len(typical))))
    if random.random() < 0.25:
        mistakes = replace(mistakes, missed_logos=min(1, random.uniform(0.3, 2)), false_logos=0)
    if random.random() < 0.15:
        mistakes = replace(mistakes, dissolves_as_cuts=1)
    return mistakes


def _record(half: LabelledEdit, random: np.random.Generator) -> tuple[LabelledEdit, float]:
    """A recording that may start or end in mid-play or in an interval, and where to look at it."""
    start = random.uniform(-SECONDS / 2, half.end - SECONDS / 2)
    start = np.clip(start, -random.uniform(8, 250), half.end - SECONDS + random.uniform(8, 250))
    first, last = start + random.uniform(8, 120), start + SECONDS - random.uniform(8, 120)
    if first > 0 and random.random() < 0.5:
        half = half.excerpt(first, np.inf)
    if last > half.start + 1 and random.random() < 0.3:
        half = half.excerpt(0, last)
    if half.end < start + SECONDS and random.random() < 0.4:
        half = half.then(LabelledEdit.interval(random.uniform(30, 600), random))
    if half.start > start and random.random() < (0.1 if half.start else 0.5):
        interval = LabelledEdit.interval(random.uniform(30, 600), random)
        return interval.then(half), start - half.start + interval.end
    if random.random() < 0.02:
        return LabelledEdit.interval(SECONDS, random), -random.uniform(8, 100)
    return half, start


def _targets(recording: LabelledEdit, times: np.ndarray) -> dict[str, np.ndarray]:
    near = (recording.times > times[0] - 4 * BLUR) & (recording.times < times[-1] + 4 * BLUR)
    distances = np.minimum(abs(times[:, None] - recording.times[near]) / BLUR, 6, dtype=np.float32)
    facts = recording.facts[recording.edit.shot_at(times)]
    labels = np.concatenate([[IGNORED], recording.labels, [IGNORED]])
    passed = np.searchsorted(recording.times, times)
    return {
        "heat": (np.exp(-0.5 * distances**2) @ _LESSONS[recording.labels[near]]).clip(max=1),
        **dict(zip(FACTS, facts.T, strict=True)),
        "last": labels[passed],
        "next": labels[passed + 1],
    }
