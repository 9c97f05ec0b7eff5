"""A project in a few numbers."""

from collections import Counter
from dataclasses import dataclass

from touchline.domain.analysis import FootageKind
from touchline.domain.span import Span
from touchline.project import Project
from touchline.system.paths import StrPath


@dataclass(frozen=True)
class ProjectReport:
    """`events` and `cues` give the times of each label and kind.

    `proposers` are the trained models that looked for events.
    """

    duration: float
    footage: FootageKind
    analysed: bool
    shots: dict[str, int]
    replays: int
    events: dict[str, list[float]]
    incidents: int
    cues: dict[str, list[float]]
    damaged: tuple[Span, ...]
    proposers: tuple[str, ...] = ()


def summarise(project: StrPath) -> ProjectReport:
    with Project(project) as opened:
        analysis = opened.analysis()
        events: dict[str, list[float]] = {}
        for event in opened.events:
            events.setdefault(event.label, []).append(event.time)
        cues: dict[str, list[float]] = {}
        for cue in analysis.cues:
            cues.setdefault(cue.kind, []).append(cue.start)
        return ProjectReport(
            opened.duration,
            analysis.footage,
            opened.analysed,
            dict(Counter(shot.view.value for shot in analysis.shots)),
            len(analysis.replays),
            events,
            len(list(opened.incidents)),
            cues,
            analysis.damaged,
            analysis.proposers,
        )
