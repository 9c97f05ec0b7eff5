"""Writes tracks as COCO and MOT files.

Neither format has a clock. `frame_rate` is the video's, by which times become frame numbers;
without it, the frames that were looked at are taken to be all of the video's.
"""

from fractions import Fraction
from pathlib import Path
from typing import TextIO

import numpy as np

from touchline.domain.boxes import NONE, Boxes, Kind
from touchline.formats import coco, mot
from touchline.objects.tracks import Tracks

Rate = float | Fraction | None


def write_tracks_coco(file: TextIO, tracks: Tracks, frame_rate: Rate = None) -> None:
    """Each frame that was looked at is an image, named as CVAT names a video's frames."""
    width, height = tracks.size
    images = (
        {"file_name": f"frame_{number:06}.png", "width": width, "height": height}
        | {"frame": int(number), "time": round(float(time), 4)}
        for number, time in zip(_frame_numbers(tracks, frame_rate), tracks.times, strict=True)
    )
    shirts = ("#" + colour.tobytes().hex() for colour in tracks.colours)
    info = {"description": coco.DETECTED, "teams": dict(zip(coco.TEAMS, shirts, strict=False))}
    coco.write_coco(file, info, Kind, images, coco.annotations(tracks.boxes))


def write_tracks_mot(file: TextIO, tracks: Tracks, frame_rate: Rate = None) -> None:
    file.writelines(mot.mot_results(_tracked(tracks), _frame_numbers(tracks, frame_rate)))


def write_tracks_cvat(path: Path, tracks: Tracks, frame_rate: Rate = None) -> None:
    mot.write_mot_archive(path, _tracked(tracks), _frame_numbers(tracks, frame_rate))


def _tracked(tracks: Tracks) -> Boxes:
    return tracks.boxes[tracks.boxes.track != NONE]


def _frame_numbers(tracks: Tracks, frame_rate: Rate) -> np.ndarray:
    count = np.arange(len(tracks.times))
    if frame_rate is None:
        return count
    # Where the rate varies two times may round alike, and each frame needs a number of its own.
    numbers = (tracks.times * float(frame_rate)).round().astype(int)
    return np.maximum.accumulate(numbers - count) + count
