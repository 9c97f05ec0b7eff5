"""A project's incidents: those that follow from its fouls, a person's own, and models' verdicts."""

import json
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from touchline.domain.analysis import Analysis
from touchline.domain.call import Call
from touchline.domain.errors import ProjectError
from touchline.domain.foul import FoulProperties
from touchline.domain.incident import Incident
from touchline.domain.span import clock
from touchline.domain.tag import one_line, printable
from touchline.domain.timeline import SAME_EVENT_SECONDS
from touchline.domain.view import View
from touchline.fouls.incidents import find_incidents
from touchline.project.dataset import DataSet, is_clip_id
from touchline.project.events import Events
from touchline.project.journal import Edits, Journal
from touchline.project.sources import Sources, locate
from touchline.project.store import Records
from touchline.project.views import camera_view, changed_view, in_step, recorded_view
from touchline.system.paths import StrPath

Verdicts = dict[str, dict[str, Any]]

_FIELDS = {
    "call": "on-field call",
    "facts": "facts",
    "note": "note",
    "label": "label",
    "draft": "form",
}


@dataclass(frozen=True)
class _Judgement:
    views: tuple[View, ...]
    verdict: dict[str, Any]


class Incidents:
    """Iterating gives them in order of time. A person's version stands for the proposed one.

    Proposed incidents are worked out from the timeline, so a foul that a person adds gets one,
    and a rejected foul loses it. Each edit returns the incident as it now is. In the file a
    view's source is a file's id, not a path.
    """

    def __init__(
        self,
        journal: Journal,
        sources: Sources,
        events: Events,
        analysis: Callable[[], Analysis],
        dataset: DataSet,
    ) -> None:
        self._journal, self._sources, self._events = journal, sources, events
        self._analysis, self._dataset = analysis, dataset
        self._entries = Edits(journal, "incident", Incident, frozen=True)
        self._removed = Edits(journal, "removed-incident", Incident, frozen=True)
        self._judgements = Records(journal.store, "findings", "verdict", _Judgement)

    def __iter__(self) -> Iterator[Incident]:
        saved = self._loaded(*self._entries.all().values())
        listed = self._proposed()
        known = [*saved, *self._removed.all().values()]
        fresh = listed.keys() - {incident.id for incident in known}
        for moved in [incident for incident in known if incident.id not in listed]:
            if same := _nearest(moved.time, [listed[id] for id in sorted(fresh)]):
                fresh.remove(same.id)
        own = {incident.id: incident for incident in saved}
        shown = (one for id, one in (listed | own).items() if id in fresh or id in own)
        return iter(sorted(shown, key=lambda incident: incident.time or 0))

    def __getitem__(self, id: str) -> Incident:
        if saved := self._entries.get(id):
            return self._loaded(saved)[0]
        if incident := next((incident for incident in self if incident.id == id), None):
            return incident
        raise ProjectError(f"{self._journal.store.folder}: has no incident {id!r}")

    def _proposed(self) -> dict[str, Incident]:
        if self._dataset.root:
            return self._dataset.incidents()
        where = partial(locate, self._sources.parts())
        found = find_incidents(self._events, self._events.replays(), self._analysis().shots, where)
        return {incident.id: incident for incident in found}

    def add(self, time: float, label: str = "foul") -> Incident:
        """Make an incident of any moment. It takes the place and the replays of a proposed one."""
        with self._journal.transaction():
            live = recorded_view(time, self._sources.parts(), self._analysis(), replay=False)
            saved = self._entries.all()
            same = _nearest(time, [one for one in self if one.id not in saved])
            id = same.id if same else f"incident-{uuid.uuid4().hex[:8]}"
            views = (live, *(same.views[1:] if same else ()))
            return self._put("Add", Incident(id, views, time=time, label=label))

    def save(self, incident: Incident) -> Incident:
        """Keep a person's version of an incident, whole. The other edits change one part each."""
        with self._journal.transaction():
            return self._put("Change", incident)

    def forget(self, id: str) -> None:
        """Delete what a person entered, so that a proposed incident is as it was proposed."""
        with self._journal.transaction():
            self._describe("Reset", self[id])
            self._entries.delete(id)

    def remove(self, id: str) -> None:
        """Take an incident off the list, also when a later analysis proposes it again."""
        with self._journal.transaction():
            self._describe("Remove", self[id])
            others = {incident.id for incident in self} - {id}
            self._entries.delete(id)
            for proposed in [incident for incident in self if incident.id not in others]:
                self._removed.put(Incident(proposed.id, (), time=proposed.time), proposed.id)

    def change(self, id: str, **changes: Any) -> Incident:
        """Change an incident's `call`, `facts`, `note`, `label` or `draft`."""
        if unknown := changes.keys() - _FIELDS:
            raise ProjectError(f"an incident's {min(unknown)} cannot be changed")
        with self._journal.transaction():
            before = self[id]
            names = [_FIELDS[name] for name in changes if changes[name] != getattr(before, name)]
            if not names:
                return before
            return self._put(f"Change the {' and '.join(names)} of", replace(before, **changes))

    def decide(
        self, id: str, properties: FoulProperties | None, *, blind: bool = False
    ) -> Incident:
        """Record the reviewer's decision in place of any draft. None makes it a draft again.

        Args:
            blind: No model's suggestion had been shown. Repeating a blind decision keeps it so.
        """
        if properties == FoulProperties():
            raise ProjectError("a decision needs at least one property, such as the offence")
        with self._journal.transaction():
            before = self[id]
            blind = bool(properties) and (
                blind or (before.blind and properties == before.properties)
            )
            draft = None if properties else before.draft or before.properties
            decided = replace(before, properties=properties, draft=draft, blind=blind)
            return self._put("Decide" if properties else "Take back the decision on", decided)

    def add_replay(self, id: str, time: float) -> Incident:
        """Add a view from the recording, with its contact at `time`."""
        with self._journal.transaction():
            view = recorded_view(time, self._sources.parts(), self._analysis(), replay=True)
            incident = self[id]
            return self._with_views("Add a replay to", incident, (*incident.views, view))

    def add_camera(self, id: str, path: StrPath, contact: float | None = None) -> Incident:
        """Add a view from another video or a still. The file is not copied."""
        with self._journal.transaction():
            incident, saved = self[id], self._loaded(*self._entries.all().values())
            guess = in_step(Path(path).resolve(), incident, saved)
            view = camera_view(Path(path), contact, guess)
            self._sources.add(view.source)
            return self._with_views("Add a camera to", incident, (*incident.views, view))

    def change_view(
        self,
        id: str,
        index: int,
        *,
        contact: float | None = None,
        speed: float | None = None,
        replay: bool | None = None,
    ) -> Incident:
        """Set what is given. A contact is in seconds of the view's file, and confirms the view."""
        with self._journal.transaction():
            incident = self[id]
            views = _views_with(incident, index)
            views[index] = changed_view(views[index], contact, speed, replay)
            return self._with_views(f"Adjust view {index + 1} of", incident, views)

    def remove_view(self, id: str, index: int) -> Incident:
        with self._journal.transaction():
            incident = self[id]
            views = _views_with(incident, index)
            del views[index]
            return self._with_views(f"Remove view {index + 1} of", incident, views)

    def take_alignment(self, id: str, views: Sequence[View]) -> Incident:
        """Take the views that `propose_alignment` gave, and confirm those that it moved."""
        with self._journal.transaction():
            incident = self[id]
            if [view.source for view in views] != [view.source for view in incident.views]:
                raise ProjectError("the incident's views have changed since they were aligned")
            taken = [
                old
                if old.confirmed or new == old
                else changed_view(new, new.contact, new.speed, None)
                for old, new in zip(incident.views, views, strict=True)
            ]
            return self._with_views("Align the views of", incident, taken)

    def save_verdict(self, incident: Incident, model: str, verdict: dict[str, Any]) -> None:
        """Keep a model's verdict on `incident`, as this project lists it."""
        with self._journal.transaction():
            judgement = _Judgement(self._stored(incident).views, verdict)
            self._judgements.put(judgement, json.dumps([incident.id, model]))

    def verdicts(self) -> dict[str, Verdicts]:
        """By incident and model, the verdicts whose views have not changed since."""
        return self._current_verdicts(self)

    def verdicts_of(self, id: str) -> Verdicts:
        return self._current_verdicts([self[id]]).get(id, {})

    def was_judged(self, id: str) -> bool:
        """Whether a model has ever given a verdict on it, even if its views have changed since."""
        return any(json.loads(key)[0] == id for key in self._judgements.all())

    def _current_verdicts(self, incidents: Iterable[Incident]) -> dict[str, Verdicts]:
        path = self._paths()
        views = {incident.id: incident.views for incident in incidents}
        found: dict[str, Verdicts] = {}
        for key, judged in self._judgements.all().items():
            id, model = json.loads(key)
            if views.get(id) == tuple(replace(v, source=path(v.source)) for v in judged.views):
                found.setdefault(id, {})[model] = judged.verdict
        return found

    def _with_views(self, verb: str, incident: Incident, views: Sequence[View]) -> Incident:
        """The incident's time follows the contact of its live view."""
        time, live = incident.time, views[0] if views else None
        if live and time is not None and not live.replay:
            part = next((part for part in self._sources.parts() if part.path == live.source), None)
            time = part.start + live.contact if part else time
        return self._put(verb, replace(incident, views=tuple(views), time=time))

    def _put(self, verb: str, incident: Incident) -> Incident:
        label, note = one_line(incident.label), printable(incident.note)
        if not (incident.views and label):
            raise ProjectError(f"incident {incident.id!r} needs a label and at least one view")
        call = None if incident.call == Call() else incident.call
        tidy = replace(incident, label=label, note=note, call=call)
        (saved,) = self._loaded(self._entries.put(self._stored(tidy), incident.id))
        self._removed.delete(incident.id)
        self._describe(verb, saved)
        return saved

    def _describe(self, verb: str, incident: Incident) -> None:
        timed = f"the {incident.label} at {clock(incident.time or 0)}"
        self._journal.describe(f"{verb} {incident.id if incident.time is None else timed}")

    def _stored(self, incident: Incident) -> Incident:
        clips = self._dataset.clip_ids(incident.id)
        id_of = cache(lambda path: Path(clips.get(path) or self._sources.id_of(Path(path))))
        return replace(_with_sources(incident, id_of), truth=None)

    def _loaded(self, *stored: Incident) -> list[Incident]:
        """With paths for the files' ids, and with what the data set says now."""
        path, labelled = self._paths(), self._dataset.incidents()
        loaded = [_with_sources(incident, path) for incident in stored]
        return [
            replace(one, truth=labelled[one.id].truth) if one.id in labelled else one
            for one in loaded
        ]

    def _paths(self) -> Callable[[Path], Path]:
        clips = self._dataset.clips()

        @cache
        def path(id: Path) -> Path:
            return clips.get(id.name, id) if is_clip_id(id.name) else self._sources.path(id.name)

        return path


def _with_sources(incident: Incident, change: Callable[[Path], Path]) -> Incident:
    views = tuple(replace(view, source=change(view.source)) for view in incident.views)
    return replace(incident, views=views)


def _views_with(incident: Incident, index: int) -> list[View]:
    if not 0 <= index < len(incident.views):
        count = len(incident.views)
        raise ProjectError(f"incident {incident.id!r} has no view {index}; it has {count}, from 0")
    return list(incident.views)


def _nearest(time: float | None, incidents: Sequence[Incident]) -> Incident | None:
    """The one that an incident at `time` stands for, if any."""
    if time is None:
        return None
    apart = [(abs(one.time - time), n) for n, one in enumerate(incidents) if one.time is not None]
    return incidents[min(apart)[1]] if apart and min(apart)[0] <= SAME_EVENT_SECONDS else None
