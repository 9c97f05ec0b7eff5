"""Changes of colour and sharpness, pasted balls, clutter, and pictures with no football in them."""

import io
import string

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

from touchline.domain.boxes import Boxes, Kind, corners_of

LUMA = np.array([0.299, 0.587, 0.114])
BALL_MARGIN = 1.3
SPECK = 9  # pixels
BALL_SHARE_OF_HEIGHT = 0.21  # as boxed, which includes the blur


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def recolour(crop: Image.Image, random: Generator) -> Image.Image:
    """Other kits, other grass, other light."""
    if random.random() < 0.3:
        crop = _other_kits(crop, random)
    turn = random.normal(0, 0.2) if random.random() < 0.94 else random.uniform(-np.pi, np.pi)
    grey, across = np.tile(LUMA, (3, 1)), np.cross(np.eye(3), np.full(3, 3**-0.5))
    hue = (np.cos(turn) * np.eye(3) + np.sin(turn) * across) @ (np.eye(3) - grey)
    contrast, gain = log_uniform(random, 0.65, 1.35), log_uniform(random, 0.7, 1.3)
    gains = gain * np.exp(random.normal(0, 0.05, (3, 1)))
    matrix = gains * contrast * (grey + log_uniform(random, 0.55, 1.5) * hue)
    return crop.convert("RGB", tuple(np.hstack([matrix, gains * 110 * (1 - contrast)]).ravel()))


def _other_kits(crop: Image.Image, random: Generator) -> Image.Image:
    """Shuffle the colours of everything but the grass."""
    bands = red, green, blue = crop.split()
    greenness = ImageChops.subtract(green, ImageChops.lighter(red, blue), 1 / 12, 96)
    shuffled = Image.merge("RGB", [bands[index] for index in random.permutation(3)])
    return Image.composite(crop, shuffled, greenness)


def degrade(crop: Image.Image, random: Generator, smallest: float = np.inf) -> Image.Image:
    """A small or a soft source, a panning camera, sharpening, grain and compression.

    Args:
        smallest: The height of the smallest player, who must stay more than a speck.
    """
    side, choice = crop.width, random.random()
    if choice < 0.25:
        small = round(side / random.uniform(1.2, np.clip(smallest / SPECK, 1.2, 3.4)))
        crop = _compress(crop.resize((small, small), Image.Resampling.BILINEAR), random)
        return crop.resize((side, side), Image.Resampling.BILINEAR)
    if choice < 0.33:
        crop = crop.filter(ImageFilter.BoxBlur((random.uniform(0.5, 2.5), 0)))
    elif choice < 0.43:
        crop = crop.filter(ImageFilter.UnsharpMask(1, int(random.integers(40, 160)), 0))
    elif choice < 0.48:
        grain = random.normal(0, random.uniform(2, 9), (side, side, 1))
        crop = Image.fromarray((np.asarray(crop) + grain).clip(0, 255).astype(np.uint8))
    return _compress(crop, random) if random.random() < 0.25 else crop


def _compress(crop: Image.Image, random: Generator) -> Image.Image:
    stored = io.BytesIO()
    crop.save(stored, "JPEG", quality=int(random.integers(35, 95)))
    return Image.open(stored)


def cut_out_ball(picture: Image.Image, corners: np.ndarray) -> Image.Image | None:
    """A ball with what is around it made transparent, or None unless that is plain."""
    region = corners_of((corners[:2] + corners[2:]) / 2, (corners[2:] - corners[:2]) * BALL_MARGIN)
    if region.min() < 0 or (region[2:] > picture.size).any():
        return None
    patch = picture.resize((32, 32), Image.Resampling.BICUBIC, tuple(region))
    pixels = np.asarray(patch, np.float32)
    radius = np.hypot(*np.mgrid[-1:1:32j, -1:1:32j]) * BALL_MARGIN
    ground = pixels[radius > 1.2]
    if ground.std(0).max() > 14:
        return None
    unlike_ground = np.abs(pixels - np.median(ground, 0)).max(2) / 40
    opacity = np.maximum(unlike_ground, (0.7 - radius) * 5).clip(0, 1)
    opacity *= ((1.2 - radius) * 5).clip(0, 1)
    patch.putalpha(Image.fromarray((opacity * 255).astype(np.uint8)))
    return patch


