"""Opens whatever a person has at hand as a project: one that exists, videos, or MVFoul's folder."""

import itertools
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from touchline.domain.errors import ProjectError, TouchlineError
from touchline.domain.incident import Incident
from touchline.formats.mvfoul import clip_view, find_splits, is_mvfoul, read_split
from touchline.project import Project, is_project
from touchline.project.dataset import identify
from touchline.project.recent import remember
from touchline.project.store import DATABASE
from touchline.project.views import camera_view
from touchline.system.paths import Paths, StrPath, as_paths


def open_project(paths: Paths, out: StrPath | None = None, *, cameras: bool = False) -> Project:
    """Open a project, an MVFoul folder or videos, and note it among the recent projects.

    `out` and `cameras` are those of `create_project` and `open_mvfoul`.
    """
    first, *others = given = _listed(paths)
    if not others and (is_project(first) or first.name == DATABASE):
        project = Project(first if first.is_dir() else first.parent)
    elif not others and is_mvfoul(first):
        project = open_mvfoul(first, out)
    elif folder := next(filter(Path.is_dir, given), None):
        raise ProjectError(f"{folder}: give one project, one MVFoul folder, or the videos")
    else:
        project = create_project(given, out, cameras=cameras)
    with suppress(OSError, TouchlineError):  # a home that is read-only keeps no list
        remember(project)
    return project


def create_project(videos: Paths, out: StrPath | None = None, *, cameras: bool = False) -> Project:
    """Make the project of some videos without analysing them, or open it if it is there.

    Args:
        videos: The files of one recording, in their order.
        out: The project's folder; by default `NAME.touchline` beside the first video.
        cameras: The files are views of one foul instead. The first is the recording, and the
            project starts with an incident of them all.
    """
    from touchline.media import Recording  # opening a project needs no decoder

    paths = _listed(videos)
    recorded = paths[:1] if cameras else paths
    recording = Recording(recorded)
    folder = Path(out) if out else _usual_folder(recorded)
    with Project.writing(folder, recording) as project:
        if cameras:
            _add_cameras(project, paths)
    return Project(folder)


def open_mvfoul(
    folder: StrPath, out: StrPath | None = None, *, password: str | None = None
) -> Project:
    """Open MVFoul's folder, a split or a zip as incidents, with its labels as their `truth`.

    Args:
        out: The project that keeps the reviewer's work; by default in the user's data folder.
        password: For zips that have not been opened before.
    """
    root = Path(folder).resolve()
    splits = find_splits(root, password)
    for source in splits.values() if password else ():
        read_split(source, password)
    usual = user_data_path("touchline") / "projects" / f"mvfoul-{identify(root, splits)}.touchline"
    return Project.of_dataset(Path(out or usual), root, splits)


def _listed(paths: Paths) -> list[Path]:
    listed = as_paths(paths)
    if not listed:
        raise TouchlineError("give at least one video")
    return listed


def _usual_folder(videos: Sequence[Path]) -> Path:
    """The first free name, unless the project of these very videos comes before it."""
    first = videos[0].absolute()
    beside = os.access(first.parent, os.W_OK) and not clip_view(first)
    home = first.parent if beside else user_data_path("touchline") / "projects"
    names = (first.stem + (f"-{number}" if number > 1 else "") for number in itertools.count(1))
    folders = (home / f"{name}.touchline" for name in names)
    return next(folder for folder in folders if not folder.exists() or _is_of(folder, videos))


def _is_of(folder: Path, videos: Sequence[Path]) -> bool:
    if not is_project(folder):
        return False
    with Project(folder) as project, suppress(ProjectError):
        project.sources.check_recording(videos)
        return len(project.sources.parts()) == len(videos)
    return False


def _add_cameras(project: Project, paths: Sequence[Path]) -> None:
    """Only MVFoul's clips come with a contact. The alignment proposes the others."""
    wanted = {path.resolve() for path in paths}
    if any(wanted <= {view.source for view in one.views} for one in project.incidents):
        return
    taken = {incident.id for incident in project.incidents}
    id = next(name for n in itertools.count(1) if (name := f"incident-{n}") not in taken)
    views = [clip_view(path.resolve()) or camera_view(path) for path in paths]
    with project.transaction(f"Add an incident of {len(views)} views"):
        project.incidents.save(Incident(id, tuple(views), time=views[0].contact))
