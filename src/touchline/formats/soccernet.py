"""SoccerNet-v2's labels: the events and the shots of each half, and the lists of matches."""

import json
import logging
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import groupby, pairwise
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, TypeAdapter

from touchline.domain.errors import DataError
from touchline.domain.event import Event, Replay
from touchline.domain.labels import SOCCERNET_NAMES
from touchline.domain.shot import Framing, Shot, Transition
from touchline.formats.soccernet_files import MatchFiles
from touchline.system.paths import StrPath
from touchline.system.records import parse_json

log = logging.getLogger(__name__)

EVENTS_FILE = "Labels-v2.json"
CAMERAS_FILE = "Labels-cameras.json"
SPLITS_FILE = "splits.json"
SPLITS = ("train", "valid", "test")
HALVES = (1, 2)
CREDIT = "SoccerNet-v2 labels (Deliège et al., 2021), by its annotators"
LABEL_OF = {theirs: ours for ours, theirs in SOCCERNET_NAMES.items()}

_TRANSITIONS = {"logo": Transition.LOGO, "smooth": Transition.DISSOLVE}
_WIDE_CAMERAS = ("main", "spider")
# A director cuts away from the live wide view about twice a minute. Where only the shots around
# replays are labelled, hardly any such cut is.
_FEWEST_CUTAWAYS_A_MINUTE = 0.5

Name = Annotated[str, AfterValidator(lambda name: " ".join(name.split()))]
_Word = Annotated[Name, AfterValidator(str.lower)]


@dataclass(frozen=True)
class LabelledEvent(Event):
    """An annotator's event: an instant, so `start`, `end` and `time` are equal.

    Attributes:
        team: `home`, `away` or `not applicable`.
        visible: False where the broadcast showed something else at the time.
    """

    team: str = "not applicable"
    visible: bool = True


@dataclass(frozen=True)
class LabelledShot(Shot):
    """An annotator's shot.

    Attributes:
        camera: SoccerNet's camera type, in lower case.
        link: The live event that a replay shows again, where it is in the same half.
        live: False for a replay, and for other inserts, such as a celebration in slow motion.
    """

    camera: str = ""
    replay: bool = False
    link: LabelledEvent | None = None
    live: bool = True


@dataclass(frozen=True)
class Half:
    """One half's labels, in order. Times are seconds into that half's video.

    Unless `every_shot_labelled`, each stretch of live play is one long entry, with the camera of
    its last shot.
    """

    match: str
    number: int
    events: list[LabelledEvent]
    shots: list[LabelledShot]

    @property
    def every_shot_labelled(self) -> bool:
        cutaways = sum(
            shot.view is Framing.WIDE and not (shot.replay or following.replay)
            for shot, following in pairwise(self.shots)
        )
        return cutaways > 0 and cutaways >= _FEWEST_CUTAWAYS_A_MINUTE * self.shots[-1].end / 60

    @property
    def replays(self) -> list[Replay]:
        """Each run of replayed shots that show the same event."""
        runs = groupby(self.shots, lambda shot: (shot.replay, shot.link))
        return [
            Replay(shots[0].start, shots[-1].end, 1.0, link.time if link else None)
            for (replay, link), run in runs
            if replay and (shots := list(run))
        ]


