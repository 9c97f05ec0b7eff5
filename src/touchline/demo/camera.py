"""Draws the play as one camera sees it."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw

from touchline.demo.play import HALF_LENGTH, HALF_WIDTH, KEEPERS, REFEREE, Play
from touchline.domain.boxes import NONE, Boxes, Kind
from touchline.domain.size import Size

PIXELS_A_METRE, GROUND = 7, np.array([120.0, 125.0])  # half the ground's length and width
SHIRTS = ["#e8c520"] + ["#c8202a"] * 10 + ["#20c0c8"] + ["#f2f2f2"] * 10 + ["#18181c"]
TEAMS = np.array([NONE if i in (*KEEPERS, REFEREE) else i // 11 for i in range(len(SHIRTS))])
_GOAL = np.array([(1, -3.66, 0), (1, -3.66, 2.44), (1, 3.66, 2.44), (1, 3.66, 0)])
SKIN, HAIR, SHORTS, WHITE = "#c8966e", "#2a1c14", "#1c2244", "#ffffff"


@dataclass(frozen=True)
class Camera:
    """A camera that follows the action.

    Attributes:
        offset: Where it stands, from the point that it looks at.
        metres: How much the picture's height takes in at that point.
        follows: How much of the action's x and y it follows; 0 is a fixed camera.
    """

    offset: tuple[float, float, float]
    metres: float
    follows: tuple[float, float] = (1, 1)

    def look(self, play: Play, time: float, size: Size) -> tuple[Image.Image, Boxes]:
        projection = self._projection(np.array([*play.action(time) * self.follows, 0.9]), size)
        picture = _backdrop(_to_texture(projection), size).copy()
        draw = ImageDraw.Draw(picture)

        def shown(points: np.ndarray) -> np.ndarray:
            """Each point's column, row and depth."""
            seen = points @ projection[:, :3].T + projection[:, 3]
            return np.column_stack([seen[:, :2] / seen[:, 2:], seen[:, 2]])

        focal, rows = size[1] * np.linalg.norm(self.offset) / self.metres, []
        for side in (-1, 1):
            if (frame := shown(_GOAL * [side * HALF_LENGTH, 1, 1]))[:, 2].min() > 5:
                draw.line(frame[:, :2].ravel().tolist(), WHITE, round(focal / frame[0, 2] / 8) or 1)
                rows.append((*frame[:, :2].min(0), *frame[:, :2].max(0), Kind.GOAL, NONE))
        places, leans = play.people(time)
        feet = shown(np.pad(places, ((0, 0), (0, 1))))
        for who in np.argsort(-feet[:, 2])[: (feet[:, 2] > 8).sum()]:
            scale = focal / feet[who, 2]
            if -2 * scale < feet[who, 0] < size[0] + 2 * scale:
                box = _person(draw, feet[who, :2], scale, leans[who], 7 * time + who, SHIRTS[who])
                rows.append((*box, Kind.PLAYER, TEAMS[who]))
        ((x, y, depth),) = shown(play.ball(time)[None] + [0, 0, 0.13])
        if depth > 8:
            draw.circle((x, y), radius := max(1.5, 0.13 * focal / depth), WHITE)
            rows.append((x - radius, y - radius, x + radius, y + radius, Kind.BALL, NONE))
        table = np.reshape(rows, (-1, 6))
        xyxy = table[:, :4].clip(0, [*size, *size])
        return picture, Boxes.of(xyxy, table[:, 4], team=table[:, 5])[
            np.flatnonzero((xyxy[:, 2:] > xyxy[:, :2]).all(1))
        ]

    def _projection(self, target: np.ndarray, size: Size) -> np.ndarray:
        distance = np.linalg.norm(self.offset)
        ahead = -np.array(self.offset) / distance
        right = np.array([ahead[1], -ahead[0], 0]) / np.hypot(*ahead[:2])
        axes, focal = np.array([right, np.cross(ahead, right), ahead]), size[1] * distance
        lens = np.diag([focal / self.metres, focal / self.metres, 1])
        lens[:2, 2] = np.divide(size, 2)
        return lens @ np.column_stack([axes, -axes @ (target + self.offset)])


