"""Commands for the MVFoul data set and its challenge."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from touchline.cli import alignment, ruling
from touchline.cli.app import AsJson, Overwrite, app, evaluate, with_device
from touchline.cli.display import command, print_json, print_table

if TYPE_CHECKING:
    from touchline.fouls.marking import FoulScores
    from touchline.jobs.inspect_mvfoul import ActionReport, MVFoulReport, SplitReport
    from touchline.metrics.fouls import TaskScores

__all__ = ["Password", "alignment", "print_mvfoul", "ruling"]

Password = Annotated[
    str | None,
    typer.Option(envvar="TOUCHLINE_PASSWORD", help="Opens SoccerNet's zips. Its NDA gives it."),
]

_MEASURES = {"accuracy": "accuracy", "top_2": "top-2", "balanced_accuracy": "balanced accuracy"}


@evaluate.command("fouls")
@with_device
def evaluate_command(
    data: Annotated[
        Path, typer.Argument(help="MVFoul, a split or zip of it, a project or stills.")
    ],
    model: Annotated[str | None, typer.Option(help="A model's folder or name.")] = None,
    predictions: Annotated[Path | None, typer.Option(help="A file for the challenge.")] = None,
    split: Annotated[
        str | None, typer.Option(help="train, valid, test or challenge. By default, test.")
    ] = None,
    study: Annotated[
        list[str] | None, typer.Option(help="views or context: the paper's Table 6 or 7.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Write the challenge's prediction file.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Write the confusion matrices as PNG.")] = None,
    password: Password = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Score foul type and sanction as the MVFoul challenge does, or write a submission."""
    from touchline.jobs.evaluate_fouls import evaluate_fouls

    result = evaluate_fouls(
        data,
        model=model,
        predictions=predictions,
        split=split,
        studies=study or (),
        out=out,
        plot=plot,
        password=password,
        overwrite=overwrite,
    )
    if as_json:
        print_json(result.as_json())
        return
    if result.scores:
        kept = result.scores.scored
        rules = f", of which the challenge's rules keep {kept}" if kept else ""
        noun = "action" if result.actions == 1 else "actions"
        print(f"The {result.split} split has {result.actions} {noun}{rules}.")
        _print_scores(result.scores)
    for name, settings in result.studies.items():
        _print_study(name, settings)
    if out:
        print(f"Wrote the predictions for the {result.split} split to {out}")


def _print_scores(scores: "FoulScores") -> None:
    if scores.unanswered:
        print(f"Without a prediction, and counted as wrong: {scores.unanswered}.")
    rows = [row for name, task in scores.tasks.items() for row in _task_rows(name, task)]
    if scores.leaderboard:
        both = (scores.tasks[task].baseline.balanced_accuracy for task in ("action", "sanction"))
        rows.append(["leaderboard value", f"{scores.leaderboard:.1f}", f"{sum(both) / 2:.1f}"])
    print_table(["Score", "% (95% interval)", "Constant guess"], rows)
    for name, task in scores.tasks.items():
        if task.absent:
            print(f"Balanced accuracy of the {name} omits the absent: {', '.join(task.absent)}.")
    if scores.scored and not scores.leaderboard:
        print("No leaderboard value: it needs both the action and the sanction.")


def _task_rows(name: str, task: "TaskScores") -> list[list[str]]:
    return [
        [f"{name} {words}", f"{score:.1f}", f"{getattr(task.baseline, measure):.1f}"]
        for measure, words in _MEASURES.items()
        if (score := getattr(task, measure))
    ]


def _print_study(name: str, settings: Mapping[str, "FoulScores"]) -> None:
    if first := next(iter(settings.values()), None):
        rows = [
            [setting, *row]
            for task in first.tasks
            for setting, scores in settings.items()
            for row in _task_rows(task, scores.tasks[task])
        ]
        header = [name.capitalize(), "Score", "% (95% interval)", "Constant guess"]
        rows.sort(key=lambda row: row[1])
        print_table(header, rows, f"\nBy {name}, on {first.scored} actions")


@app.command("build-mvfoul")
def build_command(
    sources: Annotated[
        list[Path], typer.Argument(help="Projects, or SoccerNet's folder of labels and videos.")
    ],
    out: Annotated[Path, typer.Option(help="A new folder for the data set.")],
    split: Annotated[str, typer.Option(help="Where the projects' incidents go.")] = "train",
    height: Annotated[int, typer.Option(min=32, max=2160, help="Of the clips, in pixels.")] = 224,
    splits: Annotated[Path | None, typer.Option(help="SoccerNet's lists of matches.")] = None,
) -> None:
    """Cut fouls and their replays into a data set in MVFoul's format."""
    from touchline.jobs.build_mvfoul import build_mvfoul

    counts = build_mvfoul(sources, out, split=split, height=height, splits=splits)
    print_table(["Split", "Actions"], counts.items())
    print(f"Saved {out}. Check it with:\n  {command('inspect', out)}")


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
