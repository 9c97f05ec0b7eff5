"""What the routes share: which projects, videos and models a page may ask for, and by what key."""

import hashlib
import os
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import touchline
from touchline.domain.errors import ModelError, ProjectError
from touchline.domain.incident import Incident
from touchline.domain.verdict import Verdict
from touchline.media import Footage, Recording, Still, Video, is_image
from touchline.models import Model, open_model
from touchline.project import Project
from touchline.review.picker import Picker
from touchline.review.settings import StoredSettings
from touchline.review.tasks import Tasks
from touchline.system.paths import StrPath

if TYPE_CHECKING:
    from touchline.fouls.judge import Judge


def key_of(*paths: Path) -> str:
    return hashlib.sha256(b"\0".join(map(os.fsencode, paths))).hexdigest()[:16]


class Room:
    """Pages name projects, footage and models by keys that the room gave out, never by paths."""

    def __init__(self, folders: Iterable[Path] = ()) -> None:
        self.picker, self.settings = Picker(folders), StoredSettings()
        self.tasks = Tasks()
        self._projects: dict[str, Path] = {}
        self._footage: dict[str, tuple[Path, ...]] = {}
        self._judging = threading.Lock()

    def admit(self, folder: StrPath) -> str:
        path = Path(folder).resolve()
        self._projects[key_of(path)] = path
        return key_of(path)

    def folder(self, key: str) -> Path:
        if key not in self._projects:
            for recent in touchline.recent_projects():
                self.admit(recent.folder)
        if key not in self._projects:
            raise ProjectError("that project is not open; choose it on the start page")
        return self._projects[key]

    def open(self, key: str) -> Project:
        return Project(self.folder(key))

    def show(self, paths: Sequence[Path], missing: Iterable[Path]) -> str | None:
        """Let pages play a project's own files as one, unless any of them is missing."""
        if not paths or set(paths) & set(missing):
            return None
        self._footage[key_of(*paths)] = tuple(paths)
        return key_of(*paths)

    def show_recording(self, project: Project, missing: Iterable[Path]) -> str | None:
        return self.show([part.path for part in project.sources.parts()], missing)

    def footage(self, key: str) -> Footage:
        paths = self._footage.get(key)
        if not paths:
            raise ProjectError("no such video in this project")
        if gone := next((path for path in paths if not path.is_file()), None):
            raise ProjectError(f"{gone.name} is missing")
        return _probed(paths, tuple(path.stat().st_mtime_ns for path in paths))

    def withholds(self, incident: Incident) -> bool:
        """Whether blind mode keeps this incident's suggestion and ground truth from the pages."""
        return self.settings.now.blind and incident.properties is None

    def models(self) -> dict[str, Model]:
        """The reviewer's own models, less those that are no longer there."""
        found = {}
        for folder in map(Path, self.settings.now.models):
            with suppress(ModelError):
                found[key_of(folder)] = open_model(folder)
        return found

    def model(self, key: str) -> Model:
        if model := self.models().get(key):
            return model
        raise ModelError("that model is no longer there; add it again")

    def add_model(self, model: StrPath) -> Model:
        """Offer a model from now on. One for fouls becomes the judge."""
        opened = open_model(model)
        folder = str(opened.folder.resolve())
        self.settings.change(
            models=tuple(dict.fromkeys([*self.settings.now.models, folder])),
            judge=folder if opened.card.task == "fouls" else self.settings.now.judge,
        )
        return opened

    def analysts(self) -> list[Model]:
        chosen = self.settings.now.analysts
        return [model for model in self.models().values() if str(model.folder) in chosen]

    def choose_analysts(self, models: Iterable[Model]) -> None:
        """An analysis takes one model for each task: here the last."""
        by_task = {model.card.task: str(model.folder.resolve()) for model in models}
        self.settings.change(analysts=tuple(by_task.values()))

    def judge_model(self) -> Model:
        chosen = self.settings.now.judge
        return (chosen and self.models().get(key_of(Path(chosen)))) or open_model("fouls")

    def judge(self, project: Project, id: str, views: Sequence[int] | None) -> Verdict:
        folder = self.judge_model().folder
        with self._judging:
            loaded = _loaded(folder, folder.stat().st_mtime_ns)
            return touchline.judge_incident(project, id, views, model=loaded)


@lru_cache(64)
def _probed(paths: tuple[Path, ...], _modified: object) -> Footage:
    if len(paths) > 1:
        return Recording(paths)
    return Still(paths[0]) if is_image(paths[0]) else Video(paths[0])


@lru_cache(1)
def _loaded(folder: Path, _modified: int) -> "Judge":
    return touchline.load_judge(folder)
