"""What a copy of MVFoul holds: the paper's class tables, and what is missing or dropped."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from touchline.domain.errors import MediaError
from touchline.domain.foul import Action, FoulProperties, Offence, Sanction
from touchline.domain.incident import Incident
from touchline.formats.mvfoul import CONTACT, Split, find_splits, read_split
from touchline.formats.mvfoul_labels import PROPERTIES, write_labels
from touchline.media import Video
from touchline.system.paths import StrPath
from touchline.system.progress import track


@dataclass(frozen=True)
class SplitReport:
    """One split's counts.

    Attributes:
        views: How many actions have each number of clips.
        sizes: How many readable clips have each picture size.
        unconfirmed: Clips that were cut around a proposed contact.
        scored: The actions that the challenge scores; `dropped` counts the others by the reason.
        sanctions: The classes of the scored actions.
    """

    source: str
    actions: int
    clips: int
    views: dict[int, int]
    sizes: dict[str, int]
    unconfirmed: int
    scored: int
    dropped: dict[str, int]
    sanctions: dict[str, int]
    problems: list[str]


@dataclass(frozen=True)
class ActionReport:
    """A row of the paper's Table 3.

    Attributes:
        success: The share of these whistles that were offences, among the clear calls. None for
            dives, where the whistle may have been for the dive or for the supposed foul.
        cards: Each card's share of the offences whose severity is not borderline.
    """

    count: int
    success: float | None
    cards: dict[str, float]


@dataclass(frozen=True)
class MVFoulReport:
    """`properties` counts each value over all splits, as the paper's Tables 2, 8 and 9 do."""

    splits: dict[str, SplitReport]
    properties: dict[str, dict[str, int]]
    actions: dict[str, ActionReport]


def inspect_mvfoul(path: StrPath, password: str | None = None) -> MVFoulReport:
    """Count the labels, and open every clip to find the damaged ones."""
    sources = find_splits(Path(path), password)
    splits = {name: read_split(source, password) for name, source in sources.items()}
    labels = [one.properties for s in splits.values() for one in s.incidents if one.properties]
    by_action = {action: [foul for foul in labels if foul.action is action] for action in Action}
    return MVFoulReport(
        splits={name: _report_split(name, sources[name], split) for name, split in splits.items()},
        properties=_count_properties(labels),
        actions={action: _report_action(fouls) for action, fouls in by_action.items() if fouls},
    )


def _report_split(name: str, source: Path, split: Split) -> SplitReport:
    incidents = split.incidents
    labels = [one.properties for one in incidents if one.properties]
    scored = Counter(foul.classes[1] for foul in labels if foul.classes)
    reasons = (one.properties.why_dropped if one.properties else "no labels" for one in incidents)
    sizes, damage = _open_clips(name, incidents)
    return SplitReport(
        source=str(source),
        actions=len(incidents),
        clips=sum(len(one.views) for one in incidents),
        views=dict(sorted(Counter(len(one.views) for one in incidents).items())),
        sizes=_commonest_first(sizes),
        unconfirmed=sum(not view.confirmed for one in incidents for view in one.views),
        scored=scored.total(),
        dropped=_commonest_first(reasons),
        sanctions={sanction: scored[sanction] for sanction in Sanction},
        problems=split.problems + damage,
    )


def _open_clips(split: str, incidents: Sequence[Incident]) -> tuple[list[str], list[str]]:
    """The size of each clip that opens, and what is wrong with the others."""
    sizes, damage = [], []
    for view in track([view for one in incidents for view in one.views], f"Checking {split}"):
        try:
            video = Video(view.source)
        except MediaError as error:
            damage.append(str(error))
            continue
        sizes.append(f"{video.width}x{video.height}")
        if video.duration <= CONTACT:
            damage.append(f"{view.source}: ends at {video.duration:.1f} s, before the contact")
    return sizes, damage


def _count_properties(labels: Sequence[FoulProperties]) -> dict[str, dict[str, int]]:
    records = [write_labels(foul) for foul in labels]
    counts = {key: _commonest_first(record[key] for record in records) for key in PROPERTIES}
    return {key: values for key, values in counts.items() if values}


def _report_action(fouls: Sequence[FoulProperties]) -> ActionReport:
    calls = Counter(foul.offence for foul in fouls if foul.action is not Action.DIVE)
    clear = calls[Offence.OFFENCE] + calls[Offence.NO_OFFENCE]
    offences = (foul.sanctions for foul in fouls if foul.offence is Offence.OFFENCE)
    cards = Counter(sanctions[0] for sanctions in offences if len(sanctions) == 1)
    return ActionReport(
        count=len(fouls),
        success=calls[Offence.OFFENCE] / clear if clear else None,
        cards={card: cards[card] / cards.total() for card in list(Sanction)[1:] if cards},
    )


def _commonest_first(values: Iterable[str | None]) -> dict[str, int]:
    return dict(Counter(filter(None, values)).most_common())
