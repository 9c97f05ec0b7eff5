"""SoccerDB and SoccerNet-v2 as labelled videos."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

from touchline.domain.errors import DataError
from touchline.domain.event import Event, Replay
from touchline.domain.labels import own_label
from touchline.domain.span import Span, merge
from touchline.events.data.labelled import LabelledVideo, Piece
from touchline.formats import soccerdb_lists as lists
from touchline.formats import soccerdb_segments as table
from touchline.formats import soccernet
from touchline.formats.soccerdb_lmdb import DATA_FILE
from touchline.formats.soccerdb_segments import Highlight
from touchline.system.fingerprint import fingerprint
from touchline.system.paths import walk

log = logging.getLogger(__name__)

SOCCERDB_LABELS = tuple(map(own_label, table.CLASSES))
# SoccerNet marks an instant. With more on each side, its events would run together.
SOCCERNET_REACH = 2.5


class Shelf:
    """The files under some folders, however deep they lie."""

    def __init__(self, *roots: Path) -> None:
        self._roots = roots
        self._files: dict[str, list[Path]] = defaultdict(list)
        self._folders: dict[str, list[Path]] = defaultdict(list)
        for place, _, names in walk(*roots):
            self._folders["/".join(place.absolute().parts[-3:])].append(place)
            for name in names:
                self._files[name].append(place / name)

    def named(self, name: str) -> list[Path]:
        return [path for path in self._files.get(name, []) if path.is_file()]

    def video(self, name: str, anywhere: bool) -> Path | None:
        """The file in the folders that `name` has, or with `anywhere` else in others.

        One under the first root goes before the rest.

        Raises:
            DataError: Different videos fit.
        """
        parts = PureWindowsPath(name).parts or (name,)
        namesakes = self.named(parts[-1])
        paths = [path for path in namesakes if path.absolute().parts[-len(parts) :] == parts]
        paths = paths or (namesakes if anywhere else [])
        paths = [path for path in paths if path.is_relative_to(self._roots[0])] or paths
        if other := next((p for p in paths[1:] if fingerprint(p) != fingerprint(paths[0])), None):
            raise DataError(f"{name}: may be {paths[0]} or {other}; move one of them away")
        return next(iter(paths), None)

    def half(self, match: str, number: int) -> Path | None:
        """The labels may lie in another folder of the match's name."""
        found = (soccernet.video_of_half(folder, number) for folder in self._folders[match])
        return next(filter(None, found), None)


def find_segment_table(path: Path) -> Path | None:
    """The table itself, or the one in a copy of SoccerDB's repository or a folder of that."""
    if path.is_file():
        return path if path.suffix.lower() in (".csv", ".tsv", ".txt") else None
    places = (
        path / inner / lists.SEGMENTS_FILE
        for inner in ("", "video_dataset", "dataset/video_dataset")
    )
    return next(filter(Path.is_file, places), None)


def read_soccerdb(segments: Path, shelf: Shelf) -> Iterator[LabelledVideo]:
    """With key lists, a video that neither of them mentions is for testing."""
    rows = table.read_segments(segments)
    sides, map_file = _sides(segments, rows), segments.with_name(lists.MAP_FILE)
    halves = lists.read_video_map(map_file) if map_file.is_file() else {}
    by_video = defaultdict(list)
    for row in rows:
        by_video[row.video].append(row)
    uses = Counter(PureWindowsPath(name).name for name in by_video)
    for name, own in by_video.items():
        half, split = halves.get(name), _side_of(own, sides, segments)
        alone = uses[PureWindowsPath(name).name] == 1
        found = [shelf.video(name, alone), shelf.half(*half) if half else None]
        listed = own if split in (None, "test") else [row for row in own if row.id in sides]
        pieces = tuple(_piece(row) for row in listed if row.span.duration)
        live = [piece for piece in pieces if piece.highlight is not Highlight.PLAYBACK]
        again = (piece.span for piece in pieces if piece.highlight is Highlight.PLAYBACK)
        yield LabelledVideo(
            name,
            half.match if half else re.sub(r"(_[12])?\.\w+$", "", name),
            tuple(filter(None, found))[:1],
            max(row.span.end for row in own),
            tuple(sorted((e for piece in live for e in piece.events), key=lambda e: e.time)),
            tuple(merge(piece.span for piece in pieces)),
            replays=tuple(Replay(span.start, span.end, 1.0) for span in merge(again)),
            split=split,
            source=lists.CREDIT,
            pieces=pieces,
            box_stores=tuple(shelf.named(DATA_FILE)),
        )


