"""Clips of a recording as an edit of its original files, or as the chapters of their reel."""

from collections.abc import Iterator, Sequence

from touchline.domain.cuts import Cut, Medium
from touchline.domain.errors import TouchlineError
from touchline.domain.reel import Clip, end_to_end
from touchline.domain.span import Span
from touchline.formats.edl import write_edl
from touchline.formats.otio import write_otio
from touchline.formats.webvtt import write_chapters
from touchline.media import Recording, Video
from touchline.media.timecode import start_timecode

EDIT_FORMATS = ("otio", "edl", "vtt")


def edit_text(format: str, name: str, recording: Recording, clips: Sequence[Clip]) -> str:
    """The clips, played one after another."""
    if format == "vtt":
        return write_chapters(end_to_end(clips))
    media = list(zip(recording.starts, map(_medium, recording.videos), strict=True))
    cuts = [cut for clip in clips for cut in _cuts(clip, media)]
    if not cuts:
        raise TouchlineError(f"{name}: there is no event to cut")
    return write_otio(name, cuts) if format == "otio" else write_edl(name, cuts)


def _medium(video: Video) -> Medium:
    timecode, first = start_timecode(video.path, video.rate)
    frames = round(video.duration * video.rate)
    return Medium(video.path.absolute(), timecode, first, frames, video.has_sound)


def _cuts(clip: Clip, media: Sequence[tuple[float, Medium]]) -> Iterator[Cut]:
    """One cut for each file that the clip runs through."""
    for start, medium in media:
        first, end = (round((t - start) * medium.timecode.rate) for t in (clip.start, clip.end))
        frames = Span(first, end).within(Span(0, medium.frames))
        if frames.duration:
            yield Cut(medium, medium.first + int(frames.start), int(frames.duration), clip.title)