class SoccerNet:
    """A copy of SoccerNet's labels.

    Args:
        data: A folder of `league/season/match/`, an archive of one, or a folder that holds such
            an archive as `labels.tar.xz`.
        splits: A JSON file that lists the `train`, `valid` and `test` matches, and optionally
            those with `every_shot_labelled`. By default, `splits.json` in or beside `data`, or
            else the lists of the SoccerNet package, where that is installed.
    """

    def __init__(self, data: StrPath, splits: StrPath | None = None) -> None:
        self.path = data = Path(data)
        self._files = MatchFiles(data)
        if not self._files.matches(EVENTS_FILE) and (data / "labels.tar.xz").is_file():
            self._files = MatchFiles(data / "labels.tar.xz")
        if not self._files.matches(EVENTS_FILE):
            raise DataError(f"{data}: holds no league/season/match/{EVENTS_FILE}")
        near = (data / SPLITS_FILE, data.resolve().parent / SPLITS_FILE)
        lists = Path(splits) if splits else next(filter(Path.is_file, near), None)
        self._lists = _read_splits(lists) if lists else self._official_splits()

    def matches(self, split: str, *, every_shot_labelled: bool = False) -> list[str]:
        """The matches of `train`, `valid` or `test`, as `league/season/match`."""
        if split not in SPLITS:
            raise DataError(f"unknown split {split!r}; choose {', '.join(SPLITS)}")
        matches = self._lists.get(split, [])
        if every_shot_labelled:
            matches = list(filter(self._has_every_shot, matches))
        if not matches:
            kind = " with every shot labelled" if every_shot_labelled else ""
            raise DataError(f"{self.path}: has no {split} match{kind}")
        return matches

    def listed(self, split: str) -> list[str]:
        """The same, or none: a partial download may lack a whole split."""
        return self._lists.get(split, [])

    def present(self) -> set[str]:
        """The matches whose labels are here, in whatever split."""
        return self._files.matches(EVENTS_FILE)

    def has_shots(self, match: str) -> bool:
        return self._files.has(match, CAMERAS_FILE)

    def halves_without_shots(self, match: str) -> list[Half]:
        return [Half(match, *half, []) for half in zip(HALVES, self.events(match), strict=True)]

    def events(self, match: str) -> list[list[LabelledEvent]]:
        """The events of each half."""
        rows = self._files.parse(match, EVENTS_FILE, _ANNOTATIONS).annotations
        if unknown := {row.label for row in rows} - LABEL_OF.keys():
            place = f"{self.path}: {match}/{EVENTS_FILE}"
            raise DataError(f"{place}: {min(unknown)!r} is not one of SoccerNet-v2's 17 labels")
        return [[row.event(row.time) for row in _of_half(rows, half)] for half in HALVES]

    def halves(self, match: str) -> list[Half]:
        rows = self._files.parse(match, CAMERAS_FILE, _ANNOTATIONS).annotations
        return [
            Half(match, half, events, _shots(_of_half(rows, half)))
            for half, events in zip(HALVES, self.events(match), strict=True)
        ]

    def _has_every_shot(self, match: str) -> bool:
        if "every_shot_labelled" in self._lists:
            return match in self._lists["every_shot_labelled"]
        return self.has_shots(match) and all(
            half.every_shot_labelled for half in self.halves(match)
        )

    def _official_splits(self) -> dict[str, list[str]]:
        """Users download the labels with the SoccerNet package, which carries the lists."""
        package = find_spec("SoccerNet")
        if not package or not package.origin:
            raise DataError(
                f"{self.path}: nothing says which matches are for testing; "
                "run pip install --no-deps SoccerNet for the official lists, or list the train, "
                f"valid and test matches in {SPLITS_FILE} there"
            )
        present, lists = self._files.matches(EVENTS_FILE), {}
        for split in SPLITS:
            path = Path(package.origin).with_name("data") / f"SoccerNetGames{split.title()}.json"
            listed = [
                f"{league}/{season}/{match}"
                for league, seasons in json.loads(path.read_bytes()).items()
                for season, matches in seasons.items()
                for match in matches
            ]
            lists[split] = [match for match in listed if match in present]
            if 0 < (count := len(lists[split])) < len(listed):
                log.warning("%s: has %d of the %d %s matches", self.path, count, len(listed), split)
        return lists


def video_of_half(match: Path, number: int) -> Path | None:
    names = (f"{number}{size}.mkv" for size in ("_720p", "_224p", ""))
    return next((match / name for name in names if (match / name).is_file()), None)


def _read_splits(path: Path) -> dict[str, list[str]]:
    lists = {
        name: list(dict.fromkeys(match.replace("\\", "/").strip("/") for match in matches))
        for name, matches in parse_json(path.read_bytes(), _LISTS, path).items()
    }
    seen: set[str] = set()
    for split in SPLITS:
        if twice := seen.intersection(lists.get(split, [])):
            raise DataError(f"{path}: the match {min(twice)} is in two splits")
        seen.update(lists.get(split, []))
    return lists


class _Described(BaseModel):
    label: Name
    team: _Word = "not applicable"
    visibility: _Word = "visible"

    def event(self, time: float) -> LabelledEvent:
        visible = self.visibility != "not shown"
        return LabelledEvent(time, time, LABEL_OF[self.label], time, None, self.team, visible)


class _Link(_Described):
    half: int
    position: int


class _Annotation(_Described):
    game_time: str = Field(alias="gameTime", pattern=r"^\d - \d+:\d\d$")
    position: int | None = Field(None, ge=0)
    change_type: _Word = ""
    replay: _Word = ""
    link: Annotated[_Link | None, BeforeValidator(lambda link: link or None)] = None

    @property
    def half(self) -> int:
        return int(self.game_time[0])

    @property
    def time(self) -> float:
        if self.position is not None:
            return self.position / 1000
        minutes, seconds = self.game_time[4:].split(":")
        return 60.0 * int(minutes) + int(seconds)


class _Annotations(BaseModel):
    annotations: list[_Annotation]


_ANNOTATIONS = TypeAdapter(_Annotations)
_LISTS = TypeAdapter(dict[str, list[str]])


def _of_half(rows: list[_Annotation], half: int) -> list[_Annotation]:
    return sorted((row for row in rows if row.half == half), key=lambda row: row.time)


def _shots(rows: list[_Annotation]) -> list[LabelledShot]:
    """An annotation describes the shot that ends at its time, and the change that ends it."""
    shots, start = [], 0.0
    for row in rows:
        if row.time <= start:
            continue
        camera, link = row.label.lower(), None
        if row.link and row.link.half == row.half and row.link.label in LABEL_OF:
            link = row.link.event(row.link.position / 1000)
        view = Framing.WIDE if camera.startswith(_WIDE_CAMERAS) else Framing.CLOSE
        change = _TRANSITIONS.get(row.change_type, Transition.CUT)
        replay, live = row.replay == "replay", row.replay not in ("replay", "other")
        shots.append(LabelledShot(start, row.time, view, change, camera, replay, link, live))
        start = row.time
    return shots
