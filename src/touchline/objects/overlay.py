"""Draws tracks for people to watch: a ring at each player's feet, numbers, and the ball's trail."""

import colorsys
import itertools
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from touchline.domain.boxes import NONE, Boxes, Kind, Role
from touchline.domain.size import size_of
from touchline.objects.detector import SURE
from touchline.objects.tracks import Tracks

Colour = tuple[int, int, int]

TRAIL_SECONDS = 0.7
BALL, GOAL, NO_TEAM = (255, 225, 40), (255, 255, 255), (150, 150, 150)
BLACK, WHITE = (20, 20, 20), (255, 255, 255)
FINE = 3  # Pillow does not smooth shapes, so they are drawn larger and reduced
_ROLE_NAMES: dict[int, str] = {Role.GOALKEEPER: "GK", Role.REFEREE: "REF"}


def draw_tracks(pixels: np.ndarray, tracks: Tracks, time: float = 0.0) -> np.ndarray:
    """A copy of the picture at `time`, which may be of any size, with its markers."""
    picture, scale = Image.fromarray(pixels), np.divide(size_of(pixels), tracks.size)
    unit = max(0.6, (picture.width * picture.height / (1280 * 720)) ** 0.5)
    shown, colours = _shown(tracks, time).moved(scale), _marker_colours(tracks.colours)
    for corners in shown.only(Kind.GOAL).xyxy:
        _draw_goal(picture, corners, unit)
    players = shown.only(Kind.PLAYER)
    for row in np.argsort(players.xyxy[:, 3]):
        _draw_player(picture, players.xyxy[row], *_look(players, row, colours), unit)
    if len(ball := shown.only(Kind.BALL)[:1]):
        _draw_ball(picture, ball, _trail(tracks, ball, time) * scale, unit)
    return np.asarray(picture)


@dataclass(frozen=True)
class Marker:
    """`corners` are left, top, right and bottom, as shares of the picture."""

    corners: list[float]
    colour: Colour
    label: str


def markers(tracks: Tracks, time: float) -> list[Marker]:
    """What `draw_tracks` marks at `time`, for whoever draws it themselves."""
    shown, colours = _shown(tracks, time), _marker_colours(tracks.colours)
    corners = (shown.xyxy / np.tile(tracks.size, 2)).round(4).tolist()
    return [Marker(corners[row], *_look(shown, row, colours)) for row in range(len(shown))]


def _shown(tracks: Tracks, time: float) -> Boxes:
    boxes = tracks.at(time)
    return boxes[(boxes.track != NONE) | (boxes.score >= SURE)]


def _look(boxes: Boxes, row: int, teams: list[Colour]) -> tuple[Colour, str]:
    if boxes.kind[row] != Kind.PLAYER:
        return (BALL, "") if boxes.kind[row] == Kind.BALL else (GOAL, "GOAL")
    colour = NO_TEAM if boxes.team[row] == NONE else teams[boxes.team[row]]
    number = "" if boxes.track[row] == NONE else str(boxes.track[row])
    return colour, _ROLE_NAMES.get(boxes.role[row], number)


def _marker_colours(shirts: np.ndarray) -> list[Colour]:
    """Shirts look dull from afar, so a marker is the pure form of one; or white and black."""
    colours = []
    for shirt in shirts:
        hue, saturation, value = colorsys.rgb_to_hsv(*shirt / 255)
        red, green, blue = (round(255 * each) for each in colorsys.hsv_to_rgb(hue, 0.85, 0.95))
        plain = saturation < 0.25 or value < 0.3
        colours.append((WHITE if value > 0.55 else BLACK) if plain else (red, green, blue))
    if len(colours) == 2 and np.abs(np.diff(colours, axis=0)).max() < 90:
        return [WHITE, BLACK]
    return colours


