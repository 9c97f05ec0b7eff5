"""`judge`: the type of a foul and its sanction, from one or more views."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from touchline.domain.errors import MediaError, ProjectError, TouchlineError
from touchline.domain.incident import Incident
from touchline.domain.verdict import Verdict
from touchline.domain.view import View
from touchline.formats.mvfoul import is_action_folder, read_action
from touchline.fouls.align import propose_contacts
from touchline.fouls.judge import Judge
from touchline.fouls.sampling import Follow
from touchline.fouls.settings import FoulSettings
from touchline.jobs.fouls.align import align
from touchline.models import open_model
from touchline.system.each import each
from touchline.system.paths import StrPath

if TYPE_CHECKING:
    from touchline.project import Project

log = logging.getLogger(__name__)

STARTER = "fouls"
INCIDENTS_AT_ONCE = 2  # one is decoded while the other is encoded


def load_judge(model: StrPath | Judge = STARTER) -> Judge:
    """Load a foul model once, to judge many incidents with it."""
    if isinstance(model, Judge):
        return model
    opened = open_model(model, "fouls")
    settings = opened.settings(FoulSettings)
    framing = None
    if settings.close_only:
        from touchline.broadcast.framing import FramingModel

        framing = FramingModel().wide_probability
    return Judge(opened, framing, follower() if settings.sampling.follow else None)


def judge(
    views: StrPath | Sequence[StrPath] | Sequence[View],
    contacts: Sequence[float] = (),
    speeds: Sequence[float] = (),
    model: StrPath | Judge = STARTER,
) -> Verdict:
    """Judge one incident.

    Args:
        views: Videos or stills, the live view first; or an MVFoul action's folder; or `View`s.
        contacts: When the contact shows in the first views, in order. The others are proposed.
        speeds: Seconds of play per second of video for the first views; 0.25 is slow motion.
    """
    loaded = load_judge(model)
    given = list(views) if isinstance(views, Sequence) and not isinstance(views, str) else [views]
    ready = [view for view in given if isinstance(view, View)]
    paths = [Path(view) for view in given if not isinstance(view, View)]
    if ready and (paths or contacts or speeds):
        raise TouchlineError("a View carries its own contact and speed; give only Views, or paths")
    return loaded.verdict(ready or _views(paths, contacts, speeds))


def judge_project(
    project: StrPath, model: StrPath | Judge = STARTER
) -> list[tuple[Incident, Verdict]]:
    """Judge every incident of a project, and keep the verdicts there, apart from any decision.

    Contacts that nobody has confirmed are first proposed from the pictures. An incident whose
    footage is damaged is reported and left out.
    """
    from touchline.project import Project

    loaded = load_judge(model)
    judged = {}
    with Project(project) as opened:
        opened.sources.present()  # Says so once if the videos have moved.
        incidents = [one for one in opened.incidents if _is_present(opened, one)]
        work = partial(_verdict, loaded)
        for incident, verdict in each(work, incidents, "Judging", threads=INCIDENTS_AT_ONCE):
            if isinstance(verdict, Verdict):
                opened.incidents.save_verdict(incident, verdict.model, verdict.as_json())
                judged[incident.id] = verdict
            elif isinstance(verdict.error, MediaError):
                log.warning("Skipping %s: %s", incident.id, verdict.error)
            else:
                raise verdict.error
    return [(incident, judged[incident.id]) for incident in incidents if incident.id in judged]


def _is_present(project: "Project", incident: Incident) -> bool:
    try:
        project.sources.check_present(view.source for view in incident.views)
    except (MediaError, ProjectError) as error:
        log.warning("Skipping %s: %s", incident.id, error)
        return False
    return True


def _verdict(loaded: Judge, incident: Incident) -> Verdict:
    if not (views := propose_contacts(incident.views)):
        raise MediaError("no view's contact is known")
    return loaded.verdict(views)


def follower() -> Follow:
    """Crops wide views to the players around the ball, with the bundled detector."""
    from touchline.jobs.objects.detectors import load_detector
    from touchline.objects.follow import cropped_to_incident

    return partial(cropped_to_incident, load_detector())


def _views(paths: list[Path], contacts: Sequence[float], speeds: Sequence[float]) -> list[View]:
    if len(paths) == 1 and is_action_folder(paths[0]):
        known = read_action(paths[0]).views
        if not (contacts or speeds):
            return list(known)
        paths = [view.source for view in known]
        contacts = [*contacts, *(view.contact for view in known[len(contacts) :])]
    if folder := next(filter(Path.is_dir, paths), None):
        raise TouchlineError(
            f"{folder}: a folder must be a project or one MVFoul action, and stand alone; "
            "otherwise name the videos or stills of one incident"
        )
    return [one.view for one in align(paths, contacts, speeds)]
