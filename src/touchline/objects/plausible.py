"""Lowers the scores of boxes that make no sense beside the others in their picture.

A network that sees 160 pixels at a time cannot know what the rest of the picture shows.
"""

import numpy as np

from touchline.domain.boxes import Boxes, Kind, shared_areas

PENALTY = 0.55
PART_LENGTH, PART_INSIDE = 0.6, 0.8
DWARF = 2.3
LEAST_GRASS = 0.02


def in_context(boxes: Boxes, pixels: np.ndarray) -> Boxes:
    score = boxes.score.copy()
    ball, person = boxes.kind == Kind.BALL, boxes.kind == Kind.PLAYER
    # A match has one ball, so each other candidate loses as much as it trails the best.
    score[ball] *= score[ball] / score[ball].max(initial=1e-6)
    players = boxes[person]
    doubts = _is_a_part(players), _is_a_dwarf(players, len(pixels)), _is_a_giant(players)
    score[person] *= 1 - PENALTY * np.max(doubts, 0)
    if not _shows_football(players, pixels):
        score *= 1 - PENALTY
    return boxes.having(score=score)


def _shows_football(players: Boxes, pixels: np.ndarray) -> bool:
    """There is some even grass, or a team is in a wide view on any other ground."""
    distant = players.sizes.max(1) < 0.25 * len(pixels)
    if (players.score[distant] > 0.5).sum() >= 3:
        return True
    step = max(1, len(pixels) // 90)
    red, green, blue = pixels[::step, ::step].astype(np.int16).transpose(2, 0, 1)
    grass = (green > 0.9 * red) & (green > 1.1 * blue + 4) & (green > 30)
    grass &= np.abs(green - np.roll(green, 1, 1)) + np.abs(green - np.roll(green, 1, 0)) < 14
    return bool(grass.mean() > LEAST_GRASS)


def _is_a_part(players: Boxes) -> np.ndarray:
    """In a close-up, a leg or a shirt's number may look like a small player."""
    length = players.sizes.max(1)
    inside = shared_areas(players.xyxy, players.xyxy) > PART_INSIDE * players.areas[:, None]
    larger = length[:, None] < PART_LENGTH * length
    return (inside & larger & (players.score > 0.7 * players.score[:, None])).any(1)


def _is_a_dwarf(players: Boxes, height: int) -> np.ndarray:
    """From 0 to 1. Whoever stands lower in the picture is nearer, and so cannot be much smaller."""
    length, foot = players.sizes.max(1), players.xyxy[:, 3]
    further = (foot < foot[:, None] + 0.3 * length) * players.score**4
    towering = length > DWARF * length[:, None]
    cut_off = foot > height - 2
    return (further * towering).sum(1) / further.sum(1).clip(1e-9) * ~cut_off


def _is_a_giant(players: Boxes) -> np.ndarray:
    """From 0 to 1. Nor can whoever stands higher be much larger, as a shape in the crowd may be."""
    length, foot = players.sizes.max(1), players.xyxy[:, 3]
    nearer = (foot >= foot[:, None]) * players.score**4
    return (nearer * (DWARF * length < length[:, None])).sum(1) / nearer.sum(1).clip(1e-9)
