"""Builds a data set in MVFoul's format, from SoccerNet's broadcasts or from projects."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from touchline.domain.errors import DataError, MediaError, TouchlineError
from touchline.domain.incident import ClipOrigin, Incident, Origin
from touchline.domain.view import View
from touchline.formats.mvfoul import FOLDERS, clip_path, split_name, write_annotations
from touchline.formats.soccernet import SPLITS, Half, SoccerNet, video_of_half
from touchline.fouls.align import bound_by_cuts, propose_contacts
from touchline.fouls.cutting import cut_clip
from touchline.fouls.incidents import find_incidents
from touchline.media import Recording, is_image
from touchline.project import Project, is_project
from touchline.system.output import check_new_folder, whole
from touchline.system.paths import StrPath
from touchline.system.progress import track

log = logging.getLogger(__name__)

MOST_VIEWS = 4
# The play on each side of a contact that a clip can hold.
REACH = 3.0

_Found = tuple[str, Incident]


def build_mvfoul(
    sources: Sequence[StrPath],
    out: StrPath,
    *,
    split: str = "train",
    height: int = 224,
    splits: StrPath | None = None,
    decided: bool = False,
) -> dict[str, int]:
    """Cut every incident's views into clips, and return each split's number of actions.

    Args:
        sources: Projects, or a SoccerNet folder with its labels and videos. Of SoccerNet's fouls
            those with a replay are kept, with up to four views and blank labels.
        out: A new folder.
        split: Where the projects' incidents go. SoccerNet's matches keep their own splits.
        splits: SoccerNet's lists of matches, if they are not beside its labels.
        decided: Of a project, take only the incidents that have a decision.
    """
    name, out = split_name(split), Path(out)
    if name is None:
        raise TouchlineError(f"unknown split {split!r}; choose {', '.join(FOLDERS)}")
    check_new_folder(out)
    found: list[_Found] = []
    for source in dict.fromkeys(Path(source).resolve() for source in sources):
        if is_project(source):
            found += _from_project(source, name, decided)
        else:
            found += _from_soccernet(source, splits)
    with whole(out) as draft:
        written = _cut_all(found, draft, height + height % 2)
        if not written:
            raise DataError(
                f"{', '.join(map(str, sources))}: has no {'decided ' * decided}incident to cut"
            )
        for name, incidents in written.items():
            write_annotations(draft / FOLDERS[name], incidents, name)
    return {name: len(incidents) for name, incidents in written.items()}


def _from_project(folder: Path, split: str, decided: bool) -> Iterator[_Found]:
    with Project(folder) as project:
        project.sources.present()
        incidents = [one for one in project.incidents if one.properties or not decided]
        project.sources.check_present(view.source for one in incidents for view in one.views)
        for incident in incidents:
            match = incident.origin.match if incident.origin else folder.name
            views = tuple(view for view in incident.views if not is_image(view.source))
            yield split, replace(incident, views=views, origin=Origin(match))


def _from_soccernet(folder: Path, splits: StrPath | None) -> Iterator[_Found]:
    labels = SoccerNet(folder, splits)
    videos = {
        (split, match, number): video
        for split in SPLITS
        for match in labels.listed(split)
        for number in (1, 2)
        if (video := video_of_half(folder / match, number))
    }
    if not videos:
        raise DataError(f"{folder}: has no league/season/match/1_224p.mkv or 1_720p.mkv")
    for (split, match, number), video in track(videos.items(), "Finding fouls"):
        try:
            yield from ((split, one) for one in _of_half(labels.halves(match)[number - 1], video))
        except (DataError, MediaError) as error:
            log.warning("Skipped a half: %s", error)


def _of_half(half: Half, path: Path) -> Iterator[Incident]:
    recording = Recording([path])
    events = [event for event in half.events if event.time < recording.duration]
    shown = {event.time for event in events if event.visible and event.label == "foul"}
    for incident in find_incidents(events, half.replays, half.shots, recording.locate):
        views = incident.views[:MOST_VIEWS]
        if incident.time in shown and len(views) > 1:
            clips = tuple(ClipOrigin(_camera(half, view)) for view in views)
            yield replace(incident, views=views, origin=Origin(half.match, clips))


def _camera(half: Half, view: View) -> str:
    """Where only the replays' shots are labelled, the live camera is not known."""
    shot = next((shot for shot in half.shots if shot.holds(view.contact)), None)
    return shot.camera.capitalize() if shot and (view.replay or half.every_shot_labelled) else ""


def _cut_all(found: Sequence[_Found], root: Path, height: int) -> dict[str, list[Incident]]:
    """Actions are numbered without gaps, as the reference loader needs."""
    written: dict[str, list[Incident]] = {}
    for split, incident in track(found, "Cutting clips"):
        numbered = replace(incident, id=str(len(written.get(split, ()))))
        try:
            written[split] = [
                *written.get(split, ()),
                _cut(numbered, root / FOLDERS[split], height),
            ]
        except MediaError as error:
            log.warning("Skipped %s: %s", incident.id, error)
    return written


def _cut(incident: Incident, folder: Path, height: int) -> Incident:
    if not incident.views:
        raise MediaError("it has only stills")
    origin = incident.origin or Origin()
    views = tuple(bound_by_cuts(view, REACH) for view in propose_contacts(incident.views))
    if not views:
        raise MediaError("no view's contact is known")
    with whole(clip_path(folder, incident.id, 0).parent) as draft:
        draft.mkdir()
        for number, view in enumerate(views):
            cut_clip(view, draft / clip_path(folder, incident.id, number).name, height)
    cameras = [clip.camera for clip in origin.clips] or [""] * len(views)
    clips = tuple(
        ClipOrigin(camera, view.contact, round(1 / view.speed, 2))
        for camera, view in zip(cameras, views, strict=True)
    )
    return replace(incident, views=views, origin=Origin(origin.match, clips))
