"""Opening and making projects, and what they hold besides events and incidents."""

import io
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from touchline.domain.analysis import Analysis, FootageKind
from touchline.domain.errors import ProjectError
from touchline.domain.span import Span, merge, subtract
from touchline.project.events import Events
from touchline.project.incidents import Incidents
from touchline.project.sources import Sources
from touchline.project.store import DATABASE, Records, Store, create_store, is_project
from touchline.system.output import StrPath, check_writable, is_draft, whole

if TYPE_CHECKING:
    from touchline.media import Recording
    from touchline.objects.tracks import Tracks

CACHE = "cache"


class Project:
    """One recording's stored work. Close it, or use it in a `with` block, in one thread.

    Every change is saved at once. Several processes may have a project open.

    Raises:
        ProjectError: The folder is not a project, is damaged, or is of a newer format.
    """

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder)
        self.store = Store(self.folder)
        self.sources = Sources(self.store)
        self.events = Events(self.store, self.sources, self.analysis)
        self.incidents = Incidents(self.store, self.sources, self.events, self.analysis)
        self._analyses = Records(self.store, "findings", "analysis", Analysis)
        self._reviewed = Records(self.store, "entries", "reviewed", list[Span])
        self._cached: tuple[object, Analysis] | None = None

    @classmethod
    def check_output(cls, folder: Path, videos: Sequence[Path]) -> None:
        """Refuse a folder that is neither free nor the project of these videos."""
        if is_project(folder):
            with cls(folder) as project:
                project.sources.check_recording(videos)
        elif folder.exists() and not (folder.is_dir() and all(map(is_draft, folder.iterdir()))):
            raise ProjectError(
                f"{folder}: already exists and is not a project; choose another name"
            )
        check_writable(folder)

    @classmethod
    @contextmanager
    def writing(cls, folder: Path, recording: "Recording") -> Iterator[Self]:
        """Make or open the project of `recording`. All that is written inside is kept, or none."""
        paths = [video.path for video in recording.videos]
        cls.check_output(folder, paths)
        with cls._in_place(folder) as place, cls(place) as project, project.transaction():
            project.sources.home = folder.resolve()
            project.sources.set_recording(paths, [video.duration for video in recording.videos])
            yield project

    @staticmethod
    @contextmanager
    def _in_place(folder: Path) -> Iterator[Path]:
        if is_project(folder):
            yield folder
        elif folder.is_dir():  # it stays, as it may be the current folder
            with whole(folder / DATABASE) as draft:
                create_store(draft.parent)
                yield draft.parent
        else:
            with whole(folder) as draft:
                create_store(draft)
                yield draft

    def __fspath__(self) -> str:
        """A project can be given wherever its folder can."""
        return str(self.folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    def transaction(self) -> AbstractContextManager[None]:
        """Make several changes as one: all are saved, or none."""
        return self.store.transaction()

    @property
    def duration(self) -> float:
        return self.sources.duration

    @property
    def cache(self) -> Path:
        """A folder for what can be worked out again. It need not exist."""
        return self.folder / CACHE

    def files(self) -> list[Path]:
        """The files that no output may replace."""
        return [self.folder / DATABASE, *self.sources.paths()]

    def recording(self) -> "Recording":
        from touchline.media import Recording  # listing and exporting need no decoder

        return Recording(self.sources.present())

    def analysis(self) -> Analysis:
        """What the last analysis found."""
        version = self.store.run("PRAGMA data_version")  # changes when another process writes
        if self._cached is None or self._cached[0] != version:
            self._cached = version, self._analyses.get() or Analysis(FootageKind.UNEDITED)
        return self._cached[1]

    def save_analysis(self, analysis: Analysis) -> None:
        self._analyses.put(analysis)
        self._cached = None

    def tracks(self) -> "Tracks":
        """The players, ball and goals of the last analysis that looked for them."""
        import numpy as np

        from touchline.objects.tracks import Tracks

        if (blob := self.store.blobs("findings", "tracks").get("")) is None:
            raise ProjectError(f"{self.folder}: has no tracks; analyze again with --objects")
        return Tracks.from_arrays(np.load(io.BytesIO(blob)))

    def save_tracks(self, tracks: "Tracks") -> None:
        import numpy as np

        np.savez_compressed(blob := io.BytesIO(), allow_pickle=False, **tracks.arrays())
        self.store.write("findings", "tracks", "", blob.getvalue())

    def reviewed(self) -> list[Span]:
        """The stretches in which a person has tagged all that there is to tag."""
        return self._reviewed.get() or []

    def mark_reviewed(self, start: float, end: float, reviewed: bool = True) -> None:
        span = Span(start, end).within(Span(0.0, self.duration))
        if not span.duration > 0:
            raise ProjectError(f"{start:g} to {end:g} s is no stretch of the recording")
        with self.transaction():
            others = [rest for old in self.reviewed() for rest in subtract(old, [span])]
            self._reviewed.put(merge([*others, span] if reviewed else others))
