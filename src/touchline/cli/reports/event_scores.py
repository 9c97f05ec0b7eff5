"""Prints SoccerDB's Tables 6 to 9, and detection mAP, with a row for each model."""

import shutil
from collections.abc import Sequence
from typing import TYPE_CHECKING

from touchline.cli.display import print_table

if TYPE_CHECKING:
    from touchline.events.scoring.marking import Marks
    from touchline.jobs.events.evaluate import EventEvaluation
    from touchline.metrics.recognition import LabelScore

COLUMN_GAP = 3
UNEQUAL = (
    "Segments have unequal numbers of proposals, so Table 7 keeps fewer than N of some.\n"
    "AR (%) with the best N of each segment"
)
_DETECTIONS = {
    "detection": "inside the segments of events",
    "whole_matches": "over whole matches, live events only",
}


def print_evaluation(result: "EventEvaluation") -> None:
    rows, split = result.rows, f" of the {result.split} split" if result.split else ""
    videos = f"{result.videos} {'video' if result.videos == 1 else 'videos'}{split}"
    playbacks = f", {result.playbacks:,} of them playbacks" if result.playbacks else ""
    print(f"{result.segments:,} segments{playbacks}, in {videos}.")
    if any(row.highlights for row in rows):
        _print_replays(rows)
    elif any(row.recognition for row in rows):
        _print_labels(rows, "recognition", "Table 6. Average precision (%) on segments")
    if any(row.proposals for row in rows):
        _print_proposals(rows)
    for part, where in _DETECTIONS.items():
        if scored := [row for row in rows if getattr(row, part)]:
            _print_detection(scored, part, where)
    for note in _notes(result):
        print(note)


def _print_labels(rows: Sequence["Marks"], part: str, title: str) -> None:
    own = [getattr(row, part).labels for row in rows]
    examples = {label: s.examples for scores in reversed(own) for label, s in scores.items()}
    labels = dict.fromkeys(label for scores in own for label in scores)
    columns = [
        [label, *(_precision(scores.get(label)) for scores in own), f"{examples[label]:,}"]
        for label in labels
    ]
    columns.append(["mAP", *(_mean(row, part) for row in rows), ""])
    _print_wide([*(row.name for row in rows), "Examples"], columns, title)


def _print_replays(rows: Sequence["Marks"]) -> None:
    scored = [(row, row.highlights.labels["replay"]) for row in rows if row.highlights]
    lines = [(row.name, _mean(row, "highlights") + _star(s), s.examples) for row, s in scored]
    print_table(["Method", "AP", "Examples"], lines, "\nTable 8. Highlight detection AP (%)")
    if means := [(row.name, _mean(row, "recognition")) for row in rows if row.recognition]:
        print_table(["Method", "mAP"], means, "\nTable 9. Action recognition mAP (%)")


def _print_proposals(rows: Sequence["Marks"]) -> None:
    scored = {row.name: row.proposals for row in rows if row.proposals}
    first = next(iter(scored.values()))
    lines = [
        [name, *(f"{value:.2f}" for value in (*scores.recall.values(), scores.auc))]
        for name, scores in scored.items()
    ]
    header = ["Method", *(f"@{count}" for count in first.recall), "AUC"]
    print_table(header, lines, f"\nTable 7. AR@AN and AUC (%), of {first.examples:,} events")
    if any(scores.recall != scores.recall_of_best for scores in scored.values()):
        lines = [
            [name, *(f"{value:.2f}" for value in scores.recall_of_best.values())]
            for name, scores in scored.items()
        ]
        print_table(header[:-1], lines, f"\n{UNEQUAL}")


def _print_detection(rows: Sequence["Marks"], part: str, where: str) -> None:
    header = ["Method", *(f"@{overlap}" for overlap in getattr(rows[0], part).by_overlap), "mAP"]
    lines = [
        [row.name, *(f"{v:.2f}" for v in getattr(row, part).by_overlap.values()), _mean(row, part)]
        for row in rows
    ]
    print_table(header, lines, f"\nDetection mAP (%) by IoU, {where}")
    _print_labels(rows, part, "The same by label")


def _print_wide(names: Sequence[str], columns: Sequence[Sequence[str]], title: str) -> None:
    """Columns that the terminal has no room for go on in another table."""
    first = ["Method", *names]
    room = shutil.get_terminal_size().columns - max(map(len, first))
    blocks: list[list[Sequence[str]]] = []
    left = 0
    for column in columns:
        if (width := COLUMN_GAP + max(map(len, column))) > left:
            blocks.append([first])
            left = room
        blocks[-1].append(column)
        left -= width
    print(f"\n{title}", end="")
    for block in blocks:
        header, *lines = zip(*block, strict=True)
        print()
        print_table(header, lines)


def _precision(score: "LabelScore | None") -> str:
    if score is None or score.average_precision is None:
        return "-"
    return f"{score.average_precision:.2f}{_star(score)}"


def _star(score: "LabelScore") -> str:
    return "*" if score.has_few_examples else ""


def _mean(row: "Marks", part: str) -> str:
    scores = getattr(row, part)
    if not any(score.examples for score in scores.labels.values()):
        return "-"
    interval = row.intervals.get(part)
    return f"{scores.mean:.2f}" + (f" ({interval.low:.0f}-{interval.high:.0f})" if interval else "")


def _notes(result: "EventEvaluation") -> list[str]:
    from touchline.metrics.recognition import FEW_EXAMPLES

    rows, notes = result.rows, [""]
    parts = (p for r in rows for p in (r.recognition, r.highlights, r.detection, r.whole_matches))
    if any(0 < s.examples < FEW_EXAMPLES for part in parts if part for s in part.labels.values()):
        notes.append(
            f"* Under {FEW_EXAMPLES} examples, which are too few to show that it is learnt."
        )
    if any(row.intervals for row in rows):
        notes.append("Brackets hold 95% intervals.")
    for row in rows:
        if missing := ", ".join(f"{label} ({count})" for label, count in row.not_learnt.items()):
            notes.append(f"{row.name} has not learnt these, and its mAP omits them: {missing}.")
        if row.unanswered:
            notes.append(f"{row.name} has no prediction for {row.unanswered:,} of the segments.")
    if result.playbacks and any(row.whole_matches for row in rows):
        notes.append("A timeline holds no events in playbacks; --live leaves those segments out.")
    return notes if any(notes) else []
