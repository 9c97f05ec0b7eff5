"""Cuts a view as MVFoul's clips are cut: five seconds at true speed, the contact at frame 75."""

from fractions import Fraction
from pathlib import Path

from touchline.domain.view import View
from touchline.formats.mvfoul import CLIP_FRAMES, CLIP_RATE, CONTACT_FRAME
from touchline.media import Video, VideoWriter
from touchline.media.footage import STAMP_TOLERANCE

# Frames are read a second at a time, which bounds the memory that 720p takes.
_FRAMES_AT_ONCE = CLIP_RATE


def cut_clip(view: View, path: Path, height: int) -> None:
    """Where the view's shot is too short, its first or last frame is held: no cut is crossed."""
    video = Video(view.source)
    span = (view.span or video.span).within(video.span)
    last = max(span.start, span.end - 2 * STAMP_TOLERANCE)
    wanted = (view.time_at((frame - CONTACT_FRAME) / CLIP_RATE) for frame in range(CLIP_FRAMES))
    times = [min(max(time, span.start), last) for time in wanted]
    size = (2 * round(height * video.width / video.height / 2), height)
    with VideoWriter(path, size, Fraction(CLIP_RATE)) as writer:
        for first in range(0, CLIP_FRAMES, _FRAMES_AT_ONCE):
            for frame in video.frames_at(times[first : first + _FRAMES_AT_ONCE], size):
                writer.add_picture(frame.pixels)