def paste_ball(crop: Image.Image, ball: Image.Image, player: Boxes, random: Generator) -> Boxes:
    """Put `ball` at a player's feet or in the air nearby, and return its box."""
    (centre,), height = player.centres, player.sizes.max()
    reach = height * (0.25 if random.random() < 0.5 else 1.0)
    centre = centre + np.array([0, 0.4 * height]) + random.normal(0, (reach, 0.6 * reach))
    diameter = max(4.5, BALL_SHARE_OF_HEIGHT * height * (36 / height) ** 0.25)
    size = diameter * np.exp(random.normal(0, 0.12) + random.normal(0, 0.07, 2)) * BALL_MARGIN
    size = size.round().astype(int)
    ball = ball.rotate(90 * int(random.integers(4))).resize(tuple(size), Image.Resampling.BICUBIC)
    left, top = (centre - size / 2).round().astype(int)
    crop.paste(ball, (left, top), ball)
    return Boxes.of(corners_of((left, top) + size / 2, size / BALL_MARGIN), Kind.BALL)


def no_football(side: int, random: Generator) -> Image.Image:
    """Clouds, static, stripes and lettering: what titles, graphics and test cards are made of."""
    cells = [round(log_uniform(random, 1, side)) for _ in range(2)]
    noise = random.normal(random.uniform(0, 255, 3), log_uniform(random, 2, 120), (*cells, 3))
    smoothing = Image.Resampling.BICUBIC if random.random() < 0.6 else Image.Resampling.NEAREST
    picture = Image.fromarray(noise.clip(0, 255).astype(np.uint8)).resize((side, side), smoothing)
    _scribble(picture, random)
    return picture


def add_clutter(crop: Image.Image, boxes: Boxes, random: Generator) -> None:
    """A broadcaster's graphic, or worn grass and litter, anywhere but on `boxes`."""
    layer = Image.new("RGBA", crop.size)
    draw = ImageDraw.Draw(layer)
    if random.random() < 0.5:
        badge = Image.new("RGBA", crop.size, (*_any_colour(random), 255 * int(random.integers(2))))
        for _ in range(3):
            _scribble(badge, random)
        size = round(log_uniform(random, 12, 140)), round(log_uniform(random, 14, 60))
        layer.paste(badge.resize(size), tuple(random.integers(-10, crop.width - 20, 2).tolist()))
    else:
        for _ in range(random.integers(2, 14)):
            mark = corners_of(random.random(2) * crop.size, random.uniform(1, (5, 9)))
            shade = np.array([1, 0.95, 0.7]) * random.uniform(0, 230)
            draw.ellipse(
                mark.tolist(), (*shade.astype(int).tolist(), int(random.integers(50, 170)))
            )
        layer = layer.filter(ImageFilter.BoxBlur(random.uniform(0.3, 1.2)))
    for corners in boxes.xyxy.tolist():
        ImageDraw.Draw(layer).rectangle(corners, (0, 0, 0, 0))
    crop.paste(layer, mask=layer)


def _any_colour(random: Generator) -> tuple[int, ...]:
    return tuple(random.choice([0, 255, *random.integers(256, size=2)], 3).tolist())


def _scribble(picture: Image.Image, random: Generator) -> None:
    draw, side = ImageDraw.Draw(picture), picture.width
    for _ in range(random.integers(6)):
        colour = _any_colour(random)
        corners = np.sort(random.uniform(-0.2, 1.2, (2, 2)) * side, 0).ravel().tolist()
        if random.random() < 0.5:
            letters = random.choice([*string.ascii_letters, *string.digits, *" .:- "], 8)
            font = ImageFont.load_default(log_uniform(random, 10, 90))
            draw.text((corners[0], corners[1]), "".join(letters), colour, font)
        else:
            (draw.rectangle, draw.ellipse, draw.line)[random.integers(3)](corners, colour)