def _sides(segments: Path, rows: Sequence[table.Segment]) -> dict[str, str]:
    """The side of each segment that a key list names."""
    ids = {row.id for row in rows}
    sides: dict[str, str] = {}
    for side, path in ((side, segments.with_name(name)) for side, name in lists.KEY_FILES.items()):
        keys = lists.read_keys(path) if path.is_file() else {}
        if twice := next((key for key in keys if key in sides), None):
            raise DataError(f"{path}: line {keys[twice]}: {twice} is in both key lists")
        if strays := [line for key, line in keys.items() if key not in ids]:
            text = f"{path}: line {strays[0]}: names no segment of {segments.name}"
            if len(strays) == len(keys):
                raise DataError(f"{text}, nor does any other line")
            log.warning("%s; lines left out: %d", text, len(strays))
        sides |= {key: side for key in keys if key in ids}
    return sides


def _side_of(rows: Sequence[table.Segment], sides: dict[str, str], source: Path) -> str | None:
    lines = {sides[row.id]: row.line for row in reversed(rows) if row.id in sides}
    if len(lines) > 1:
        raise DataError(
            f"{source}: one match is on both sides of the split: of {rows[0].video}, "
            f"line {lines['train']} is for training, and line {lines['valid']} for validation"
        )
    return next(iter(lines), None) or ("test" if "train" in sides.values() else None)


def _piece(row: table.Segment) -> Piece:
    events: tuple[Event, ...] = ()
    if row.classes != (table.BACKGROUND,):
        # Times are whole seconds, so a brief event may start and end in the same one.
        span = Span(row.event.start, max(row.event.end, row.event.start + 1)).within(row.span)
        span = span if span.duration else row.span
        labels = (SOCCERDB_LABELS[n] for n in row.classes if n != table.BACKGROUND)
        events = tuple(Event(span.start, span.end, label, span.middle) for label in labels)
    again = Highlight.PLAYBACK in row.highlights
    return Piece(row.id, row.span, events, Highlight.PLAYBACK if again else max(row.highlights))


def read_soccernet(
    data: Path, shelf: Shelf, splits: Sequence[str] = soccernet.SPLITS
) -> Iterator[LabelledVideo]:
    labels = soccernet.SoccerNet(data)
    for match, split in _present(labels, splits).items():
        has_shots = labels.has_shots(match)
        halves = labels.halves(match) if has_shots else labels.halves_without_shots(match)
        for half in (half for half in halves if half.events):
            shown = tuple(_widened(event) for event in half.events if event.visible)
            unseen = tuple(_widened(event) for event in half.events if not event.visible)
            end = max(span.end for span in (*shown, *unseen, *half.shots))
            video = shelf.half(match, half.number)
            yield LabelledVideo(
                f"{match}/{half.number}",
                match,
                (video,) if video else (),
                end,
                shown,
                (Span(0.0, end),),
                unseen,
                tuple(half.replays) if half.shots else None,
                split,
                soccernet.CREDIT,
            )


def _present(labels: soccernet.SoccerNet, splits: Sequence[str]) -> dict[str, str]:
    """The split of each match that has labels. A download may be of a few matches only."""
    sides = {match: split for split in soccernet.SPLITS for match in labels.listed(split)}
    present = labels.present()
    for matches, lack in ((sides.keys() - present, "labels"), (present - sides.keys(), "a split")):
        if matches:
            text = "%s: matches without %s are left out (%d), such as %s"
            log.warning(text, labels.path, lack, len(matches), min(matches))
    return {match: split for match, split in sides.items() if match in present and split in splits}


def _widened(event: Event) -> Event:
    start = max(0.0, event.time - SOCCERNET_REACH)
    return Event(start, event.time + SOCCERNET_REACH, event.label, event.time)
