"""`analyze --each`: a project for every recording under a folder."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from touchline.domain.errors import MediaError, TouchlineError, cause_of
from touchline.jobs.match.analyze import analyze, choose_models
from touchline.jobs.match.recordings import Named, find_recordings
from touchline.models import open_model
from touchline.models.network import uses_gpu
from touchline.project import Project, is_project
from touchline.project.store import Records
from touchline.system.each import each
from touchline.system.fingerprint import digest_of, fingerprint
from touchline.system.paths import StrPath

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """What became of one recording. `skipped` means that its project was up to date.

    Attributes:
        reason: Why it failed, in one line that starts with the file's name.
    """

    videos: tuple[Path, ...]
    project: Path
    state: Literal["analysed", "skipped", "failed"] = "analysed"
    reason: str = ""


def analyze_each(
    folder: StrPath,
    out: StrPath | None = None,
    *,
    models: Iterable[StrPath] = (),
    objects: bool = False,
    ray: str | None = None,
) -> list[Outcome]:
    """Analyse every recording under `folder`, but those done with the same models and options.

    A recording that fails does not stop the others, and raises nothing: see its outcome.

    Args:
        out: Holds the projects, in the subfolders that their videos have. By default each
            project lies beside its video.
        ray: A Ray cluster's address, or `local`. Every machine must see the videos, the models
            and `out` under the same paths.
    """
    folder = Path(folder).absolute()
    if not folder.is_dir():
        raise MediaError(f"{folder}: not a folder; --each takes a folder of videos")
    names = [open_model(name).folder.absolute() for name in models]
    digests = {task: model.digest() for task, model in choose_models(names, objects).items()}
    recipe = ascii([version("touchline"), sorted(digests.items()), objects])
    if ray is None:
        uses_gpu()  # a missing GPU is said once, not for each video
    unreadable: list[OSError] = []
    found = list(find_recordings(folder, unreadable))
    if not (found or unreadable):
        raise MediaError(f"{folder}: holds no videos")
    planned = list(_planned(found, folder, Path(out or folder).absolute()))
    outcomes = {one: replace(one, state="skipped") for one in planned if _is_done(one, recipe)}
    work = partial(_analyse, recipe=recipe, models=names, objects=objects)
    for one, result in each(work, [p for p in planned if p not in outcomes], "Analysing", ray=ray):
        outcomes[one] = outcome = _failed(one, result.reason) if result else one
        log.info("%d of %d %s: %s", len(outcomes), len(planned), outcome.state, one.videos[0])
    closed = [Outcome((), Path(e.filename), "failed", cause_of(e)) for e in unreadable]
    return [outcomes[one] for one in planned] + closed


def _planned(found: Sequence[Named], folder: Path, out: Path) -> Iterator[Outcome]:
    """Namesakes, such as a.mp4 and a.mov, keep their endings, unless one has its project."""
    uses = Counter((one.videos[0].parent, one.name.casefold()) for one in found)
    taken: set[Path] = set()
    for one in found:
        first = one.videos[0]
        place = out / first.parent.relative_to(folder)
        plain, full = place / f"{one.name}.touchline", place / f"{first.name}.touchline"
        alone = uses[first.parent, one.name.casefold()] == 1
        is_free = plain not in taken and not is_project(full)
        project = plain if is_free and (alone or _holds(plain, one.videos)) else full
        taken.add(project)
        yield Outcome(one.videos, project)


def _holds(project: Path, videos: Sequence[Path]) -> bool:
    try:
        with Project(project) as opened:
            opened.sources.check_recording(videos)
    except (TouchlineError, OSError):
        return False
    return True


def _analyse(one: Outcome, recipe: str, models: Sequence[StrPath], objects: bool) -> None:
    with analyze(one.videos, one.project, models=models, objects=objects) as project:
        _stamps(project).put(_stamp(project, one.videos, recipe))


def _is_done(one: Outcome, recipe: str) -> bool:
    """A finished project whose videos have moved is told where they are."""
    try:
        with Project(one.project) as project:
            if _stamps(project).get() != _stamp(project, one.videos, recipe):
                return False
            for part, video in zip(project.sources.parts(), one.videos, strict=True):
                if not part.path.exists():
                    project.sources.relink(video)
    except (TouchlineError, OSError):  # analysing will name the cause, if there is one
        return False
    return True


def _stamps(project: Project) -> Records[str]:
    return Records(project.store, "findings", "stamp", str)


def _stamp(project: Project, videos: Sequence[Path], recipe: str) -> str:
    """It covers the findings too, which a plain `analyze` may since have replaced."""
    facts = recipe, [*map(fingerprint, videos)], project.store.blobs("findings", "analysis")
    return digest_of(facts)


def _failed(one: Outcome, reason: str) -> Outcome:
    named = any(reason.startswith(f"{video}:") for video in one.videos)
    return replace(one, state="failed", reason=reason if named else f"{one.videos[0]}: {reason}")
