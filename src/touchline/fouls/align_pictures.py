"""The contact, the speed and the uncut stretch of a view, from its pictures alone."""

from dataclasses import dataclass

import numpy as np

from touchline.domain.span import Span
from touchline.fouls.align_edits import uncut_runs
from touchline.fouls.align_motion import blur, measure_motion, smooth
from touchline.media import Video

RATE = 25
WIDTH, HEIGHT = 64, 36
FEWEST_PICTURES = 8

# At true speed the limbs of a running player keep their motion for about 2.2 pictures. In a wide
# shot they are too small to see, and the players' steady runs measure over 6.
LIMB_MEMORY, LONGEST_TRUE_MEMORY, WIDE_SHOT_MEMORY = 2.2, 2.75, 6.0
# Pixels a picture. Less motion than this is of whole players far away, not of limbs.
LEAST_SWING = 0.28
MOST_SLOWDOWN = 8
# Changes of frame rate repeat up to one picture in four.
LEAST_SLOWDOWN = 1.4

# The camera's operator keeps the duel in the middle of the picture.
_CENTRE = np.outer(
    np.exp(-0.5 * (np.linspace(-1, 1, HEIGHT) / 0.7) ** 2),
    np.exp(-0.5 * (np.linspace(-1, 1, WIDTH) / 0.45) ** 2),
).astype(np.float32)


@dataclass(frozen=True)
class Strip:
    """Grey thumbnails at even steps, and the runs of them that hold no edit."""

    span: Span
    rate: float
    grey: np.ndarray
    runs: list[range]

    @classmethod
    def read(cls, video: Video, span: Span) -> "Strip":
        span, rate = span.within(video.span), min(RATE, float(video.rate))
        frames = [frame.pixels for frame in video.frames(span, (WIDTH, HEIGHT), rate)]
        pixels = np.array(frames, np.uint8).reshape(-1, HEIGHT, WIDTH, 3)
        return cls(span, rate, pixels @ np.full(3, 1 / 3, np.float32), uncut_runs(pixels))

    def time(self, index: float) -> float:
        return self.span.start + index / self.rate

    def run_at(self, time: float) -> range | None:
        index = int((time - self.span.start) * self.rate + 1e-6)
        return next((run for run in self.runs if index in run), None)

    def span_of(self, run: range) -> Span:
        end = self.span.end if run.stop == len(self.grey) else self.time(run.stop)
        return Span(self.time(run.start), end)

    def shot_at(self, time: float) -> Span | None:
        """The uncut stretch that holds `time`. Within a gradual edit, the nearest is stretched."""
        spans = (self.span_of(run) for run in self.runs)
        near = min(
            spans, key=lambda span: max(span.start - time, time - span.end + 1e-6), default=None
        )
        return near and Span(min(near.start, time), max(near.end, time + 1 / self.rate))


def find_contact(strip: Strip, speed: float) -> float | None:
    """The likeliest time of the contact, or None if no shot is long enough to show one.

    Directors cut a replay around the contact, and people cut clips around it, so both prefer
    their middle. The motion then decides between the shots, and moves the guess within one.
    """
    likelihood = np.zeros(len(strip.grey))
    stride = max(1, round(strip.rate / RATE / speed))
    for run in strip.runs:
        taken = np.array(run[::stride])
        if len(taken) >= FEWEST_PICTURES:
            evidence = np.interp(run, taken[:-1] + stride / 2, _evidence(strip.grey[taken]))
            likelihood[run.start : run.stop] = evidence * _hump(len(run))
    if not likelihood.any():
        return None
    nearby = smooth(likelihood * _hump(len(likelihood)), 3.0 * stride)
    return strip.time(int(np.argmax(nearby * (likelihood > 0))))


def find_speed(strip: Strip, run: range) -> float:
    """Seconds of play per second of video. It is 1 unless the pictures show slow motion."""
    if len(run) < FEWEST_PICTURES:
        return 1.0
    grey, repeats = _without_repeats(strip.grey[run.start : run.stop])
    slowdown = repeats * _smooth_slowdown(grey)
    return round(1 / slowdown, 2) if slowdown >= LEAST_SLOWDOWN else 1.0


def _smooth_slowdown(grey: np.ndarray) -> float:
    """Plays the pictures faster and faster, until limbs swing as quickly as they do in life.

    That pace does not depend on the zoom, but the limbs must be large enough to see.
    """
    for stride in range(1, min(MOST_SLOWDOWN, len(grey) // FEWEST_PICTURES) + 1):
        flow = np.stack(measure_motion(grey[::stride])[:2], axis=1)
        pattern = ((flow - blur(flow, 4.0)) * _CENTRE).reshape(len(flow), -1)
        memory = _memory(pattern)
        if memory > WIDE_SHOT_MEMORY:
            break
        if memory <= LONGEST_TRUE_MEMORY:
            swing = np.median(np.linalg.norm(pattern, axis=1)) / np.linalg.norm(_CENTRE)
            return stride * memory / LIMB_MEMORY if stride > 1 and swing >= LEAST_SWING else 1.0
    return 1.0


def _evidence(grey: np.ndarray) -> np.ndarray:
    """How much each step looks like a collision.

    Tangled bodies change in ways that no smooth motion explains, and they do so in the middle of
    the picture. Just before that, the two sides of the picture close in on each other.
    """
    motion = measure_motion(grey)
    tangle = motion.unexplained**2 + 1e-3
    central = smooth((tangle * _CENTRE).sum((1, 2)), 3.0) / smooth(tangle.sum((1, 2)), 3.0)
    detail = _CENTRE * blur(np.hypot(*np.gradient(grey[:-1], axis=(1, 2))), 1.0) + 1e-6
    squeeze = -np.gradient(motion.right, axis=2)
    closing = smooth((squeeze * detail).sum((1, 2)) / detail.sum((1, 2)), 4.0)
    steps = np.arange(len(closing))
    stopped = np.interp(steps - 7, steps, closing) - np.interp(steps + 7, steps, closing)
    return central**2 * np.exp(0.2 * (stopped - stopped.mean()) / (stopped.std() + 1e-9))


def _hump(count: int) -> np.ndarray:
    position = (np.arange(count) + 0.5) / count
    return position * (1 - position)


def _memory(pattern: np.ndarray) -> float:
    """In how many pictures the pattern of small-scale motion loses half its likeness."""
    directions = pattern / (np.linalg.norm(pattern, axis=1, keepdims=True) + 1e-6)
    likeness = directions @ directions.T
    previous = float(np.median(likeness.diagonal(1)))
    half = previous / 2
    for lag in range(2, len(pattern) if previous > 0 else 0):
        current = float(np.median(likeness.diagonal(lag)))
        if current < half:
            return lag - 1 + (previous - half) / (previous - current)
        previous = current
    return np.inf


def _without_repeats(grey: np.ndarray) -> tuple[np.ndarray, float]:
    """The distinct pictures, and how many times each is shown. A freeze is not counted."""
    change = np.abs(np.diff(grey, axis=0)).mean((1, 2))
    fresh = np.flatnonzero(np.r_[True, change > 0.15 * np.percentile(change, 90)])
    shown = np.diff(fresh)
    shown = shown[shown <= MOST_SLOWDOWN]
    return grey[fresh], float(shown.mean()) if len(shown) else 1.0
