"""Edits moving stills into sequences whose every transition is known."""

import torch
from torch import Tensor

from touchline.broadcast.transitions import KINDS
from touchline.domain.shot import Transition
from touchline.training.shots.chance import chance, colour_grade, log_uniform, pick, uniform
from touchline.training.shots.filming import HEIGHT, WIDTH, cross_lens, film, flash, over
from touchline.training.shots.wipes import wipe

NONE, CUT, UNCOUNTED = 0, 1 + KINDS.index(Transition.CUT), -100
LENGTHS = {Transition.DISSOLVE: (3, 30), Transition.LOGO: (5, 44)}


def edit(wide: list[Tensor], close: list[Tensor], length: int) -> tuple[Tensor, Tensor]:
    """A sequence of (length, height, width, 3) bytes, and each frame's class."""
    # Quick decoding and variable rates leave uneven steps between frames.
    steps = torch.tensor(pick([[1], [1], [1, 1, 2], [1, 2, 2], [1, 1, 3]]))
    kept = steps[torch.randint(len(steps), [length])].cumsum(0) - 1
    clip, classes = _sequence(wide, close, int(kept[-1]) + 1)
    cuts = (classes == CUT).cumsum(0)[kept]
    classes = torch.where(cuts.diff(prepend=cuts[:1]) > 0, CUT, classes[kept])
    return _broadcast(clip[kept]), classes


def _sequence(wide: list[Tensor], close: list[Tensor], length: int) -> tuple[Tensor, Tensor]:
    pace = log_uniform(0.6, 5)
    if chance(0.35):  # several cameras on one scene: the same kits and grass in other places
        close = [pick(close)]
    alone = 40  # the frames of the last shot that are in no transition
    clip, classes = _shot(wide, close, alone, pace), torch.zeros(alone, dtype=torch.long)
    while len(clip) < length:
        kind = pick([Transition.CUT, *Transition])
        overlap = min(round(log_uniform(*LENGTHS[kind])), alone - 10) if kind in LENGTHS else 0
        alone = int(uniform(16, 85))
        new = _shot(wide, close, overlap + alone, pace)
        if chance(0.5):  # cameras in one stadium are matched
            new = new + uniform(0.6, 1) * (_median_colour(clip[-1]) - _median_colour(new[0]))
        start = len(clip) - overlap
        clip = torch.cat([clip[:start], _join(clip[start:], new[:overlap], kind), new[overlap:]])
        classes = torch.cat([classes, torch.zeros(len(new) - overlap, dtype=torch.long)])
        classes[start : start + max(overlap, 1)] = 1 + KINDS.index(kind)
        if overlap > 5:  # the first and last frames hardly differ from the shots
            edge = overlap // 6
            classes[start : start + edge] = UNCOUNTED
            classes[start + overlap - edge : start + overlap] = UNCOUNTED
    return clip, classes


def _shot(wide: list[Tensor], close: list[Tensor], length: int, pace: float) -> Tensor:
    if chance(0.35):
        clip = film(pick(wide), length, pace, [])
    else:
        clip = film(pick(close), length, pace, close)
    start = int(uniform(0.3, 0.7) * length)
    if chance(0.15):
        stop = start + pick([1, 1, 2, 3])
        clip[start:stop] = flash(clip[start:stop])
    elif chance(0.15):
        stop = min(length, start + int(uniform(5, 25)))
        clip[start:stop] = cross_lens(clip[start:stop], pick(close))
    elif chance(0.15):
        _caption(clip[start:] if chance(0.5) else clip[:start], uniform(0.1, 0.3))
    elif chance(0.15):  # the exposure follows the play into the shade
        ramp = ((torch.arange(length) - start) / uniform(4, 20)).clamp(0, 1)
        clip = clip * (1 + uniform(-0.4, 0.4) * ramp)[:, None, None, None]
    if chance(0.2):  # coding errors build up, and a key frame clears them at once
        errors = torch.randn(pick([1, 3]), HEIGHT, WIDTH) * log_uniform(0.003, 0.03)
        key = int(uniform(0.2, 0.8) * length)
        clip[:key] += torch.linspace(0, 1, key)[:, None, None, None] * errors
    return clip


def _join(old: Tensor, new: Tensor, kind: Transition) -> Tensor:
    progress = torch.linspace(0, 1, len(old) + 2)[1:-1, None, None, None]
    if kind is not Transition.LOGO:
        return torch.lerp(old, new, progress)
    switched = ((progress - uniform(0.4, 0.6)) * pick([4, 100, 100]) + 0.5).clamp(0, 1)
    return over(torch.lerp(old, new, switched), wipe(len(old)))


def _median_colour(picture: Tensor) -> Tensor:
    return picture.flatten(1).median(1).values[:, None, None]


def _caption(clip: Tensor, share: float) -> None:
    """Draw a score or a name on every frame."""
    height, width = round(HEIGHT * share), round(WIDTH * min(0.9, share * uniform(2, 4)))
    top, left = pick([1, HEIGHT - height - 1]), int(uniform(0, WIDTH - width))
    text = torch.rand(3, 1, 1) + 0.15 * torch.randn(height, width)
    clip[:, :, top : top + height, left : left + width] = text


def _broadcast(clip: Tensor) -> Tensor:
    """One grade, a score bar and noise for the whole sequence."""
    if chance(0.5):
        _caption(clip, uniform(0.05, 0.1))
    if chance(0.1):
        bar = int(uniform(0.05, 0.3) * WIDTH)
        clip[..., :bar] = clip[..., -bar:] = 0
    matrix, offset = colour_grade(0.8)
    pixels = clip.permute(0, 2, 3, 1) @ matrix + offset
    noise = torch.randn(16, HEIGHT, WIDTH, 3) * log_uniform(0.0005, 0.008)
    pixels = pixels + noise[torch.randint(16, [len(clip)])]
    return (pixels.clamp(0, 1) * 255).round().byte()
