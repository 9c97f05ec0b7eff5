"""Reads what the event models learn from and are scored on: projects, SoccerDB and SoccerNet."""

import logging
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from touchline.domain.errors import DataError, MediaError, check_choice
from touchline.domain.event import Event
from touchline.domain.span import clock
from touchline.domain.timeline import Status, TimelineEvent
from touchline.events.data.data_sets import Shelf, find_segment_table, read_soccerdb, read_soccernet
from touchline.events.data.labelled import LabelledVideo
from touchline.events.data.splits import LEAST_EXAMPLES, EventData, divide, spelt_alike
from touchline.formats.soccerdb_lists import SEGMENTS_FILE
from touchline.formats.soccerdb_segments import MOST_MEGABYTES, is_segments
from touchline.formats.soccernet import EVENTS_FILE, SPLITS
from touchline.formats.table import read_text
from touchline.project import Project, is_project
from touchline.system.fingerprint import fingerprint
from touchline.system.paths import Paths, StrPath, as_paths

log = logging.getLogger(__name__)

OWN_TAGS = "The tags of its trainer's own projects"
MARK = "mark what is fully tagged with `touchline reviewed PROJECT`"
SURELY_SOME = 5  # where this many events are to be expected, under 1% of matches have none
OVERRUN_SECONDS = 3.0  # labels are rounded, and an instant is widened


def read_labelled(
    data: Paths,
    *,
    videos: StrPath | None = None,
    split: str | None = None,
    spellings: Iterable[str] = (),
    need_videos: bool = True,
) -> list[LabelledVideo]:
    """The labelled videos of projects, folders of projects, SoccerDB and SoccerNet-v2.

    Args:
        videos: Where a data set's videos lie, if not with its labels.
        split: Leave out what a data set puts in another split. Projects are in none.
        spellings: Labels to spell just so, such as a model's.
        need_videos: Leave out a data set's videos that are not at hand.

    Raises:
        DataError: Names the file, and the line where it has lines.
    """
    if split:
        check_choice("split", split, SPLITS)
    if videos and not Path(videos).is_dir():
        raise DataError(f"{videos}: not a folder of videos")
    found = []
    for path in _sources(data):
        read = _read(path, Path(videos) if videos else None, split)
        wanted = [video for video in read if split is None or video.split in (split, None)]
        if not wanted:
            raise DataError(f"{path}: has no {split or 'labelled'} match")
        found += _at_hand(wanted, path) if need_videos else wanted
    return spelt_alike(found, spellings)


def training_data(
    data: Paths,
    *,
    valid: Paths = (),
    videos: StrPath | None = None,
    labels: Collection[str] = (),
    least: int = LEAST_EXAMPLES,
    hold_out: bool = True,
) -> EventData:
    """Read `data` and split it by match. See `read_labelled` and `divide`."""
    given = read_labelled(data, videos=videos)
    spellings = {event.label for video in given for event in video.events}
    checked = read_labelled(valid, videos=videos, split="valid", spellings=spellings)
    if not given:
        raise DataError("give the projects or the data set to learn from")
    divided = divide(given, checked, labels=labels, least=least, hold_out=hold_out)
    check_reviewed(divided.train)
    tell_what_is_open([*divided.train, *divided.valid], "are neither learnt from nor scored")
    _tell_what_seems_untagged([v for v in divided.train if v.source == OWN_TAGS], divided.labels)
    return divided


def _tell_what_seems_untagged(projects: Sequence[LabelledVideo], labels: Iterable[str]) -> None:
    """A label that was taken up in mid-season is taught as background by the earlier matches."""
    for label in labels:
        counts = {v: sum(event.label == label for event in v.events) for v in projects}
        seconds = sum(video.duration for video, count in counts.items() if count)
        rate = sum(counts.values()) / (seconds or 1)
        for video in (video for video, count in counts.items() if not count):
            if rate * sum(span.duration for span in video.known) >= SURELY_SOME:
                log.warning(
                    "%s: has no %r, which is common in the others, so all of it teaches that there "
                    "is none; if there are some, tag them or leave the match out",
                    *(video.name, label),
                )


def check_reviewed(videos: Sequence[LabelledVideo]) -> None:
    if not any(video.known for video in videos):
        raise DataError(f"{videos[0].name}: no stretch is reviewed, so none is background; {MARK}")


