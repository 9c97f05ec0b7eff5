"""CMX 3600 edit decision lists, with each file named in the comments that editors relink by."""

from collections.abc import Sequence

from touchline.domain.cuts import Cut
from touchline.domain.errors import TouchlineError
from touchline.domain.tag import one_line

MOST_CUTS = 999
LONGEST_TITLE = 70


def write_edl(name: str, cuts: Sequence[Cut]) -> str:
    """The format has no field for its frame rate, so the title ends with it."""
    if len(cuts) > MOST_CUTS:
        raise TouchlineError(
            f"an EDL holds {MOST_CUTS} cuts, not {len(cuts)}; choose fewer events, or use OTIO"
        )
    timecode, *others = {cut.medium.timecode for cut in cuts}
    if others:
        raise TouchlineError("the videos differ in frame rate or in kind of timecode; use OTIO")
    rate = f" ({float(timecode.rate):.5g} fps)"
    lines = [
        f"TITLE: {one_line(name)[: LONGEST_TITLE - len(rate)]}{rate}",
        f"FCM: {'DROP' if timecode.drop else 'NON-DROP'} FRAME",
    ]
    record = 0
    for number, cut in enumerate(cuts, 1):
        frames = (cut.first, cut.first + cut.frames, record, record + cut.frames)
        tracks = "AA/V" if cut.medium.has_sound else "V"
        lines += [
            "",
            f"{number:03}  AX       {tracks:<5} C        {' '.join(map(timecode.name, frames))}",
            f"* FROM CLIP NAME: {_unbroken(cut.medium.path.name)}",
            f"* FROM CLIP: {_unbroken(str(cut.medium.path))}",
            f"* LOC: {timecode.name(cut.first)} RED     {one_line(cut.title)}",
        ]
        record += cut.frames
    return "\r\n".join(lines) + "\r\n"


def _unbroken(name: str) -> str:
    """A file's name on one line, with its spaces and accents as they are."""
    return " ".join(name.encode(errors="replace").decode().splitlines())
