"""`import`: events from other tools, into a project."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from touchline.domain.errors import DataError, TouchlineError
from touchline.domain.tag import Tag, check_count
from touchline.domain.timeline import Status, TimelineEvent
from touchline.formats.listings import read_listing
from touchline.jobs.exchange.placing import Placer, tags_by_start
from touchline.project import Project
from touchline.project.merging import Merger, Outcome
from touchline.system.paths import StrPath
from touchline.system.progress import track

log = logging.getLogger(__name__)

# Spotting models list thousands of guesses a match, nearly all of them far below this.
MIN_SCORE = 0.2


@dataclass(frozen=True)
class Imported:
    """What became of a file's events.

    Attributes:
        added: New events of a person's.
        proposed: A model's predictions, which are now open proposals.
        updated: Proposals that a row decided, and events to which it added a note or a detail.
        known: Rows that changed nothing.
        removed: Events taken out again by `undo`.
        weak: Predictions under the lowest score, which were left out.
        outside: Rows of another half or outside the recording, which were left out as asked.
    """

    added: int = 0
    proposed: int = 0
    updated: int = 0
    known: int = 0
    removed: int = 0
    weak: int = 0
    outside: int = 0


def import_events(
    project: StrPath,
    file: StrPath,
    *,
    format: str | None = None,
    offset: float = 0.0,
    half_starts: Sequence[float] = (),
    half: int | None = None,
    videos: Sequence[str] = (),
    min_score: float = MIN_SCORE,
    skip_outside: bool = False,
    undo: bool = False,
) -> Imported:
    """Take all of a file's events into a project, or none. Doing so twice adds nothing.

    Args:
        format: `csv`, `sportscode`, `soccernet`, `soccernet-results`, `soccerdb`, `osl` or `json`.
            By default it is told from the content.
        offset: Seconds to add to every time.
        half_starts: When each half starts. By default the marked kick-offs, or two files' starts.
        half: The recording is this half alone, so the others' events are left out.
        videos: What the file calls each of the recording's videos, if not by their own names.
        min_score: Leave out predictions that score less.
        skip_outside: Leave out events outside the recording, in place of refusing the file.
        undo: Remove the events that this same call added, less those that were changed since.

    Raises:
        DataError: Names the line and the cause. The project is as it was.
    """
    if not math.isfinite(offset):
        raise TouchlineError(f"the offset must be a number of seconds, not {offset}")
    path = Path(file)
    with Project(project) as opened:
        parts, duration = opened.sources.parts(), opened.duration
        halves = opened.halves(half_starts, half)
        listing = read_listing(path, format, duration - offset)
        tags = [(t, at) for at, tags in tags_by_start(listing, parts, videos, path) for t in tags]
        check_count(len(tags), path)
        ours = [(tag, at) for tag, at in tags if half is None or tag.half in (None, half)]
        strong = [(tag, at) for tag, at in ours if not _is_weak(tag, min_score)]
        rows = _placed(strong, Placer(duration, halves, offset), skip_outside, path)
        with opened.transaction(f"{'Remove the events of' if undo else 'Import'} {path.name}"):
            counts = _merge(Merger(opened.events), rows, undo, path)
    outside = len(tags) - len(ours) + len(strong) - len(rows)
    return Imported(**counts, weak=len(ours) - len(strong), outside=outside)


def _is_weak(tag: Tag, min_score: float) -> bool:
    return tag.status in (None, Status.PROPOSED) and tag.score is not None and tag.score < min_score


def _placed(
    tags: Sequence[tuple[Tag, float]], placer: Placer, skip_outside: bool, path: Path
) -> list[tuple[Tag, TimelineEvent]]:
    rows = []
    for tag, origin in tags:
        try:
            event = placer.place(tag, origin)
        except ValueError as error:
            raise DataError(f"{path}: {tag.place}: {error}") from error
        if event:
            rows.append((tag, event))
        elif not skip_outside:
            raise DataError(f"{path}: {tag.place}: {placer.why_outside(tag, origin)}")
    return rows


def _merge(
    merger: Merger, rows: Sequence[tuple[Tag, TimelineEvent]], undo: bool, path: Path
) -> Counter[str]:
    counts: Counter[str] = Counter()
    differing = []
    for tag, event in track(rows, "Importing"):
        outcome = merger.undo(event) if undo else merger.take(event, tag.id)
        trimmed = outcome is Outcome.TRIMMED and tag.start is not None and tag.end is not None
        if outcome is Outcome.DIFFERS or trimmed:
            differing.append(tag.place)
        unchanged = outcome in (Outcome.DIFFERS, Outcome.TRIMMED)
        counts["known" if unchanged else outcome.name.lower()] += 1
    if differing:
        message = "%s: the project's own version was kept of %d that differ; the first is %s"
        log.warning(message, path, len(differing), differing[0])
    return counts
