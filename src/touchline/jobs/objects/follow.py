"""`follow`: a closer view of a wide one, which follows the ball or an incident."""

import bisect
import logging
from pathlib import Path

import numpy as np
from PIL import Image

from touchline.domain.errors import TouchlineError
from touchline.domain.size import Size, at_most
from touchline.domain.span import Span
from touchline.jobs.objects.detect import track_video
from touchline.jobs.objects.detectors import load_detector
from touchline.media import Frame, Video
from touchline.objects.detector import BUNDLED
from touchline.objects.follow import Point, following
from touchline.objects.render import render
from touchline.objects.scaling import WORKING_PIXELS
from touchline.system.output import whole
from touchline.system.paths import StrPath

log = logging.getLogger(__name__)

RATE = 10.0
MARGIN = 16  # pixels around a crop that scaling may draw on


def follow(
    video: StrPath,
    out: StrPath,
    *,
    at: float | None = None,
    point: Point | None = None,
    seconds: float = 6.0,
    model: StrPath = BUNDLED,
    overwrite: bool = False,
) -> Path:
    """Write an MP4 whose wide shots are cropped to the play. Close shots stay as they are.

    Args:
        at: The time of an incident. The crop follows the players who are around the ball then,
            for `seconds` in all. Without it, the crop follows the ball through the whole video.
        point: The incident's place in the displayed picture at that time, in place of the ball's.
    """
    footage, out = Video(video), Path(out)
    span = _span(footage, at, point, seconds)
    if out.suffix.lower() != ".mp4":
        raise TouchlineError(f"{out}: the name must end in .mp4")
    with whole(out, overwrite=overwrite, inputs=[footage.path]) as draft:
        tracks, shots = track_video(footage, span, load_detector(model), RATE)
        aspect, starts = footage.width / footage.height, [shot.start for shot in shots[1:]]
        crops = [
            following(
                tracks, shot, aspect, at if at is not None and shot.holds(at) else None, point
            )
            for shot in shots
        ]
        if not any(crops):
            log.warning("%s: no wide view of players was found, so nothing is cropped", video)
        size = at_most(tracks.size, WORKING_PIXELS)

        def cropped(frame: Frame) -> np.ndarray:
            crop = crops[bisect.bisect_right(starts, frame.time + 0.001)]
            return _cut_out(frame.pixels, crop.at(frame.time), size) if crop else frame.pixels

        render(footage, span, draft, size, cropped)
    return out


def _cut_out(pixels: np.ndarray, corners: np.ndarray, size: Size) -> np.ndarray:
    """The region at `size`, placed to a fraction of a pixel. Only its surroundings are copied."""
    left, top = origin = (corners[:2] - MARGIN).clip(0).astype(int)
    right, bottom = (corners[2:] + MARGIN).astype(int)
    picture = Image.fromarray(pixels[top:bottom, left:right])
    region = tuple((corners - np.tile(origin, 2)).tolist())
    return np.asarray(picture.resize(size, Image.Resampling.BICUBIC, region))


def _span(video: Video, at: float | None, point: Point | None, seconds: float) -> Span:
    if at is None:
        if point is not None:
            raise TouchlineError("--point needs --at, the time at which the incident is there")
        return video.span
    if not video.span.holds(at):
        raise TouchlineError(f"--at {at:g} is outside {video.path}, of {video.duration:.1f} s")
    if point and not (0 <= point[0] <= video.width and 0 <= point[1] <= video.height):
        raise TouchlineError(f"--point is outside the {video.width}x{video.height} picture")
    if not seconds >= 0.2:
        raise TouchlineError(f"--seconds must be at least 0.2, not {seconds:g}")
    return Span(at - seconds / 2, at + seconds / 2).within(video.span)
