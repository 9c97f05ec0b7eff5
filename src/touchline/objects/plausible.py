"""Lowers the scores of boxes that make no sense beside the others in their picture.

A network that sees 160 pixels at a time cannot know what the rest of the picture shows.
"""

import numpy as np

from touchline.domain.boxes import Boxes, Kind, Size, shared_areas

PENALTY = 0.55
PART_LENGTH, PART_INSIDE = 0.6, 0.8
DWARF = 2.3


def in_context(boxes: Boxes, size: Size) -> Boxes:
    score = boxes.score.copy()
    ball, person = boxes.kind == Kind.BALL, boxes.kind == Kind.PLAYER
    # A match has one ball, so each other candidate loses as much as it trails the best.
    score[ball] *= score[ball] / score[ball].max(initial=1e-6)
    players = boxes[person]
    score[person] *= 1 - PENALTY * np.maximum(_is_a_part(players), _is_a_dwarf(players, size))
    return boxes.having(score=score)


def _is_a_part(players: Boxes) -> np.ndarray:
    """In a close-up, a leg or a shirt's number may look like a small player."""
    length = players.sizes.max(1)
    inside = shared_areas(players.xyxy, players.xyxy) > PART_INSIDE * players.areas[:, None]
    larger = length[:, None] < PART_LENGTH * length
    return (inside & larger & (players.score > 0.7 * players.score[:, None])).any(1)


def _is_a_dwarf(players: Boxes, size: Size) -> np.ndarray:
    """From 0 to 1. Whoever stands lower in the picture is nearer, and so cannot be much smaller."""
    length, foot = players.sizes.max(1), players.xyxy[:, 3]
    further = (foot < foot[:, None] + 0.3 * length) * players.score**4
    towering = length > DWARF * length[:, None]
    cut_off = foot > size[1] - 2
    return (further * towering).sum(1) / further.sum(1).clip(1e-9) * ~cut_off
