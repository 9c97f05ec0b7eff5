"""A whole project as plain values: what `export --format json` writes."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from touchline.domain.incident import Incident
from touchline.domain.span import Span
from touchline.domain.tag import by_group
from touchline.domain.timeline import TimelineEvent
from touchline.domain.view import View
from touchline.project.project import Project

Json = dict[str, Any]


def describe(project: Project, events: Iterable[TimelineEvent]) -> Json:
    analysis, verdicts = project.analysis(), project.incidents.verdicts()
    return {
        "duration": _rounded(project.duration),
        "kickoffs": {half: _rounded(time) for half, time in project.clock().kickoffs.items()},
        "analysed": project.analysed,
        "footage": analysis.footage,
        "videos": [
            {"path": str(part.path), **_span(Span(part.start, part.start + part.duration))}
            for part in project.sources.parts()
        ],
        "shots": [_span(s) | {"view": s.view, "ends_with": s.ends_with} for s in analysis.shots],
        "replays": [
            _span(r) | {"score": _rounded(r.score), "live_time": _rounded(r.live_time)}
            for r in project.events.replays()
        ],
        "events": list(map(_event, events)),
        "incidents": [
            _incident(i) | {"verdicts": verdicts.get(i.id, {})} for i in project.incidents
        ],
        "cues": [_span(c) | {"kind": c.kind, "strength": c.strength} for c in analysis.cues],
        "reviewed": list(map(_span, project.reviewed())),
        "reel": [_span(clip) | {"title": clip.title} for clip in project.reel],
        "categories": list(map(asdict, project.categories)),
        "damaged": list(map(_span, analysis.damaged)),
        "models": analysis.models,
    }


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 4)


def _span(span: Span) -> Json:
    return {"start": _rounded(span.start), "end": _rounded(span.end)}


def _event(event: TimelineEvent) -> Json:
    return {
        "label": event.label,
        "time": _rounded(event.time),
        **_span(event),
        "score": _rounded(event.certainty),
        "status": event.status,
        "note": event.note,
        "details": by_group(event.details),
        "id": event.id,
    }


def _incident(incident: Incident) -> Json:
    return {
        "id": incident.id,
        "label": incident.label,
        "time": _rounded(incident.time),
        "views": list(map(_view, incident.views)),
        "decision": incident.properties and asdict(incident.properties),
        "blind": incident.blind,
        "call": incident.call and asdict(incident.call),
        "stood": incident.stood,
        "card_stood": incident.card_stood,
        "facts": asdict(incident.facts),
        "note": incident.note,
        "truth": incident.truth and asdict(incident.truth),
    }


def _view(view: View) -> Json:
    return {
        "source": str(view.source),
        "contact": _rounded(view.contact),
        **(_span(view.span) if view.span else {"start": None, "end": None}),
        "speed": view.speed,
        "replay": view.replay,
        "confirmed": view.confirmed,
    }
