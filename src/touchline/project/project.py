"""Opening and making projects, and what they hold besides events and incidents."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from touchline.domain.analysis import Analysis, FootageKind
from touchline.domain.errors import ProjectError
from touchline.domain.halves import find_halves
from touchline.domain.incident import Incident
from touchline.domain.match_clock import MatchClock
from touchline.domain.span import Span, between, clock, merge, subtract
from touchline.domain.tag import printable
from touchline.project.categories import Categories
from touchline.project.dataset import DataSet
from touchline.project.events import Events
from touchline.project.incidents import Incidents
from touchline.project.journal import Edits, History, Journal
from touchline.project.reel import Reel
from touchline.project.sources import Sources
from touchline.project.store import DATABASE, Records, Store, create_store, is_project
from touchline.system.output import check_writable, is_draft, whole
from touchline.system.paths import StrPath

if TYPE_CHECKING:
    from touchline.media import Recording
    from touchline.objects.tracks import Tracks

CACHE = "cache"


class Project:
    """One recording's stored work. Close it, or use it in a `with` block, in one thread.

    Every change is saved at once, and a person's can be undone. Several
    processes may have a project open.

    Raises:
        ProjectError: The folder is not a project, is damaged, or is of a newer format.
    """

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder)
        self.store = Store(self.folder)
        self.sources = Sources(self.store)
        self._journal = journal = Journal(self.store)
        self._dataset = DataSet(self.store)
        self.categories = Categories(journal)
        self.events = Events(journal, self.sources, self.categories, self.analysis)
        self.incidents = Incidents(journal, self.sources, self.events, self.analysis, self._dataset)
        self.reel = Reel(journal, self.sources, self.events)
        self._analyses = Records(self.store, "findings", "analysis", Analysis, frozen=True)
        self._reviewed = Edits(journal, "reviewed", list[Span])
        self._clock = Edits(journal, "clock", MatchClock)

    @classmethod
    def check_output(cls, folder: Path, videos: Sequence[Path]) -> None:
        """Refuse a folder that is neither free nor the project of these videos."""
        if is_project(folder):
            with cls(folder) as project:
                project.sources.check_recording(videos)
                if videos and project.dataset:
                    raise ProjectError(f"{folder}: is a data set's review; choose another name")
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

    @classmethod
    def of_dataset(cls, folder: Path, root: Path, splits: Mapping[str, Path]) -> Self:
        """Make or open the project that holds a person's review of an MVFoul folder."""
        cls.check_output(folder, [])
        with cls._in_place(folder) as place, cls(place) as project, project.transaction():
            project._dataset.link(root, splits)
        return cls(folder)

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

    def transaction(
        self, description: str = "", based_on: int | None = None
    ) -> AbstractContextManager[None]:
        """Make several changes as one: all are saved, or none, and one `undo` takes them back.

        Args:
            description: What `history` calls the step, in place of the changes' own words.
            based_on: The `revision` that the caller last saw.

        Raises:
            ConflictError: The project has been edited since that revision.
        """
        return self._journal.transaction(description, based_on)

    @property
    def revision(self) -> int:
        """Rises with every edit, undo and redo, in any process. What models store leaves it."""
        return self.history().revision

    def history(self) -> History:
        return self._journal.history()

    def undo(self, based_on: int | None = None) -> str:
        """Take back the last edit, whichever process made it, and return its description."""
        return self._journal.undo(based_on)

    def redo(self, based_on: int | None = None) -> str:
        return self._journal.redo(based_on)

    @property
    def name(self) -> str:
        return printable((self.dataset or self.sources.home).name.removesuffix(".touchline"))

    @property
    def dataset(self) -> Path | None:
        """The MVFoul folder that this project reviews, in which case it has no recording."""
        return self._dataset.root

    @property
    def analysed(self) -> bool:
        return self._analyses.get() is not None

    @property
    def duration(self) -> float:
        return self.sources.duration

    @property
    def cache(self) -> Path:
        """A folder for what can be worked out again. It need not exist."""
        return self.folder / CACHE

    def files(self) -> list[Path]:
        """The files that no output may replace."""
        return [self.folder / DATABASE, *self.sources.paths(), *self._dataset.files()]

    def recording(self) -> "Recording":
        from touchline.media import Recording  # listing and exporting need no decoder

        if self.dataset:
            raise ProjectError(f"{self.dataset}: is a data set of clips, and has no recording")
        return Recording(self.sources.present())

    def analysis(self) -> Analysis:
        """What the last analysis found."""
        return self._analyses.get() or Analysis(FootageKind.UNEDITED)

    def save_analysis(self, analysis: Analysis) -> None:
        self._analyses.put(analysis)

    def tracks(self) -> "Tracks":
        """The players, ball and goals of the last analysis that looked for them."""
        import numpy as np

        from touchline.objects.tracks import Tracks

        if (blob := self.store.blob("findings", "tracks")) is None:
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
            self._journal.describe(f"Mark {between(span)} as {'' if reviewed else 'not '}reviewed")

    def clock(self) -> MatchClock:
        return self._clock.get() or MatchClock()

    def when(self, incident: Incident) -> str:
        """An incident's time as people read it: by the match clock where there is one."""
        if incident.time is None:
            return incident.id
        reading = self.clock().reading(incident.time)
        return f"{reading} of the match" if reading else clock(incident.time)

    def set_kickoff(self, half: int, time: float | None) -> None:
        """Mark when a half starts, or with None take the mark away. 3 and 4 are extra time."""
        with self.transaction():
            self._clock.put(self.clock().with_kickoff(half, time, self.duration))
            self._journal.describe(f"{'Clear' if time is None else 'Mark'} half {half}'s kick-off")

    def set_half_minutes(self, minutes: int) -> None:
        with self.transaction():
            self._clock.put(self.clock().with_half_minutes(minutes))
            self._journal.describe(f"Make a half {minutes} minutes")

    def halves(self, starts: Sequence[float] = (), only: int | None = None) -> dict[int, Span]:
        """Where each half lies: from `starts`, else from the marked kick-offs, else the files.

        Args:
            only: The recording is this half alone.
        """
        files = [part.start for part in self.sources.parts()]
        return find_halves(files, self.duration, starts, only, self.clock().kickoffs)
