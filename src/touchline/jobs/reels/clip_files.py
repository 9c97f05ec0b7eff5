"""Each event as an MP4 file of its own, under a name that people can read."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from touchline.domain.errors import TouchlineError
from touchline.domain.reel import Clip
from touchline.domain.tag import one_line
from touchline.jobs.reels.reel_files import write_reel
from touchline.project import Project
from touchline.system.output import check_output, whole
from touchline.system.progress import on_progress, track

LONGEST_NAME_BYTES = 120


def write_clip_files(
    project: Project, clips: Sequence[Clip], folder: Path, *, overwrite: bool = False
) -> list[Path]:
    """A new folder appears whole. In one that exists, files other than the clips are left alone."""
    if not clips:
        raise TouchlineError(f"{project.folder}: there is no event to cut")
    if folder.is_file():
        raise TouchlineError(f"{folder}: is a file; the clips need a folder")
    recording, inputs = project.recording(), project.files()
    digits = max(3, len(str(len(clips))))
    names = [f"{n:0{digits}} {_file_name(clip.title)}.mp4" for n, clip in enumerate(clips, 1)]
    for name in names:
        check_output(folder / name, overwrite=overwrite, inputs=inputs)
    with nullcontext(folder) if folder.exists() else whole(folder) as place:
        for clip, name in track(list(zip(clips, names, strict=True)), "Writing clips"):
            with on_progress(lambda *_: None):
                write_reel(recording, [clip], place / name, overwrite=overwrite, inputs=inputs)
    return [folder / name for name in names]


def _file_name(title: str) -> str:
    """`Goal, 12:34` becomes `Goal 12m34s`. No path is left, and no sign that Windows refuses."""
    label, _, clock = title.rpartition(", ")
    words = "".join(c if unicodedata.category(c)[0] in "LMN" or c in "-+" else " " for c in label)
    short = one_line(words).encode()[:LONGEST_NAME_BYTES].decode(errors="ignore")
    time = re.sub(r"(\d+):(\d+)$", r"\1m\2s", clock).replace(":", "h")
    return f"{short.strip() or 'Event'} {time}"
