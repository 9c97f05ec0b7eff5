"""Precision-recall and average-recall curves as one picture, with a panel for each label."""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from touchline.metrics.localisation import ProposalScores
from touchline.metrics.recognition import LabelScores

ZOOM = 2  # Pillow's lines have no smoothing, so all is drawn larger and then reduced
SIDE, LEFT, TOP, RIGHT, BELOW, LINE = (ZOOM * pixels for pixels in (240, 58, 52, 22, 46, 18))
PANELS_A_ROW, LONGEST_NAME = 4, 34
PAPER, INK, GRID = "#ffffff", "#141414", "#e0e0e0"
# Okabe and Ito's colours, which people with any colour vision tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")


class Curve(NamedTuple):
    """`values` run from 0 to 100, and lie evenly from `first` to 100."""

    score: float
    values: Sequence[float]
    first: float = 0.0


class Panel(NamedTuple):
    title: str
    examples: int
    axes: tuple[str, str]
    measure: str
    curves: dict[str, Curve]


def label_panels(rows: Mapping[str, LabelScores], suffix: str = "") -> list[Panel]:
    """One for each label that has examples, with a curve for each of `rows` that scores it."""
    panels: dict[str, Panel] = {}
    for name, scores in rows.items():
        for label, score in scores.labels.items():
            if score.average_precision is not None:
                new = Panel(label + suffix, score.examples, ("Recall", "Precision"), "AP", {})
                curve = Curve(score.average_precision, score.curve)
                panels.setdefault(label, new).curves[name] = curve
    return list(panels.values())


def recall_panel(rows: Mapping[str, ProposalScores]) -> Panel:
    curves = {name: Curve(scores.auc, scores.curve, 1) for name, scores in rows.items()}
    examples = max(scores.examples for scores in rows.values())
    return Panel("proposals", examples, ("Proposals a segment", "Average recall"), "AUC", curves)


def plot_curves(panels: Sequence[Panel]) -> Image.Image:
    names = list(dict.fromkeys(name for panel in panels for name in panel.curves))
    colours = {name: COLOURS[number % len(COLOURS)] for number, name in enumerate(names)}
    width, height = LEFT + SIDE + RIGHT, TOP + SIDE + BELOW + LINE * (len(names) + 1)
    count = max(1, len(panels))
    size = width * min(count, PANELS_A_ROW), height * math.ceil(count / PANELS_A_ROW)
    picture = Image.new("RGB", size, PAPER)
    for number, panel in enumerate(panels):
        row, column = divmod(number, PANELS_A_ROW)
        picture.paste(_draw(panel, colours, (width, height)), (column * width, row * height))
    return picture.reduce(ZOOM)


def _draw(panel: Panel, colours: Mapping[str, str], size: tuple[int, int]) -> Image.Image:
    picture = Image.new("RGB", size, PAPER)
    pen = ImageDraw.Draw(picture)
    title = _without_accents(panel.title)
    pen.text((LEFT, TOP - 2 * LINE), title, INK, ImageFont.load_default(15 * ZOOM), "lm")
    pen.font = ImageFont.load_default(12 * ZOOM)
    pen.text((LEFT, TOP - LINE), f"examples: {panel.examples:,}", INK, anchor="lm")
    _draw_axes(picture, pen, *panel.axes)
    for row, (name, curve) in enumerate(panel.curves.items()):
        points = map(_point, np.linspace(curve.first, 100, len(curve.values)), curve.values)
        pen.line(list(points), colours[name], 2 * ZOOM, "curve")
        y = TOP + SIDE + BELOW + (row + 0.5) * LINE
        pen.line([(LEFT - 1.4 * LINE, y), (LEFT - 0.4 * LINE, y)], colours[name], 3 * ZOOM)
        text = f"{panel.measure} {curve.score:.1f}  {_without_accents(name)[-LONGEST_NAME:]}"
        pen.text((LEFT, y), text, INK, anchor="lm")
    return picture


def _without_accents(text: str) -> str:
    """Pillow's own font would draw a box for each accented letter."""
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def _draw_axes(picture: Image.Image, pen: ImageDraw.ImageDraw, across: str, up: str) -> None:
    for value in range(0, 101, 25):
        x, y = _point(value, value)
        pen.line([(x, TOP), (x, TOP + SIDE)], GRID, ZOOM)
        pen.line([(LEFT, y), (LEFT + SIDE, y)], GRID, ZOOM)
        pen.text((x, TOP + SIDE + 0.7 * LINE), str(value), INK, anchor="mm")
        pen.text((LEFT - 0.3 * LINE, y), str(value), INK, anchor="rm")
    pen.text((LEFT + SIDE / 2, TOP + SIDE + 1.6 * LINE), across, INK, anchor="mm")
    title = Image.new("RGB", (SIDE, LINE), PAPER)
    ImageDraw.Draw(title).text((SIDE / 2, LINE / 2), up, INK, pen.font, "mm")
    picture.paste(title.rotate(90, expand=True), (LINE // 2, TOP))


def _point(across: float, up: float) -> tuple[float, float]:
    return LEFT + SIDE * across / 100, TOP + SIDE * (1 - up / 100)
