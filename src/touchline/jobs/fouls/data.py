"""Turns the DATA arguments of the foul commands into incidents."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from touchline.domain.errors import DataError
from touchline.domain.foul import Action
from touchline.domain.incident import Incident
from touchline.formats.mvfoul import Split, find_splits, is_mvfoul, read_split
from touchline.formats.tackles import read_stills, still_splits
from touchline.fouls.align import propose_contacts
from touchline.media import is_image
from touchline.system.paths import StrPath
from touchline.system.progress import track

log = logging.getLogger(__name__)

PROBLEMS_SHOWN = 5


def read_foul_data(
    data: Sequence[StrPath], *, password: str | None = None, splits: Sequence[str] | None = None
) -> dict[str, list[Incident]]:
    """The incidents that have a view, under "train", "valid", "test" and "challenge".

    Args:
        data: MVFoul's root, splits or zips, action folders, stills, or projects. A project's
            reviewed incidents go under "train".
        splits: Read only these, and leave the other zips shut.
    """
    found: dict[str, list[Incident]] = {}
    sources = {
        source.resolve(): (name, source)
        for path in data
        for name, source in find_sources(Path(path), password).items()
        if splits is None or name in splits
    }
    for name, source in sources.values():
        split = read_source(source, password)
        warn_of_problems(source, split.problems)
        found.setdefault(name, []).extend(one for one in split.incidents if one.views)
    return found


def find_sources(path: Path, password: str | None) -> dict[str, Path]:
    """Where each split lies, for `read_source`."""
    if _is_project(path):
        return {"train": path}
    return still_splits(path) or find_splits(path, password)


def read_source(source: Path, password: str | None) -> Split:
    if _is_project(source):
        return _read_project(source)
    if still_splits(source):
        return Split(read_pictures(source, {}), [])
    return read_split(source, password)


def read_pictures(split: Path, types: dict[str, Action]) -> list[Incident]:
    """A folder of stills, less the files in it that are no pictures."""
    return [one for one in read_stills(split, types) if is_image(one.views[0].source)]


def _read_project(source: Path) -> Split:
    from touchline.project import Project

    with Project(source) as project:
        project.sources.present()
        reviewed = [one for one in project.incidents if one.properties]
    if not reviewed:
        raise DataError(f"{source}: no incident in this project has a decision yet")
    # A model learns from the views as `judge` will show them to it.
    aligning = track(reviewed, "Proposing contacts")
    return Split([replace(one, views=tuple(propose_contacts(one.views))) for one in aligning], [])


def warn_of_problems(source: Path, problems: Sequence[str]) -> None:
    for problem in problems[:PROBLEMS_SHOWN]:
        log.warning("%s: %s", source, problem)
    if len(problems) > PROBLEMS_SHOWN:
        more = len(problems) - PROBLEMS_SHOWN
        log.warning("%s: %d more problems, which touchline inspect lists", source, more)


def _is_project(path: Path) -> bool:
    if not path.is_dir() or is_mvfoul(path):
        return False
    from touchline.project import is_project

    return is_project(path)
