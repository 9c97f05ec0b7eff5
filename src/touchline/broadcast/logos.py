"""Settles which candidates are transitions, using the fact that a broadcaster's logo recurs."""

from collections.abc import Sequence

import numpy as np

from touchline.broadcast.transitions import Candidate
from touchline.domain.shot import Transition

BELIEVED = 0.5
SURE = 0.9
# Between pictures that differ by fewer grey levels than this, a key frame or a change of pace is
# likelier than an edit, so the network must be certain.
SMALL_CHANGE, CERTAIN = 14.0, 0.995
RECURRENCES = 3
# In grey levels: how far a frame must be from any mix of the shots around it to be a graphic.
LEAST_NOVELTY = 25.0
# Another showing of a logo is nearer to it than this share of its novelty.
LIKENESS = 0.45


def settle(candidates: Sequence[Candidate]) -> list[tuple[float, Transition]]:
    """The time and kind of each transition.

    A graphic that recurs is a logo, however unsure the network was. Where one recurs, a doubtful
    logo that looks like no other is a boundary, but does not announce a replay.
    """
    recurring = _recurring(candidates)
    settled = []
    for index, candidate in enumerate(candidates):
        kind = candidate.kind
        if index in recurring:
            kind = Transition.LOGO
        elif candidate.confidence < _confidence_needed(candidate):
            continue
        elif recurring and kind is Transition.LOGO and candidate.chance_of(kind) < SURE:
            kind = Transition.DISSOLVE
        settled.append((candidate.time_as(kind), kind))
    return settled


def _confidence_needed(candidate: Candidate) -> float:
    change = np.abs(candidate.after - candidate.before.astype(np.float32)).mean()
    return CERTAIN if change < SMALL_CHANGE and candidate.kind is not Transition.LOGO else BELIEVED


def _recurring(candidates: Sequence[Candidate]) -> set[int]:
    cores = {index: _most_novel(candidate) for index, candidate in enumerate(candidates)}
    graphics = [index for index, (_, novelty) in cores.items() if novelty > LEAST_NOVELTY]
    if len(graphics) <= RECURRENCES:
        return set()
    showings = [candidates[index].pictures for index in graphics]
    pictures = np.concatenate(showings).astype(np.float32)
    starts = np.cumsum([0, *map(len, showings[:-1])])
    squares = np.vecdot(pictures, pictures)
    # Something that passes a fixed camera again and again recurs too, but never looks like a wipe.
    wipes = np.array([candidates[i].chance_of(Transition.LOGO) > BELIEVED for i in graphics])
    recurring = set()
    for place, index in enumerate(graphics):
        core, novelty = cores[index]
        distances = (squares - 2 * pictures @ core + core @ core) / len(core)
        alike = np.minimum.reduceat(distances, starts) < (LIKENESS * novelty) ** 2
        alike[place] = False
        if (alike & wipes).sum() >= RECURRENCES:
            recurring.add(index)
    return recurring


def _most_novel(candidate: Candidate) -> tuple[np.ndarray, float]:
    """The frame that is least like any mix of the shots on either side, and how far it is."""
    pictures = np.array(candidate.pictures, np.float32)
    before = candidate.before.astype(np.float32)
    path = candidate.after - before
    mix = np.clip((pictures - before) @ path / (path @ path + 1), 0, 1)
    novelty = np.sqrt(np.mean((pictures - before - mix[:, None] * path) ** 2, 1))
    return pictures[novelty.argmax()].copy(), float(novelty.max())
