"""What models propose for one incident of a project: its alignment, and a verdict."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache

from touchline.domain.errors import ProjectError
from touchline.domain.incident import Incident
from touchline.domain.verdict import Verdict, WeighedView
from touchline.domain.view import View
from touchline.fouls.align import Alignment, Method, align_unconfirmed
from touchline.fouls.judge import Judge
from touchline.jobs.fouls.judge import STARTER, load_judge
from touchline.project import Project
from touchline.system.paths import StrPath

LEFT_OUT, NO_CONTACT = "left out", "its contact is not known"


@dataclass(frozen=True)
class Proposal:
    """A view with its proposed contact and speed.

    Attributes:
        confidence: For a match by sound, how far it stands above its best rival, from 0 to 1.
        problem: Why nothing could be proposed. The view is then as it was.
    """

    view: View
    method: Method
    confidence: float | None
    problem: str | None


def propose_alignment(project: StrPath, id: str) -> list[Proposal]:
    """Propose the contacts that nobody has confirmed. Only `take_alignment` saves them."""
    return [
        Proposal(
            one.view,
            one.method,
            one.sync.confidence if one.sync and one.method is Method.SOUND else None,
            one.problem,
        )
        for one in aligned_views(present_incident(project, id))
    ]


def judge_incident(
    project: StrPath,
    id: str,
    views: Collection[int] | None = None,
    model: StrPath | Judge = STARTER,
) -> Verdict:
    """Judge an incident, with unconfirmed contacts where the alignment proposes them.

    The verdict lists every view. One from all of them is kept in the project.

    Args:
        views: The indices of the views to judge from; by default all.
    """
    incident = present_incident(project, id)
    every = set(range(len(incident.views)))
    ticked = every if views is None else set(views)
    if not (ticked and ticked <= every):
        raise ProjectError(f"choose at least one view to judge from, of 0 to {len(every) - 1}")
    aligned = aligned_views(incident)
    used = [n for n in sorted(ticked) if not aligned[n].problem]
    if not used:
        lost = aligned[min(ticked)]
        raise ProjectError(f"{lost.view.source}: {lost.problem}; set its contact")
    judge = load_judge(model)
    verdict = judge.verdict([aligned[n].view for n in used])
    weighed = dict(zip(used, verdict.views, strict=True))
    listed = (
        weighed.get(n) or WeighedView(one.view, 0.0, NO_CONTACT if n in ticked else LEFT_OUT)
        for n, one in enumerate(aligned)
    )
    verdict = replace(verdict, views=tuple(listed))
    if ticked == every:
        with Project(project) as opened:
            opened.incidents.save_verdict(incident, verdict.model, verdict.as_json())
    return verdict


def present_incident(project: StrPath, id: str) -> Incident:
    """The incident, once its files are known to be at hand."""
    with Project(project) as opened:
        incident = opened.incidents[id]
        opened.sources.check_present(view.source for view in incident.views)
    return incident


def aligned_views(incident: Incident) -> list[Alignment]:
    """Unticking a view judges again, and that need not search the footage again."""
    paths = (view.source for view in incident.views)
    return _align_once(incident.views, *(p.stat().st_mtime_ns for p in paths if p.exists()))


@lru_cache(32)
def _align_once(views: tuple[View, ...], *unchanged_while: int) -> list[Alignment]:
    return align_unconfirmed(views)