MAIN = Camera((0, -75, 27), 24, (0.95, 0.5))
FIXED = Camera((0, -120, 62), 62, (0, 0))
CLOSE_UPS = (Camera((8, -38, 8), 3.2), Camera((36, 9, 7), 2.7), Camera((-20, 30, 7), 3.8))


def _to_texture(projection: np.ndarray) -> tuple[float, ...]:
    to_metres = np.linalg.inv(projection[:, [0, 1, 3]])
    to_texture = np.array([[1, 0, GROUND[0]], [0, 1, GROUND[1]], [0, 0, 1 / PIXELS_A_METRE]])
    warp = to_texture @ to_metres
    return tuple((warp / warp[2, 2]).ravel()[:8].tolist())


@lru_cache(1)  # a fixed camera's never changes
def _backdrop(warp: tuple[float, ...], size: Size) -> Image.Image:
    return _ground().transform(size, Image.Transform.PERSPECTIVE, warp, Image.Resampling.BILINEAR)


@cache
def _ground() -> Image.Image:
    """The mown pitch with its lines, and a crowd around it."""
    random, size = np.random.default_rng(0), tuple((2 * GROUND * PIXELS_A_METRE).astype(int))
    x, y = np.meshgrid(*((np.arange(side) - side / 2) / PIXELS_A_METRE for side in size))
    grass = (1 + 0.08 * np.sign(np.sin(x * np.pi / 5.25)))[..., None] * [84, 126, 56]
    grass += random.normal(0, 5, (*x.shape, 1))
    fans = random.uniform(10, 130, (size[1] // 3 + 1, size[0] // 3 + 1, 1))
    fans = (fans * random.uniform(0.7, 1.3, (*fans.shape[:2], 3))).repeat(3, 0).repeat(3, 1)
    stands = ((abs(x) > HALF_LENGTH + 6) | (abs(y) > HALF_WIDTH + 4))[..., None]
    image = Image.fromarray(np.where(stands, fans[: size[1], : size[0]], grass).astype(np.uint8))
    draw = ImageDraw.Draw(image)
    for side in (-1, 1):
        for depth, half in ((HALF_LENGTH, HALF_WIDTH), (16.5, 20.16), (5.5, 9.16)):
            left, right = sorted([side * HALF_LENGTH, side * (HALF_LENGTH - depth)])
            corners = (np.array([[left, -half], [right, half]]) + GROUND) * PIXELS_A_METRE
            draw.rectangle(corners.ravel().tolist(), outline="#dce6d2")
    draw.circle((GROUND * PIXELS_A_METRE).tolist(), 9.15 * PIXELS_A_METRE, outline="#dce6d2")
    return image


def _person(
    draw: ImageDraw.ImageDraw, feet: np.ndarray, scale: float, lean: float, phase: float, shirt: str
) -> tuple[float, ...]:
    """Draw somebody running, `scale` pixels to the metre, and return their box."""
    step, turn, origin = np.sin(phase), np.exp(1j * lean) * scale, complex(*feet)
    limbs = [(SKIN, 0.15, -0.9j, side * 0.18 * step - 0.45j) for side in (-1, 1)]
    limbs += [(shirt, 0.13, s * 0.18 * step - 0.45j, s * 0.3 * step - 0.05j) for s in (-1, 1)]
    limbs += [(SKIN, 0.1, s * 0.2 - 1.42j, s * (0.33 + 0.08 * step) - 0.95j) for s in (-1, 1)]
    limbs += [(SHORTS, 0.4, -0.68j, -1j), (shirt, 0.43, -0.97j, -1.5j)]
    points = []
    for colour, width, *ends in limbs:
        points += (ends := [origin + end * turn for end in ends])
        draw.line([(end.real, end.imag) for end in ends], colour, round(width * scale) or 1)
    for colour, height in ((HAIR, -1.69j), (SKIN, -1.63j)):
        head = origin + height * turn
        draw.circle((head.real, head.imag), 0.11 * scale, colour)
    outline = np.array([*points, origin, origin - 1.8j * turn])
    return outline.real.min(), outline.imag.min(), outline.real.max(), outline.imag.max()
