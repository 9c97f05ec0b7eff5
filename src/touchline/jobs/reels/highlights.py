"""`highlights`: a reel of a project's best moments."""

import logging
import math
from collections.abc import Collection
from pathlib import Path

from touchline.domain.analysis import FootageKind
from touchline.domain.errors import ProjectError, TouchlineError
from touchline.domain.event import CueKind, Event
from touchline.domain.reel import Clip, plan_reel
from touchline.domain.span import Span
from touchline.domain.timeline import select
from touchline.jobs.reels.reel_files import write_clips
from touchline.project import Project
from touchline.system.paths import StrPath

log = logging.getLogger(__name__)

CROWD_LABEL = "Crowd peak (a cue)"


def highlights(
    project: StrPath,
    out: StrPath,
    *,
    minutes: float = 3.0,
    labels: Collection[str] = (),
    min_score: float = 0.0,
    replays: bool = True,
    cues: bool = False,
    lead: float | None = None,
    overwrite: bool = False,
) -> list[Clip]:
    """Write an MP4 reel of `minutes` at most, with a chapter a clip, and return its clips.

    Where `out` ends in `.otio` or `.edl` it gets the same clips as an edit of the original files;
    where it ends in `.vtt`, the reel's chapters.

    Args:
        labels: Use only events with these labels.
        min_score: Leave out proposals that score less.
        replays: Follow a goal, a shot or a card with the start of its replay.
        cues: Use crowd peaks too, as moments of their own.
        lead: The seconds shown before each event, in place of its own span's.
    """
    clips = suggest_reel(
        project, minutes, labels=labels, min_score=min_score, replays=replays, cues=cues, lead=lead
    )
    return write_clips(project, clips, Path(out), overwrite)


def suggest_reel(
    project: StrPath,
    minutes: float = 3.0,
    *,
    labels: Collection[str] = (),
    min_score: float = 0.0,
    replays: bool = True,
    cues: bool = False,
    lead: float | None = None,
) -> list[Clip]:
    """The clips that `highlights` would write. `project.reel.save` keeps them for editing."""
    if not 0 < minutes < math.inf:
        raise TouchlineError(f"a reel's minutes must be above 0, not {minutes:g}")
    if lead is not None and not 0 <= lead < math.inf:
        raise TouchlineError(f"a lead-in must be 0 seconds or more, not {lead:g}")
    with Project(project) as opened:
        events = _candidates(opened, labels, min_score, cues)
        again, shots = opened.events.replays(), opened.analysis().shots
        span = Span(0.0, opened.duration)
    return plan_reel(events, again, shots, span, minutes * 60, with_replays=replays, lead=lead)


def render_reel(project: StrPath, out: StrPath, *, overwrite: bool = False) -> list[Clip]:
    """Write the clips picked in `project.reel`, in their order and in `highlights`' formats."""
    with Project(project) as opened:
        if not (clips := list(opened.reel)):
            raise ProjectError(f"{opened.folder}: no clip has been picked for its reel")
    return write_clips(project, clips, Path(out), overwrite)


def _candidates(
    project: Project, labels: Collection[str], min_score: float, cues: bool
) -> list[Event]:
    listed = list(project.events)
    events: list[Event] = [*select(listed, labels, min_score)]
    peaks = [cue for cue in project.analysis().cues if cue.kind is CueKind.CROWD]
    for peak in peaks if cues else ():
        # The score only ranks the peaks by loudness.
        loudness = peak.strength / (peak.strength + 20)
        events.append(Event(peak.start - 10, peak.start + 6, CROWD_LABEL, peak.start, loudness))
    if events:
        for label in labels:
            if not select(listed, [label]):
                log.warning("%s: has no event labelled %s", project.folder, label)
        return events
    if listed:
        known = ", ".join(sorted({event.label for event in listed}))
        raise ProjectError(f"{project.folder}: no event has such a label and score; it has {known}")
    if cues and project.analysed:
        raise ProjectError(f"{project.folder}: has no events and no crowd peaks; add your own")
    edited = project.analysis().footage is FootageKind.BROADCAST
    lack = "a whole broadcast" if project.analysed else "analysed"
    raise ProjectError(
        f"{project.folder}: has no events{'' if edited else f', as it is not {lack}'}; "
        f"add your own{', or pass --cues to use its crowd peaks' if peaks else ''}"
    )
