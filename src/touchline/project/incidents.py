"""A project's incidents: those that follow from its fouls, a person's own, and models' verdicts."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from touchline.domain.analysis import Analysis
from touchline.domain.errors import ProjectError
from touchline.domain.incident import Incident
from touchline.domain.timeline import SAME_EVENT_SECONDS
from touchline.domain.view import View
from touchline.fouls.incidents import find_incidents
from touchline.project.events import Events
from touchline.project.sources import Sources, locate
from touchline.project.store import Records, Store


@dataclass(frozen=True)
class _Judgement:
    views: tuple[View, ...]
    verdict: dict[str, Any]


class Incidents:
    """Iterating gives them in order of time. A person's version stands for the proposed one.

    Proposed incidents are worked out from the timeline, so a foul that a person adds gets one,
    and a rejected foul loses it. In the file a view's source is a file's id, not a path.
    """

    def __init__(
        self, store: Store, sources: Sources, events: Events, analysis: Callable[[], Analysis]
    ) -> None:
        self._store, self._sources, self._events, self._analysis = store, sources, events, analysis
        self._entries = Records(store, "entries", "incident", Incident)
        self._judgements = Records(store, "findings", "verdict", _Judgement)

    def __iter__(self) -> Iterator[Incident]:
        path = cache(lambda source: self._sources.path(source.name))
        saved = [_with_sources(incident, path) for incident in self._entries.all().values()]
        proposed = {incident.id: incident for incident in self._proposed()}
        moved = [incident for incident in saved if not proposed.pop(incident.id, None)]
        for incident in moved:
            nearest = min(proposed.values(), key=partial(_seconds_apart, incident), default=None)
            if nearest and _seconds_apart(incident, nearest) <= SAME_EVENT_SECONDS:
                del proposed[nearest.id]
        return iter(sorted([*saved, *proposed.values()], key=lambda incident: incident.time or 0))

    def __getitem__(self, id: str) -> Incident:
        if incident := next((incident for incident in self if incident.id == id), None):
            return incident
        raise ProjectError(f"{self._store.folder}: has no incident {id!r}")

    def _proposed(self) -> list[Incident]:
        where = partial(locate, self._sources.parts())
        return find_incidents(self._events, self._events.replays(), self._analysis().shots, where)

    def save(self, incident: Incident) -> None:
        """Keep a person's version of an incident: its views, and the decision in `properties`."""
        if not incident.views:
            raise ProjectError(f"incident {incident.id!r} needs at least one view")
        with self._store.transaction():
            self._entries.put(self._stored(incident), incident.id)

    def forget(self, id: str) -> None:
        self._entries.delete(self[id].id)

    def save_verdict(self, incident: Incident, model: str, verdict: dict[str, Any]) -> None:
        """Keep a model's verdict on `incident`, as this project lists it."""
        with self._store.transaction():
            judgement = _Judgement(self._stored(incident).views, verdict)
            self._judgements.put(judgement, json.dumps([incident.id, model]))

    def verdicts(self) -> dict[str, dict[str, dict[str, Any]]]:
        """By incident and model, the verdicts whose views have not changed since."""
        path = cache(lambda source: self._sources.path(source.name))
        views = {incident.id: incident.views for incident in self}
        found: dict[str, dict[str, dict[str, Any]]] = {}
        for key, judged in self._judgements.all().items():
            id, model = json.loads(key)
            if views.get(id) == tuple(replace(v, source=path(v.source)) for v in judged.views):
                found.setdefault(id, {})[model] = judged.verdict
        return found

    def _stored(self, incident: Incident) -> Incident:
        return _with_sources(incident, cache(lambda path: Path(self._sources.id_of(path))))


def _with_sources(incident: Incident, change: Callable[[Path], Path]) -> Incident:
    views = tuple(replace(view, source=change(view.source)) for view in incident.views)
    return replace(incident, views=views)


def _seconds_apart(first: Incident, second: Incident) -> float:
    if first.time is None or second.time is None:
        return float("inf")
    return abs(first.time - second.time)
