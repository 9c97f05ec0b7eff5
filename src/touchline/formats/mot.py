"""MOTChallenge's text files. Frames and classes count from 1; a box is left, top, width, height."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from touchline.domain.boxes import Boxes, Kind


def mot_results(boxes: Boxes, frame_numbers: np.ndarray) -> Iterator[str]:
    """A tracker's ten columns. They have no class, so only players are written.

    Args:
        frame_numbers: The video's own number, from 0, of each frame that was looked at.
    """
    players = boxes.only(Kind.PLAYER)
    for start, score in zip(_starts(players, frame_numbers), players.score, strict=True):
        yield f"{start},{score:.3f},-1,-1,-1\n"


def write_mot_archive(path: Path, boxes: Boxes, frame_numbers: np.ndarray) -> None:
    """Every kind, as CVAT imports it (MOT 1.1). A filled-in box has a visibility of 0."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("gt/labels.txt", "".join(f"{kind.label}\n" for kind in Kind))
        with archive.open("gt/gt.txt", "w") as file:
            rows = zip(_starts(boxes, frame_numbers), boxes.kind, boxes.filled, strict=True)
            for start, kind, filled in rows:
                file.write(f"{start},1,{kind + 1},{int(not filled)}\n".encode())


def _starts(boxes: Boxes, frame_numbers: np.ndarray) -> Iterator[str]:
    for frame, track, xywh in zip(frame_numbers[boxes.frame], boxes.track, boxes.xywh, strict=True):
        yield f"{frame + 1},{track}," + ",".join(f"{value:.2f}" for value in xywh)
