"""`hard-frames`: the frames that a detector is least sure of, for a person to correct."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from touchline.domain.boxes import Boxes, Kind, LabelledPicture
from touchline.domain.errors import TouchlineError
from touchline.formats.coco import write_labels
from touchline.jobs.objects.detect import check_rate
from touchline.jobs.objects.detectors import load_detector
from touchline.media import Video
from touchline.objects.detector import BUNDLED, MIN_SCORE, Detector
from touchline.system.output import check_new_folder, whole
from touchline.system.paths import StrPath
from touchline.system.progress import report, track

FAINTEST = 0.1
CREDIT = "Model-labelled by Touchline; correct the boxes before training on them"


class HardFrame(NamedTuple):
    time: float
    doubt: float
    boxes: Boxes


def hard_frames(
    video: StrPath,
    out: StrPath,
    *,
    count: int = 50,
    rate: float = 1.0,
    gap: float = 2.0,
    model: StrPath = BUNDLED,
) -> list[HardFrame]:
    """Write the hardest frames and their boxes as a COCO data set, and return them, hardest first.

    Args:
        out: A new folder. One that exists may hold corrections, so it is never replaced.
        rate: The frames a second to look at.
        gap: The fewest seconds between two chosen frames.
    """
    check_rate(rate)
    if count < 1:
        raise TouchlineError(f"--count must be at least 1, not {count}")
    check_new_folder(Path(out))
    footage, detector = Video(video), load_detector(model)
    chosen = _hardest(_look_through(footage, detector, rate), count, gap)
    footage.warn_of_damage()
    if not chosen:
        raise TouchlineError(f"{video}: no frame shows a player, a ball or a goal")
    size, kinds = footage.size, frozenset(detector.kinds)
    with whole(Path(out)) as folder:
        (folder / "images").mkdir(parents=True)
        pictures = []
        for each in track(sorted(chosen, key=lambda frame: frame.time), "Saving frames"):
            path = folder / "images" / f"{footage.path.stem}_{each.time:09.3f}.jpg"
            Image.fromarray(footage.frames_at([each.time])[0].pixels).save(path, quality=95)
            pictures.append(LabelledPicture(path, size, each.boxes, kinds))
        write_labels(folder / "annotations/instances.json", pictures, folder / "images", CREDIT)
    return chosen


def _look_through(video: Video, detector: Detector, rate: float) -> list[HardFrame]:
    frames: list[HardFrame] = []
    for frame in video.frames(rate=min(rate, float(video.rate))):
        boxes = detector(frame.pixels, FAINTEST)
        likely = boxes[boxes.score >= MIN_SCORE]
        if len(likely) and not (frames and frames[-1].time == frame.time):
            frames.append(HardFrame(frame.time, _doubt(boxes), likely))
        report("Detecting", frame.time, video.duration)
    return frames


def _doubt(boxes: Boxes) -> float:
    """The scores' entropy in bits. The root keeps a crowd from drowning out one unsure ball."""
    scores = boxes.score.clip(1e-6, 1 - 1e-6)
    bits = -(scores * np.log2(scores) + (1 - scores) * np.log2(1 - scores))
    return float(sum(np.sqrt(bits[boxes.kind == kind].sum()) for kind in Kind))


def _hardest(frames: list[HardFrame], count: int, gap: float) -> list[HardFrame]:
    chosen: list[HardFrame] = []
    for frame in sorted(frames, key=lambda frame: -frame.doubt):
        if len(chosen) < count and all(abs(frame.time - other.time) >= gap for other in chosen):
            chosen.append(frame)
    return chosen
