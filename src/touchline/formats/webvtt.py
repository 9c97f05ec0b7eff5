"""WebVTT chapters."""

import html
from collections.abc import Iterable
from itertools import zip_longest

from touchline.domain.reel import Clip
from touchline.domain.tag import one_line
from touchline.formats.times import hours_clock

# A clip that starts sooner than this after another shares its chapter, as a shot and its goal do.
SHORTEST_CHAPTER = 1.0


def write_chapters(clips: Iterable[Clip]) -> str:
    """Chapters may not overlap, so each ends where the next begins, if not before."""
    groups: list[list[Clip]] = []
    for clip in sorted(clips, key=lambda clip: clip.start):
        if groups and clip.start - groups[-1][0].start < SHORTEST_CHAPTER:
            groups[-1].append(clip)
        else:
            groups.append([clip])
    blocks = ["WEBVTT"]
    for number, (group, following) in enumerate(zip_longest(groups, groups[1:]), 1):
        start = group[0].start
        end = max(start + SHORTEST_CHAPTER, *(clip.end for clip in group))
        end = min(end, following[0].start) if following else end
        title = html.escape(one_line(" / ".join(clip.title for clip in group)), quote=False)
        blocks.append(f"{number}\n{_stamp(start)} --> {_stamp(end)}\n{title}")
    return "\n\n".join(blocks) + "\n"


def _stamp(seconds: float) -> str:
    whole, thousandths = divmod(round(seconds * 1000), 1000)
    return f"{hours_clock(whole)}.{thousandths:03}"