def _trail(tracks: Tracks, ball: Boxes, time: float) -> np.ndarray:
    recent = tracks.boxes.in_frames(tracks.frame_at(time - TRAIL_SECONDS), ball.frame[0] + 1)
    return recent[(recent.track == ball.track[0]) & (recent.track != NONE)].centres


class _Patch:
    """A transparent sheet over a region, drawn on in the picture's own coordinates."""

    def __init__(self, points: np.ndarray, margin: float) -> None:
        points = points.reshape(-1, 2)
        self.origin = np.floor(points.min(0) - margin).astype(int)
        width, height = (np.ceil(points.max(0) + margin).astype(int) - self.origin) * FINE
        self.sheet = Image.new("RGBA", (width, height))
        self.draw = ImageDraw.Draw(self.sheet)

    def place(self, *coordinates: float) -> list[float]:
        return ((np.reshape(coordinates, (-1, 2)) - self.origin) * FINE).ravel().tolist()

    def lay_on(self, picture: Image.Image) -> None:
        sheet = self.sheet.reduce(FINE)
        picture.paste(sheet, tuple(self.origin.tolist()), sheet)


def _draw_player(
    picture: Image.Image, corners: np.ndarray, colour: Colour, label: str, unit: float
) -> None:
    left, top, right, foot = corners
    middle, radius = (left + right) / 2, max(0.36 * (foot - top), 0.5 * (right - left))
    ring = np.array([middle - radius, foot - 0.38 * radius, middle + radius, foot + 0.3 * radius])
    patch = _Patch(ring, 2)
    line = round(FINE * max(2 * unit, radius / 25))
    patch.draw.arc(patch.place(*ring), -50, 230, colour, line)
    patch.lay_on(picture)
    if label:
        tag = _tag(label, colour, round(11 * unit))
        down = min(round(ring[3] + unit), picture.height - tag.height)
        picture.paste(tag, (round(middle - tag.width / 2), down), tag)


@lru_cache(256)
def _tag(label: str, colour: Colour, height: int) -> Image.Image:
    font = ImageFont.load_default(height * FINE)
    size = round(font.getlength(label) / FINE + 0.6 * height) * FINE, round(1.2 * height) * FINE
    tag = Image.new("RGBA", size)
    draw = ImageDraw.Draw(tag)
    draw.rounded_rectangle((0, 0, *size), size[1] / 3, (*colour, 230))
    ink = BLACK if np.dot(colour, (0.3, 0.59, 0.11)) > 140 else WHITE
    draw.text((size[0] / 2, size[1] / 2), label, ink, font, "mm", stroke_width=1)
    return tag.reduce(FINE)


def _draw_ball(picture: Image.Image, ball: Boxes, trail: np.ndarray, unit: float) -> None:
    """A ball that was filled in gets a broken ring."""
    (centre,), radius = ball.centres, 0.6 * ball.sizes.max() + 3 * unit
    points = np.vstack([trail, centre])
    patch = _Patch(points, radius + 3 * unit)
    for index, (start, end) in enumerate(itertools.pairwise(points), 1):
        fresh = index / len(points)
        width = round(FINE * unit * (1 + 2.5 * fresh))
        patch.draw.line(patch.place(*start, *end), (*BALL, round(40 + 190 * fresh)), width)
    ring = patch.place(*centre - radius, *centre + radius)
    patch.draw.ellipse(ring, (0, 0, 0, 0))
    for angle in range(0, 360, 60):
        patch.draw.arc(ring, angle, angle + (30 if ball.filled[0] else 60), BALL, round(5 * unit))
    patch.lay_on(picture)


def _draw_goal(picture: Image.Image, corners: np.ndarray, unit: float) -> None:
    left, top, right, bottom = corners.round().tolist()
    draw = ImageDraw.Draw(picture, "RGBA")
    draw.rectangle((left, top, right, bottom), None, (*GOAL, 150), round(1.5 * unit))
    tag = _tag("GOAL", GOAL, round(10 * unit))
    picture.paste(tag, (int(left), max(0, int(top) - tag.height)), tag)
