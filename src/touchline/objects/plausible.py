"""Lowers the scores of boxes that make no sense beside the others in their picture.

A network that sees 160 pixels at a time cannot know what the rest of the picture shows.
"""

import numpy as np

from touchline.domain.boxes import Boxes, Kind, corners_of, shared_areas

PENALTY = 0.55
PART_LENGTH, PART_INSIDE = 0.6, 0.8
DWARF = 2.3
DISTANT, LEAST_GRASS = 0.25, 0.02  # shares of the picture's height and area


def in_context(boxes: Boxes, pixels: np.ndarray) -> Boxes:
    score, height = boxes.score.copy(), len(pixels)
    ball, person = boxes.kind == Kind.BALL, boxes.kind == Kind.PLAYER
    # A match has one ball, so each other candidate loses as much as it trails the best.
    score[ball] *= score[ball] / score[ball].max(initial=1e-6)
    players, step = boxes[person], max(1, height // 120)
    grass = _even_grass(pixels[::step, ::step])
    team = (players.sizes.max(1) < DISTANT * height) & (players.score > 0.5)
    doubts = [_is_a_part(players), _is_a_dwarf(players, height), _is_a_giant(players)]
    if team.sum() >= 3:  # a wide view, on whatever ground
        on_grass = _stands_on(grass, players.moved(1 / step))
        doubts.append(~on_grass & (on_grass[team].mean() > 0.75))
    elif grass.mean() < LEAST_GRASS:  # likely no football at all
        score *= 1 - PENALTY
    score[person] *= 1 - PENALTY * np.max(doubts, 0)
    return boxes.having(score=score)


def _even_grass(pixels: np.ndarray) -> np.ndarray:
    red, green, blue = pixels.astype(np.int16).transpose(2, 0, 1)
    even = np.abs(green - np.roll(green, 1, 1)) + np.abs(green - np.roll(green, 1, 0)) < 14
    return even & (green > 0.9 * red) & (green > 1.1 * blue + 4) & (green > 30)


def _stands_on(ground: np.ndarray, players: Boxes) -> np.ndarray:
    """Whether there is any such ground within reach of each one's feet."""
    reach = 0.7 * players.sizes.max(1) + 1
    feet = np.stack([players.centres[:, 0], players.xyxy[:, 3]], 1)
    around = corners_of(feet, 2 * reach[:, None]).clip(0).astype(int)
    return np.array([ground[y0 : y1 + 1, x0 : x1 + 1].any() for x0, y0, x1, y1 in around], bool)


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
