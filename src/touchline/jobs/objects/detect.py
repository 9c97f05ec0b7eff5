"""`detect`: players, the ball and goals in a video, a picture or a folder of pictures."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from touchline.broadcast.framing import FRAMING_SIZE
from touchline.broadcast.shots import ShotFinder
from touchline.domain.boxes import Boxes, Kind
from touchline.domain.errors import MediaError, TouchlineError
from touchline.domain.shot import Shot
from touchline.domain.span import Span
from touchline.formats import coco
from touchline.jobs.objects.detectors import load_detector
from touchline.media import Video, is_image, read_image
from touchline.objects.datasets import pictures_in
from touchline.objects.detector import BUNDLED, MIN_SCORE, Detector
from touchline.objects.overlay import draw_tracks
from touchline.objects.render import render
from touchline.objects.results import write_tracks_coco, write_tracks_cvat, write_tracks_mot
from touchline.objects.tracker import ObjectTracker, in_a_still
from touchline.objects.tracks import Tracks
from touchline.system.ahead import ahead
from touchline.system.output import check_new_folder, whole
from touchline.system.paths import StrPath
from touchline.system.progress import report, track

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Detections:
    """What `detect` found.

    Attributes:
        boxes: All of them. A box's `frame` counts the frames or pictures that were looked at.
        pictures: The pictures' paths; empty for a video.
        tracks: A video's times and team colours; None for pictures.
    """

    boxes: Boxes
    pictures: list[Path]
    tracks: Tracks | None = None


def detect(
    source: StrPath,
    out: StrPath | None = None,
    *,
    model: StrPath = BUNDLED,
    min_score: float = MIN_SCORE,
    overlay: StrPath | None = None,
    mot: StrPath | None = None,
    rate: float | None = None,
    overwrite: bool = False,
) -> Detections:
    """Find players, the ball and goals, with teams; in a video, track them too.

    Args:
        out: A COCO file to write.
        overlay: Where to write the source with markers: an MP4, a picture or a folder, as it is.
        mot: A MOT text file of a video's players, or with `.zip`, all its tracks for CVAT.
        rate: The most frames a second to look at, in place of all.
    """
    source = Path(source)
    if not 0 <= min_score <= 1:
        raise TouchlineError(f"--min-score must be from 0 to 1, not {min_score}")
    check_rate(rate)
    named = {"out": out, "overlay": overlay, "mot": mot}
    outputs = {name: Path(path) for name, path in named.items() if path is not None}
    _check_outputs(source, outputs)
    detector = load_detector(model)
    inputs = [source, *(pictures_in(source) if source.is_dir() else ())]
    with ExitStack() as stack:
        drafts = {
            name: stack.enter_context(whole(path, overwrite=overwrite, inputs=inputs))
            for name, path in outputs.items()
        }
        if source.is_dir() or is_image(source):
            return _in_pictures(source, detector, min_score, **drafts)
        return _in_video(Video(source), detector, min_score, rate, **drafts)


def check_rate(rate: float | None) -> None:
    if rate is not None and not rate > 0:
        raise TouchlineError(f"--rate must be above 0, not {rate}")


def track_video(
    video: Video, span: Span, detector: Detector, rate: float | None, min_score: float = MIN_SCORE
) -> tuple[Tracks, list[Shot]]:
    """Tracks, and the shots at which they start afresh, from one pass over `span`."""
    size = video.size
    tracker, shots = ObjectTracker(detector, size, rate, min_score), ShotFinder()
    seen = detector.best_size(size)
    for time in video.feed([(shots, FRAMING_SIZE), (tracker, seen)], span):
        report("Detecting", time - span.start, span.duration)
    video.warn_of_damage()
    found = shots.finish(span.end, span.start)
    return tracker.finish(found), found


def _check_outputs(source: Path, outputs: dict[str, Path]) -> None:
    if len({path.resolve() for path in outputs.values()}) < len(outputs):
        raise TouchlineError("--out, --overlay and --mot each need a name of their own")
    video = not (source.is_dir() or is_image(source))
    if "mot" in outputs and not video:
        raise TouchlineError(f"{source}: --mot needs a video, as pictures have no tracks")
    if (overlay := outputs.get("overlay")) is None:
        return
    if source.is_dir():
        check_new_folder(overlay)
        if overlay.suffix.lower() == ".mp4" or is_image(overlay):
            raise TouchlineError(f"{overlay}: the overlay of a folder is a folder, not a file")
        if any(overlay.resolve() in path.resolve().parents for path in outputs.values()):
            raise TouchlineError(f"{overlay}: is for the overlays alone; put --out beside it")
    elif not (overlay.suffix.lower() == ".mp4" if video else is_image(overlay)):
        wanted = "a video ends in .mp4" if video else "a picture ends in .png or .jpg"
        raise TouchlineError(f"{overlay}: the overlay of {wanted}")


def _in_video(
    video: Video,
    detector: Detector,
    min_score: float,
    rate: float | None,
    out: Path | None = None,
    overlay: Path | None = None,
    mot: Path | None = None,
) -> Detections:
    tracks, _ = track_video(video, video.span, detector, rate, min_score)
    frame_rate = video.rate if rate or video.damaged else None
    if out:
        with out.open("w", encoding="utf-8") as file:
            write_tracks_coco(file, tracks, frame_rate)
    if mot and mot.suffix.lower() == ".zip":
        write_tracks_cvat(mot, tracks, frame_rate)
    elif mot:
        with mot.open("w", encoding="utf-8") as file:
            write_tracks_mot(file, tracks, frame_rate)
    if overlay:
        render(
            video, video.span, overlay, tracks.size, lambda f: draw_tracks(f.pixels, tracks, f.time)
        )
    return Detections(tracks.boxes, [], tracks)


def _in_pictures(
    source: Path,
    detector: Detector,
    min_score: float,
    out: Path | None = None,
    overlay: Path | None = None,
) -> Detections:
    root, paths = (source, pictures_in(source)) if source.is_dir() else (source.parent, [source])
    if not paths:
        raise MediaError(f"{source}: holds no pictures")
    images, found, read = [], [], []
    for frame, (path, pixels) in enumerate(ahead(_readable(paths))):
        read.append(path)
        name = path.relative_to(root)
        still = in_a_still(detector, pixels, min_score)
        found.append(still.boxes.having(frame=frame))
        images.append(coco.image_record(name, still.size))
        if overlay:
            target = overlay / name if source.is_dir() else overlay
            target.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(draw_tracks(pixels, still)).save(target, quality=92)
    if not read:
        raise MediaError(f"{source}: none of its pictures can be read")
    boxes = Boxes.join(found)
    if out:
        with out.open("w", encoding="utf-8") as file:
            info = {"description": coco.DETECTED}
            coco.write_coco(file, info, Kind, images, coco.annotations(boxes))
    return Detections(boxes, read)


def _readable(paths: list[Path]) -> Iterator[tuple[Path, np.ndarray]]:
    """One bad picture among several is reported and left out."""
    for path in track(paths, "Detecting"):
        try:
            yield path, read_image(path)
        except MediaError as error:
            if len(paths) == 1:
                raise
            log.warning("Skipping %s", error)
