"""Prints a foul model's scores, each beside that of a constant guess."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from touchline.cli.display import print_table

if TYPE_CHECKING:
    from touchline.fouls.marking import FoulScores
    from touchline.jobs.fouls.evaluate import FoulEvaluation
    from touchline.metrics.fouls import TaskScores

_MEASURES = {"accuracy": "accuracy", "top_2": "top-2", "balanced_accuracy": "balanced accuracy"}


def print_evaluation(result: "FoulEvaluation") -> None:
    if result.scores:
        kept = result.scores.scored
        rules = f", of which the challenge's rules keep {kept}" if kept else ""
        noun = "action" if result.actions == 1 else "actions"
        print(f"The {result.split} split has {result.actions} {noun}{rules}.")
        _print_scores(result.scores)
    for name, settings in result.studies.items():
        _print_study(name, settings)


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
