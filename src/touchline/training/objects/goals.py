"""Drawn goals. The labelled ones are few, and all seen from one league's high camera."""

import itertools

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter

from touchline.domain.boxes import Boxes, Kind
from touchline.training.objects.augment import log_uniform

WIDTH, HEIGHT, POST = 7.32, 2.44, 0.12  # metres
TOO_BRIGHT = 145  # for white posts to show against
FINE = 3  # drawn larger and reduced, as Pillow does not smooth lines
_MOUTH = np.array(
    [(-WIDTH / 2, 0, 0), (-WIDTH / 2, 0, HEIGHT), (WIDTH / 2, 0, HEIGHT), (WIDTH / 2, 0, 0)]
)


def draw_goal(crop: Image.Image, random: Generator) -> Boxes:
    """Draw posts, a crossbar and a net from any side but behind, and return the frame's box."""
    depth = random.uniform(1.2, 2.4)
    back = _MOUTH + np.outer([1, random.choice([1, 1, 0.35])], (0, depth, 0))[[0, 1, 1, 0]]
    line = _MOUTH[[0, 3]] * 8
    points = _seen(np.vstack([_MOUTH, back, line]), random)
    length = log_uniform(random, 36, 0.85 * crop.width)
    points *= length / np.ptp(points[:4], axis=0).max()
    extent = np.ptp(points[:4], axis=0)
    points += random.uniform(0, np.subtract(crop.size, extent)) - points[:4].min(0)
    corners = np.r_[points[:4].min(0), points[:4].max(0)]
    if np.asarray(crop.crop(corners.tolist()).convert("L")).mean() > TOO_BRIGHT:
        return Boxes.of()
    mouth, back, line = np.split(points * FINE, [4, 8])
    post = np.linalg.norm(mouth[0] - mouth[1]) * POST / HEIGHT * random.uniform(1.0, 1.7)

    white = random.uniform(225, 255) + random.normal(0, 4, 3)
    whiteness = Image.new("L", (crop.width * FINE, crop.height * FINE))
    draw = ImageDraw.Draw(whiteness)
    draw.line(line.ravel().tolist(), int(random.uniform(0, 190)), max(1, round(0.6 * post)))
    _draw_net(draw, mouth, back, random)
    draw.line(mouth.ravel().tolist(), 255, max(FINE, round(post)), "curve")
    mask = whiteness.reduce(FINE).filter(ImageFilter.BoxBlur(random.uniform(0, 0.5)))
    crop.paste(tuple(white.clip(0, 255).astype(int).tolist()), mask=mask)
    return Boxes.of(corners, Kind.GOAL)


def _seen(points: np.ndarray, random: Generator) -> np.ndarray:
    """From metres (along the goal line, behind it, up) to a picture, at no scale in particular."""
    turn, tilt = random.uniform(-1.25, 1.25), random.uniform(0, 0.42)
    along, behind, up = points.T
    across = along * np.cos(turn) - behind * np.sin(turn)
    away = along * np.sin(turn) + behind * np.cos(turn)
    down = -up * np.cos(tilt) - away * np.sin(tilt)
    return np.stack([across, down], 1) / (log_uniform(random, 35, 120) + away[:, None])


def _draw_net(
    draw: ImageDraw.ImageDraw, mouth: np.ndarray, back: np.ndarray, random: Generator
) -> None:
    haze = random.uniform(10, 95)
    walls = [np.array([mouth[a], mouth[b], back[b], back[a]]) for a, b in ((0, 1), (1, 2), (2, 3))]
    threads, meshed = random.integers(8, 26), random.random() < 0.5
    for wall in (back, *walls):
        draw.polygon(wall.ravel().tolist(), int(haze * random.uniform(0.7, 1.7)))
        for (a, b, c, d), share in itertools.product(
            (wall, np.roll(wall, 1, 0)) if meshed else (), np.linspace(0, 1, threads)
        ):
            draw.line([*a + share * (b - a), *d + share * (c - d)], int(haze + 70))
    draw.line([*mouth[0], *back[0], *back[3], *mouth[3]], int(random.uniform(haze, 220)), 2)
