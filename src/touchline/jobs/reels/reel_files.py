"""Writes clips one after another: as a video, or as an edit of the original files."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from touchline.domain.errors import TouchlineError
from touchline.domain.reel import Clip, end_to_end
from touchline.domain.size import at_most
from touchline.jobs.reels.edits import EDIT_FORMATS, edit_text
from touchline.media import Footage, VideoWriter
from touchline.project import Project
from touchline.system.output import whole, write_text
from touchline.system.paths import StrPath
from touchline.system.progress import report

LARGEST_PICTURE = 1920 * 1080  # what every phone plays
FASTEST_RATE = 60


def write_clips(project: StrPath, clips: list[Clip], out: Path, overwrite: bool) -> list[Clip]:
    """In the format that the name `out` says. Returns the clips as cut."""
    with Project(project) as opened:
        recording, inputs = opened.recording(), opened.files()
    if (format := out.suffix.lower().removeprefix(".")) not in EDIT_FORMATS:
        return write_reel(recording, clips, out, overwrite=overwrite, inputs=inputs)
    clips = _as_cut(clips, _reel_rate(recording), out)
    text = edit_text(format, out.stem, recording, clips)
    write_text(out, text, overwrite=overwrite, inputs=inputs)
    return clips


def write_reel(
    footage: Footage,
    clips: Sequence[Clip],
    out: Path,
    *,
    overwrite: bool = False,
    inputs: Sequence[Path] = (),
) -> list[Clip]:
    """Write clips one after another, and return them as cut: to whole frames."""
    if out.suffix.lower() not in (".mp4", ".m4v"):
        raise TouchlineError(f"{out}: give a name that ends in .mp4, or in .otio, .edl or .vtt")
    rate = _reel_rate(footage)
    clips = _as_cut(clips, rate, out)
    chapters, size = end_to_end(clips), at_most(footage.size, LARGEST_PICTURE)
    with (
        whole(out, overwrite=overwrite, inputs=inputs) as draft,
        VideoWriter(draft, size, rate, sound=True, chapters=chapters) as writer,
    ):
        for clip, chapter in zip(clips, chapters, strict=True):
            writer.add_clip(footage, clip)
            report("Writing the reel", chapter.end, chapters[-1].end)
    footage.warn_of_damage()
    return clips


def _reel_rate(footage: Footage) -> Fraction:
    return footage.rate / math.ceil(footage.rate / FASTEST_RATE)


def _as_cut(clips: Sequence[Clip], rate: Fraction, out: Path) -> list[Clip]:
    clips = [clip for clip in (_on_frames(clip, rate) for clip in clips) if clip.duration > 0]
    if not clips:
        raise TouchlineError(f"{out}: no live footage of any event fits into the reel")
    return clips


def _on_frames(clip: Clip, rate: Fraction) -> Clip:
    """Rounding inwards keeps the reel within its length, and neighbours from sharing a frame."""
    first, last = math.ceil(clip.start * rate - 0.05), math.floor(clip.end * rate + 0.05)
    return replace(clip, start=float(first / rate), end=float(last / rate))
