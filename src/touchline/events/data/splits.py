"""Divides labelled videos by match, and decides which labels there are examples enough to learn."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from touchline.domain.errors import DataError
from touchline.domain.event import Event
from touchline.domain.labels import is_among, own_label
from touchline.domain.tag import one_line
from touchline.events.data.labelled import BACKGROUND, LabelledVideo

LEAST_EXAMPLES = 5
HELD_OUT_ONE_IN = 5


@dataclass(frozen=True)
class EventData:
    """What a model learns from. No match is on both sides, and `valid` may be empty.

    Attributes:
        labels: Those to learn, without the background.
        counts: The training examples of each of `labels`.
        too_few: The same for the labels that are not learnt.
    """

    train: list[LabelledVideo]
    valid: list[LabelledVideo]
    labels: list[str]
    counts: dict[str, int]
    too_few: dict[str, int]

    @property
    def credits(self) -> list[str]:
        return list(dict.fromkeys(video.source for video in self.train))

    @property
    def footage_ids(self) -> list[str]:
        """Of the training side, for a model to remember what it has seen."""
        return sorted({id for video in self.train for id in video.footage_ids})

    @property
    def identity(self) -> str:
        """Changes with the footage, the tags and the split."""
        digest = hashlib.sha256(ascii(self.labels).encode())
        for side, videos in enumerate((self.train, self.valid)):
            for video in videos:
                facts = side, sorted(video.footage_ids), video.events, video.known, video.doubtful
                digest.update(ascii(facts).encode())
        return digest.hexdigest()[:20]


def divide(
    videos: Sequence[LabelledVideo],
    valid: Sequence[LabelledVideo] = (),
    *,
    labels: Collection[str] = (),
    least: int = LEAST_EXAMPLES,
    hold_out: bool = True,
) -> EventData:
    """Split as the sources say. Test matches are left out.

    Args:
        valid: More videos to validate on.
        labels: Learn only these, in any spelling.
        least: The fewest training examples from which a label is learnt.
        hold_out: Where nothing is meant for validation, take a fifth of the matches.

    Raises:
        DataError: A match is on two sides, or there is nothing to learn.
    """
    sides = {name: [v for v in videos if (v.split or "train") == name] for name in _SIDES}
    sides["valid"] += valid
    _check_apart(sides)
    train, checked = sides["train"], sides["valid"]
    if hold_out and not checked and len(matches := by_match(train)) > 1:
        checked = [video for match in matches[::-HELD_OUT_ONE_IN] for video in match]
        train = [video for video in train if video not in checked]
    if not train:
        raise DataError("there is no match to train on: all are for validation or testing")
    counts = _count(train, [*train, *checked], labels)
    enough = {label: count for label, count in counts.items() if count >= least}
    too_few = {label: count for label, count in counts.items() if count < least}
    if not enough:
        listed = ", ".join(f"{label} has {count}" for label, count in too_few.items())
        raise DataError(
            f"a label needs {least} examples to be learnt; {listed or 'none has any'}. "
            "Tag more, or give more matches"
        )
    return EventData(train, checked, list(enough), enough, too_few)


_SIDES = {"train": "training", "valid": "validation", "test": "testing"}


def _check_apart(sides: dict[str, list[LabelledVideo]]) -> None:
    seen: dict[str, tuple[str, LabelledVideo]] = {}
    for side, video in [(name, one) for name, videos in sides.items() for one in videos]:
        for id in video.footage_ids:
            first_side, first = seen.setdefault(id, (side, video))
            if first_side != side:
                raise DataError(
                    f"one match is on both sides of the split: {first.name} is for "
                    f"{_SIDES[first_side]}, and {video.name} for {_SIDES[side]}"
                )


def by_match(videos: Iterable[LabelledVideo]) -> list[list[LabelledVideo]]:
    """Videos that are of one match, or share a file, together."""
    groups: list[tuple[frozenset[str], list[LabelledVideo]]] = []
    for video in videos:
        same = [group for group in groups if group[0] & video.footage_ids]
        ids = video.footage_ids.union(*(ids for ids, _ in same))
        members = [member for _, members in same for member in members]
        groups = [*(group for group in groups if group not in same), (ids, [*members, video])]
    return [members for _, members in groups]


def _count(
    train: Sequence[LabelledVideo], everything: Sequence[LabelledVideo], wanted: Collection[str]
) -> dict[str, int]:
    """An event that two projects of the same footage both have is one example."""
    present = sorted({event.label for video in everything for event in video.events})
    if BACKGROUND in present and (not wanted or is_among(BACKGROUND, wanted)):
        raise DataError(f"{BACKGROUND!r} cannot be an event's label; rename it, or use --label")
    for name in wanted:
        if not any(is_among(label, [name]) for label in present):
            raise DataError(f"nothing is tagged {name!r}; the labels are {', '.join(present)}")
    examples = {(v.footage_ids, e.label, round(e.time)) for v in train for e in v.events}
    counts = Counter(label for _, label, _ in examples)
    return {label: counts[label] for label in present if not wanted or is_among(label, wanted)}


def spelt_alike(
    videos: Sequence[LabelledVideo], preferred: Iterable[str] = ()
) -> list[LabelledVideo]:
    """`High press` and `high press` are one label, spelt as `preferred` or else as most often."""
    used = Counter(event.label for video in videos for event in video.events)
    open_labels = {event.label for video in videos for event in video.doubtful}
    chosen: dict[str, str] = {}
    spelling = {
        label: chosen.setdefault(own_label(one_line(label)).casefold(), label)
        for label in (*preferred, *(label for label, _ in used.most_common()), *sorted(open_labels))
    }
    if all(spelling[label] == label for label in (*used, *open_labels)):
        return list(videos)

    def respelt(events: Iterable[Event]) -> tuple[Event, ...]:
        return tuple(replace(e, label=spelling.get(e.label, e.label)) for e in events)

    return [
        replace(
            video,
            events=respelt(video.events),
            doubtful=respelt(video.doubtful),
            pieces=tuple(piece._replace(events=respelt(piece.events)) for piece in video.pieces),
        )
        for video in videos
    ]
