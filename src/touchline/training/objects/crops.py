"""Square crops to learn from. Most of a wide frame is grass, so crops are aimed at objects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from PIL import Image
from torch.utils.data import Dataset

from touchline.domain.boxes import Boxes, Kind, LabelledPicture
from touchline.domain.size import Size, scaled
from touchline.objects.datasets import read_at_size
from touchline.objects.scaling import SIZES, working_scale
from touchline.training.objects import augment
from touchline.training.objects.augment import log_uniform
from touchline.training.objects.goals import draw_goal

AIMS = {Kind.PLAYER: 0.47, Kind.BALL: 0.16, Kind.GOAL: 0.08, None: 0.29}
"""The share of crops aimed at each kind, and at no object."""
NO_FOOTBALL = 0.03
SMALLEST = {Kind.PLAYER: 14, Kind.BALL: 5, Kind.GOAL: 30}
LARGEST_ZOOM = 3.2
PICTURES_KEPT = 900  # decoded, at up to 3.7 MB each
BALLS_KEPT = 400
_LARGEST = np.array([SIZES[kind][1] for kind in Kind])


@dataclass(frozen=True)
class Crop:
    """`pixels` has shape (side, side, 3). The rest is as in a `LabelledPicture`."""

    pixels: np.ndarray
    boxes: Boxes
    ignored: Boxes
    kinds: frozenset[Kind]


@lru_cache(PICTURES_KEPT)
def _decoded(path: Path, size: Size) -> Image.Image:
    return Image.fromarray(read_at_size(path, size))


def _no_larger_than_needed(picture: LabelledPicture) -> LabelledPicture:
    scale = min(1.0, working_scale(picture.size))
    size = scaled(picture.size, scale)
    boxes, ignored = (part.moved(scale).clipped(size) for part in (picture.boxes, picture.ignored))
    return replace(picture, size=size, boxes=boxes[boxes.sizes.min(1) >= 1], ignored=ignored)


class Crops(Dataset[Crop]):
    """`count` random crops of `pictures`. With `fixed`, each index always gives the same one."""

    def __init__(
        self, pictures: Sequence[LabelledPicture], side: int, count: int, fixed: bool = False
    ) -> None:
        self.pictures = [_no_larger_than_needed(picture) for picture in pictures]
        self.side, self.count, self.fixed = side, count, fixed
        odds = {aim: self._odds(aim) for aim in AIMS}
        self.odds = {aim: each / each.sum() for aim, each in odds.items() if each.any()}
        self.draws_goals = Kind.GOAL in self.odds and not fixed
        self.balls = [] if fixed else self._cut_out_balls()

    def _odds(self, aim: Kind | None) -> np.ndarray:
        """Busy pictures are drawn more often. Every kind's data set gives its share of ground."""
        busy = np.array([max(1, len(picture.boxes)) ** 0.68 for picture in self.pictures])
        if aim is not None:
            return busy * [aim in picture.boxes.kind for picture in self.pictures]
        labelled = np.array([[kind in each.kinds for kind in Kind] for each in self.pictures])
        odds = labelled * busy[:, None]
        return (odds / odds.sum(0).clip(1)).sum(1)

    def _cut_out_balls(self) -> list[Image.Image]:
        balls = [(each, box) for each in self.pictures for box in each.boxes.only(Kind.BALL).xyxy]
        cut = (
            augment.cut_out_ball(_decoded(picture.path, picture.size), corners)
            for picture, corners in balls[:: len(balls) // BALLS_KEPT or 1]
        )
        return [ball for ball in cut if ball]

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> Crop:
        random = np.random.default_rng(index if self.fixed else int(torch.randint(2**62, ())))
        if random.random() < NO_FOOTBALL:
            image = augment.degrade(augment.no_football(self.side, random), random)
            return Crop(np.array(image), Boxes.of(), Boxes.of(), frozenset(Kind))
        shares = np.array([AIMS[aim] for aim in self.odds])
        aim = list(self.odds)[random.choice(len(shares), p=shares / shares.sum())]
        picture = self.pictures[random.choice(len(self.pictures), p=self.odds[aim])]
        centre, zoom = self._aim(picture, aim, random)
        # A goal's shape depends on where the camera stands, so it is stretched the most.
        stretch = np.exp(random.normal(0, 0.16 if aim is Kind.GOAL else 0.04) * np.array([1, -1]))
        image, boxes, ignored = self._cut(picture, centre, zoom * stretch, random)
        if self.balls and Kind.BALL in picture.kinds and random.random() < 0.25:
            boxes = self._with_ball(image, boxes, random)
        goalless = Kind.GOAL in picture.kinds and Kind.GOAL not in ignored.kind
        goalless &= not boxes.only(Kind.GOAL).clipped(image.size).areas.any()
        if self.draws_goals and aim is None and goalless and random.random() < 0.4:
            boxes = Boxes.join([boxes, draw_goal(image, random)])
        if not self.fixed and random.random() < 0.85:
            if random.random() < 0.14:
                augment.add_clutter(image, boxes, random)
            smallest = boxes.only(Kind.PLAYER).sizes.max(1).min(initial=np.inf)
            image = augment.degrade(augment.recolour(image, random), random, smallest)
        return Crop(np.array(image), *self._learnable(boxes, ignored), picture.kinds)

    def _aim(
        self, picture: LabelledPicture, aim: Kind | None, random: Generator
    ) -> tuple[np.ndarray, float]:
        """The crop's centre in the picture, and its zoom."""
        natural = working_scale(picture.size) * log_uniform(random, 0.8, 1.25)
        if aim is None:
            zoom = natural if random.random() < 0.5 else natural * log_uniform(random, 0.14, 2)
            return random.random(2) * picture.size, min(zoom, LARGEST_ZOOM)
        choices = picture.boxes.only(aim)
        target = choices[[int(random.integers(len(choices)))]]
        length, largest = target.sizes.max(), SIZES[aim][1]
        zoom = natural
        if length * natural > largest:
            zoom = log_uniform(random, 1.2 * SIZES[aim][0], largest) / length
        elif random.random() < 0.5:
            most = min(largest / length, LARGEST_ZOOM)
            zoom = log_uniform(random, min(SMALLEST[aim] / length, most), most)
        play = np.maximum(self.side - 0.8 * zoom * target.sizes[0], 24) / 2
        return target.centres[0] + random.uniform(-play, play) / zoom, zoom

    def _cut(
        self, picture: LabelledPicture, centre: np.ndarray, scale: np.ndarray, random: Generator
    ) -> tuple[Image.Image, Boxes, Boxes]:
        size, reach = np.array(picture.size), self.side / scale
        # Stay inside a picture that is large enough; surround a smaller one with its own colour.
        start = (centre - reach / 2).clip(np.minimum(size - reach, 0), np.maximum(size - reach, 0))
        low, high = start.clip(0), (start + reach).clip(max=size)
        extent = ((high - low) * scale).round().astype(int).clip(1)
        place = ((low - start) * scale).round().astype(int)
        smoothing = Image.Resampling.BICUBIC if scale[0] > 0.6 else Image.Resampling.BOX
        part = _decoded(picture.path, picture.size).resize(tuple(extent), smoothing, (*low, *high))
        image = Image.new("RGB", (self.side, self.side), part.getpixel((0, part.height - 1)))
        image.paste(part, tuple(place))
        scale = extent / (high - low)
        shift = place - low * scale
        if random.random() < 0.5:
            image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
            scale, shift = scale * (-1, 1), shift * (-1, 1) + (self.side, 0)
        boxes, ignored = (each.moved(scale, shift) for each in (picture.boxes, picture.ignored))
        return image, boxes, ignored

    def _with_ball(self, image: Image.Image, boxes: Boxes, random: Generator) -> Boxes:
        inside = ((boxes.centres > 0) & (boxes.centres < self.side)).all(1)
        fits = (boxes.sizes.max(1) > 18) & (boxes.sizes.max(1) < SIZES[Kind.PLAYER][1])
        players = np.flatnonzero(inside & fits & (boxes.kind == Kind.PLAYER))
        if not len(players):
            return boxes
        ball, player = self.balls[random.integers(len(self.balls))], random.choice(players, 1)
        return Boxes.join([boxes, augment.paste_ball(image, ball, boxes[player], random)])

    def _learnable(self, boxes: Boxes, ignored: Boxes) -> tuple[Boxes, Boxes]:
        """Split what the crop shows into what must be found, and what may be.

        Something far too large is background, so that its parts are not taken for small things.
        """
        both, frame = Boxes.join([boxes, ignored]), (self.side, self.side)
        shown, length = both.clipped(frame), both.sizes.max(1)
        share, oversize = shown.areas / both.areas.clip(1e-6), length / _LARGEST[both.kind]
        tiny = length < 0.75 * np.array([SMALLEST[kind] for kind in Kind])[both.kind]
        wanted = (np.arange(len(both)) < len(boxes)) & (share > 0.45) & (oversize < 1.15) & ~tiny
        return shown[wanted], shown[~wanted & (share > 0.1) & (oversize < 1.5)]
