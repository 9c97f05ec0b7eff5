"""Confusion matrices as a picture, with each class's recall and precision."""

from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from touchline.metrics.fouls import TaskScores

CELL, NAMES, TITLE = 56, 190, 96
PAPER, INK, BLUE = (255, 255, 255), (20, 20, 20), (8, 69, 148)


def plot_confusion(tasks: Mapping[str, TaskScores]) -> Image.Image:
    """The tasks side by side. A cell's shade is its share of the true class."""
    panels = [_panel(title, scores) for title, scores in tasks.items()]
    size = sum(panel.width for panel in panels), max(panel.height for panel in panels)
    picture, left = Image.new("RGB", size, PAPER), 0
    for panel in panels:
        picture.paste(panel, (left, 0))
        left += panel.width
    return picture


def _panel(title: str, scores: TaskScores) -> Image.Image:
    confusion, count = np.array(scores.confusion), len(scores.classes)
    panel = Image.new("RGB", (NAMES + (count + 2) * CELL, TITLE + (count + 1) * CELL), PAPER)
    pen = ImageDraw.Draw(panel)
    pen.font = ImageFont.load_default(16)
    pen.text((16, 14), f"{title}\ntrue class by row, predicted by column", INK)
    for index, (name, support) in enumerate(zip(scores.classes, scores.support, strict=True)):
        pen.text((16, TITLE + (index + 0.5) * CELL), f"{index + 1}  {name}", INK, anchor="lm")
        pen.text((NAMES + (index + 0.5) * CELL, TITLE - 16), str(index + 1), INK, anchor="mm")
        for column, times in enumerate(confusion[index]):
            _cell(pen, index, column, str(times), times / max(support, 1))
        _cell(pen, index, count, _percent(confusion[index, index], support))
        _cell(pen, count, index, _percent(confusion[index, index], confusion[:, index].sum()))
    pen.text((NAMES + (count + 0.5) * CELL, TITLE - 16), "recall", INK, anchor="mm")
    pen.text((16, TITLE + (count + 0.5) * CELL), "precision", INK, anchor="lm")
    return panel


def _cell(
    pen: ImageDraw.ImageDraw, row: int, column: int, text: str, share: float | None = None
) -> None:
    left, top = NAMES + column * CELL, TITLE + row * CELL
    if share is not None:
        shade = tuple(round(245 + (channel - 245) * share) for channel in BLUE)
        pen.rectangle((left, top, left + CELL - 2, top + CELL - 2), shade)
    colour = PAPER if share and share > 0.5 else INK
    pen.text((left + CELL / 2, top + CELL / 2), text, colour, anchor="mm")


def _percent(part: int, total: int) -> str:
    return f"{part / total:.0%}" if total else "-"
