"""Prints what a copy of MVFoul holds."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from touchline.cli.display import print_table

if TYPE_CHECKING:
    from touchline.jobs.fouls.inspect_mvfoul import ActionReport, MVFoulReport, SplitReport


def print_mvfoul(report: "MVFoulReport") -> None:
    header = ["Split", "Actions", "Clips", "Scored", "No offence", "No card", "Yellow", "Red"]
    counts = [
        [name, split.actions, split.clips, split.scored, *split.sanctions.values()]
        for name, split in report.splits.items()
    ]
    print_table(header, counts)
    if report.properties:
        rows = [row for item in report.properties.items() for row in _property_rows(*item)]
        print_table(["Property", "Value", "Count", "Share"], rows, "\nLabels of all splits")
    if report.actions:
        header = ["Action", "Count", "Offences", "No card", "Yellow", "Red"]
        rows = [_action_row(*item) for item in report.actions.items()]
        print_table(header, rows, "\nWhistles that were offences, and their cards")
    for name, split in report.splits.items():
        _print_split(name, split)


def _property_rows(name: str, counts: Mapping[str, int]) -> list[list[object]]:
    total = sum(counts.values())
    return [
        ["" if place else name, value, count, f"{count / total:.1%}"]
        for place, (value, count) in enumerate(counts.items())
    ]


def _action_row(name: str, action: "ActionReport") -> list[object]:
    shares = [action.success, *(action.cards.values() or [None] * 3)]
    return [name, action.count, *("-" if share is None else f"{share:.0%}" for share in shares)]


def _print_split(name: str, split: "SplitReport") -> None:
    print(f"\n{name}: {split.source}")
    print("  Actions by number of views:", _listed(split.views))
    print("  Clips by size:", _listed(split.sizes))
    if split.dropped:
        print("  Left out of the challenge's scores:", _listed(split.dropped))
    if split.unconfirmed:
        print(f"  Clips whose contact is only proposed: {split.unconfirmed}")
    for problem in split.problems:
        print(f"  {problem}")


def _listed(counts: Mapping[int, int] | Mapping[str, int]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in counts.items()) or "none"
