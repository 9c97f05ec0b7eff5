"""An incident as the pages get it: in words, and without what blind mode withholds."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from touchline.domain.foul import FoulProperties, Offence
from touchline.domain.incident import Incident
from touchline.domain.laws import Outcome, Ruling
from touchline.domain.span import clock
from touchline.domain.view import View
from touchline.domain.wording import either, field_title, label_words, review_words, sentence, words
from touchline.fouls.settings import FoulSettings
from touchline.project import Project
from touchline.review.room import Room, key_of

Json = dict[str, Any]

_TASKS = ("offence", "action", "sanction")
_ENTERED = ("form", "call", "facts", "note", "blind")


class Shown:
    def __init__(self, room: Room, project: Project, missing: list[Path]) -> None:
        self._room, self._project, self._missing = room, project, missing
        self._model = room.judge_model()

    def row(self, incident: Incident, verdicts: Mapping[str, Json]) -> Json:
        """For the list. Each judgement is a few words: the main one first."""
        withheld, call = self._room.withholds(incident), incident.call
        best = next((view for view in incident.views[::-1] if view.confirmed), incident.views[0])
        verdict = None if withheld else verdicts.get(self._model.name)
        return self._common(incident) | {
            "about": incident.note or (incident.origin and Path(incident.origin.match).name),
            "views": len(incident.views),
            "footage": self._room.show([best.source], self._missing),
            "contact": best.contact,
            "call": call and [words(part) for part in (call.restart, call.card) if part],
            "truth": None if withheld else _gist(incident.truth),
            "suggestion": verdict and _gist_of_verdict(verdict),
        }

    def whole(self, incident: Incident, verdicts: Mapping[str, Json]) -> Json:
        withheld = self._room.withholds(incident)
        verdict = None if withheld else verdicts.get(self._model.name)
        truth = None if withheld else incident.truth
        return self._common(incident) | {
            **{name: getattr(incident, name) for name in _ENTERED},
            "views": [self._view(view) for view in incident.views],
            "changed": incident.form != incident.properties,
            "ruling": None if incident.form == FoulProperties() else _ruling(incident.ruling()),
            "truth": truth and list(_answers(truth)),
            "suggestion": verdict and suggestion(verdict),
            "model": self._abilities(),
        }

    def _common(self, incident: Incident) -> Json:
        timed = f"{label_words(incident.label)} at {clock(incident.time or 0)}"
        numbered = re.sub(r"-(?=\d+$)", ", action ", incident.id).capitalize()
        return {
            "id": incident.id,
            "title": numbered if incident.time is None else timed,
            "time": incident.time,
            "withheld": self._room.withholds(incident),
            "decision": _gist(incident.properties),
            "stood": incident.stood,
            "card_stood": incident.card_stood,
        }

    @cached_property
    def _recording(self) -> list[Path]:
        return [part.path for part in self._project.sources.parts()]

    def _view(self, view: View) -> Json:
        own_file = view.source not in self._recording and not self._project.dataset
        return {
            **{name: value for name, value in vars(view).items() if name != "source"},
            "name": view.source.name,
            "title": view.source.name if own_file else "Replay" if view.replay else "Live",
            "footage": self._room.show([view.source], self._missing),
        }

    def _abilities(self) -> Json:
        model, settings = self._model, self._model.settings(FoulSettings)
        own = key_of(model.folder) in self._room.models()
        learnt = {task: head.labels for task, head in settings.heads.items()}
        learnt.setdefault("offence", _offences_among(learnt.get("sanction", ())))
        framing = ["It reads close-ups only, and leaves wide views out."] * settings.close_only
        return {
            "key": key_of(model.folder) if own else "",
            "name": model.name,
            "title": model.name if own else "Starter model",
            "knows": [
                {"title": field_title(task), "answers": list(map(words, learnt.get(task, ())))}
                for task in dict.fromkeys([*_TASKS, *learnt])
            ],
            "training_data": model.card.training_data,
            "limits": [
                *settings.caveats,
                *framing,
                "It cannot tell where on the pitch it happened, or what was stopped.",
            ],
        }


def _offences_among(sanctions: tuple[str, ...]) -> tuple[str, ...]:
    return (Offence.NO_OFFENCE, Offence.OFFENCE) if Offence.NO_OFFENCE in sanctions else ()


def suggestion(verdict: Json) -> Json:
    """From a verdict's JSON: the top two of each task, or why there are none."""
    share = verdict["offence"]
    offence = None if share is None else {Offence.OFFENCE: share, Offence.NO_OFFENCE: 1 - share}
    tasks = {task: verdict[task] for task in _TASKS} | {"offence": offence} | verdict["properties"]
    return {
        "tasks": [
            {
                "title": field_title(task),
                "top": _top_two(shares or {}),
                "reason": None if shares else sentence(verdict["reasons"][task]),
            }
            for task, shares in tasks.items()
        ],
        "views": [{"weight": one["weight"], "unused": one["unused"]} for one in verdict["views"]],
        "notes": verdict["notes"],
    }


def _top_two(shares: Mapping[Any, float]) -> list[Json]:
    best = sorted(shares.items(), key=lambda item: -item[1])[:2]
    return [{"words": words(answer), "share": share} for answer, share in best]


def _gist_of_verdict(verdict: Json) -> list[str]:
    tops = [task["top"][0] for task in suggestion(verdict)["tasks"][:3] if task["top"]]
    return [f"{top['words']} {top['share']:.0%}" for top in tops] or ["Unclear"]


def _answers(properties: FoulProperties) -> Iterator[Json]:
    blank = FoulProperties()
    for name, value in vars(properties).items():
        if value != getattr(blank, name):
            main = name in ("offence", "action", "severity")
            yield {"title": field_title(name), "words": words(value), "main": main}


def _gist(properties: FoulProperties | None) -> list[str] | None:
    if properties is None:
        return None
    answers = list(_answers(properties))
    main = [answer["words"] for answer in answers if answer["main"]]
    return main or [f"{answer['title']}: {answer['words']}" for answer in answers] or None


def _ruling(ruling: Ruling) -> Json:
    return vars(ruling) | {"outcomes": list(map(_outcome, ruling.outcomes))}


def _outcome(outcome: Outcome) -> Json:
    return {
        "conditions": ", ".join(outcome.conditions),
        "words": f"{either(outcome.restarts)}; {either(outcome.cards)}".capitalize(),
        "cards": outcome.cards,
        "reason": sentence(outcome.reason),
        "review": sentence(review_words(outcome)),
    }
