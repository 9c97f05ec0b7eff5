"""Ties video files to one incident's clock, and cameras to each other."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from touchline.domain.errors import MediaError, TouchlineError
from touchline.domain.view import View
from touchline.formats.mvfoul import CLIP_SECONDS, clip_view
from touchline.fouls.align import Alignment, align_views
from touchline.fouls.align_sound import Soundtrack, Sync, synchronise
from touchline.media import Video, is_image
from touchline.system.paths import StrPath

MOST_VIEWS = 64


def align(
    views: Sequence[StrPath], contacts: Sequence[float] = (), speeds: Sequence[float] = ()
) -> list[Alignment]:
    """Find when the contact shows in each view of an incident, and how fast each plays.

    Args:
        views: Videos or stills, the live view first. MVFoul's clips are known by their names.
        contacts: Seconds into the first views, in order. The others are proposed.
        speeds: Seconds of play per second of video for the first views, in order, likewise.
    """
    if len(views) > MOST_VIEWS:
        raise TouchlineError(f"{len(views)} views are given; one incident has {MOST_VIEWS} at most")
    for name, values in (("contacts", contacts), ("speeds", speeds)):
        if len(values) > len(views):
            raise TouchlineError(f"there are more {name} ({len(values)}) than views ({len(views)})")
    given = enumerate(zip_longest(map(Path, views), contacts, speeds))
    known = [_view(path, contact, speed, number > 0) for number, (path, contact, speed) in given]
    aligned = align_views([view for view, _ in known], [speed_given for _, speed_given in known])
    if lost := next((one for one in aligned if one.problem), None):
        raise TouchlineError(
            f"{lost.view.source}: {lost.problem}; give its time with --contact, or leave it out"
        )
    return aligned


def sync_cameras(videos: Sequence[StrPath]) -> list[Sync]:
    """Each further camera's offset and drift against the first, from their sound."""
    if len(videos) < 2:
        raise TouchlineError("give the videos of at least two cameras")
    first, *others = opened = [Video(path) for path in videos]
    for video in opened:
        if not video.has_sound:
            raise MediaError(f"{video.path}: has no sound to synchronise by")
    heard = Soundtrack.read(first)
    return [synchronise(heard, Soundtrack.read(video)) for video in others]


def _view(
    path: Path, contact: float | None, speed: float | None, replay: bool
) -> tuple[View, bool]:
    """The view as far as it is known, and whether its speed is."""
    if speed is not None and not 0 < speed < math.inf:
        raise TouchlineError(f"{path}: the speed is {speed}; it must be above 0, as 0.25 is")
    if is_image(path):
        return View(path, 0.0, confirmed=True), True
    video = Video(path)
    clip = clip_view(path) if abs(video.duration - CLIP_SECONDS) < 0.15 else None
    view = replace(clip or View(path, video.span.middle, replay=replay), speed=speed or 1.0)
    if contact is not None:
        if not 0 <= contact <= video.duration:
            raise TouchlineError(
                f"{path}: the contact at {contact} s is outside its {video.duration:.2f} s"
            )
        view = replace(view, contact=contact, confirmed=True)
    return view, bool(speed or clip)