def tell_what_is_open(videos: Iterable[LabelledVideo], outcome: str) -> None:
    """`outcome` is what becomes of the moments at which a proposal is still open."""
    for video in videos:
        if not video.known:
            log.warning(
                "%s: no stretch is reviewed, so only its tags are used; %s", video.name, MARK
            )
        if count := len(video.undecided):
            log.warning(
                "%s: open proposals in reviewed stretches (%d) %s; accept or reject them with "
                "`touchline review PROJECT`",
                *(video.name, count, outcome),
            )


def _sources(data: Paths) -> list[Path]:
    """A folder of projects stands for them. What is named twice counts once."""
    found: dict[Path, Path] = {}
    for path in as_paths(data):
        if not path.exists():
            raise DataError(f"{path}: no such file or folder")
        holds = path.is_dir() and not (is_project(path) or _is_data_set(path))
        for one in (holds and sorted(filter(is_project, path.iterdir()))) or [path]:
            found.setdefault(one.resolve(), one)
    return list(found.values())


def _is_data_set(path: Path) -> bool:
    if path.is_file():
        return find_segment_table(path) is not None or path.suffix in (".xz", ".gz", ".tar", ".zip")
    patterns = ("labels.tar.xz", f"*/*/*/{EVENTS_FILE}", f"*/*/*/*/{EVENTS_FILE}")
    return bool(find_segment_table(path)) or any(any(path.glob(p)) for p in patterns)


def _is_another_table(path: Path) -> bool:
    """Such as a list of tags."""
    if path.name == SEGMENTS_FILE or find_segment_table(path) != path:
        return False
    return not is_segments(read_text(path, MOST_MEGABYTES), path)


def _read(path: Path, videos: Path | None, split: str | None) -> Iterable[LabelledVideo]:
    if is_project(path):
        return [_of_project(path)]
    if not _is_data_set(path) or _is_another_table(path):
        raise DataError(
            f"{path}: not a project, a folder of projects, SoccerDB (seg_info.csv) "
            f"or SoccerNet ({EVENTS_FILE}); `touchline analyze VIDEO` makes a project, and "
            "`touchline import` brings tags into it"
        )
    shelf = Shelf(*filter(None, [videos, path if path.is_dir() else path.parent]))
    if table := find_segment_table(path):
        return read_soccerdb(table, shelf)
    return read_soccernet(path, shelf, [split] if split else SPLITS)


def _at_hand(videos: list[LabelledVideo], source: Path) -> list[LabelledVideo]:
    missing = [video.name for video in videos if not video.paths]
    if len(missing) == len(videos):
        raise DataError(
            f"{source}: none of its videos is found, such as {missing[0]}; "
            "name their folder with --videos"
        )
    if missing:
        counts = len(missing), len(videos)
        log.warning("%s: %d of %d videos are not found, such as %s", source, *counts, missing[0])
    shown = (_as_far_as_filmed(video) for video in videos if video.paths)
    if not (kept := [video for video in shown if video]):
        raise DataError(f"{source}: its labels lie past the end of its videos")
    return kept


def _as_far_as_filmed(video: LabelledVideo) -> LabelledVideo | None:
    """Past its end a video shows its last frame, which must not be taken for an example."""
    try:
        end = video.footage().duration
    except MediaError:  # whatever reads it reports that, once it has read the others
        return video
    if video.duration <= end + OVERRUN_SECONDS:
        return video
    log.warning(
        "%s: ends at %s, but is labelled up to %s, so the rest is left out; is it the whole video?",
        *(video.paths[0], clock(end), clock(video.duration)),
    )
    shown = video.until(end)
    return shown if (shown.pieces if video.pieces else shown.known) else None


def _of_project(folder: Path) -> LabelledVideo:
    """A proposal that nobody has decided on is no example, and no background either."""
    with Project(folder) as project:
        if project.dataset:
            raise DataError(f"{folder}: is the review of a data set of clips, and has no recording")
        paths, listed = project.sources.present(), project.events.listed()
        return LabelledVideo(
            str(folder),
            fingerprint(paths[0]),
            tuple(paths),
            project.duration,
            tuple(_plain(event) for event in listed if event.status is not Status.PROPOSED),
            tuple(project.reviewed()),
            tuple(_plain(event) for event in listed if event.status is Status.PROPOSED),
            source=OWN_TAGS,
            cache=project.cache.absolute(),
        )


def _plain(event: TimelineEvent) -> Event:
    score = event.certainty if event.status is Status.PROPOSED else None
    return Event(event.start, event.end, event.label, event.time, score)
