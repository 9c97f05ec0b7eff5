"""`train shots`, `train broadcast`, `evaluate broadcast` and `evaluate spotting`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import touchline
from touchline.cli.app import evaluate, train
from touchline.cli.display import print_json, print_table, print_trained
from touchline.cli.options import AsJson, Device, Epochs, ModelOut, Overwrite, Seed, with_device

if TYPE_CHECKING:
    from touchline.metrics.spotting import SpottingScore

Labels = Annotated[
    Path, typer.Argument(help="SoccerNet's labels: a folder of league/season/match, or an archive.")
]
Split = Annotated[str, typer.Option(help="train, valid or test.")]
Splits = Annotated[
    Path | None,
    typer.Option(help="A JSON file that lists each split's matches; splits.json by default."),
]


@train.command()
def shots(
    data: Annotated[Path, typer.Argument(help="Holds the players, pitch and tackles folders.")],
    out: ModelOut,
    preset: Annotated[
        str, typer.Option(help="default makes the bundled model; quick only tries the steps.")
    ] = "default",
    epochs: Epochs = None,
    seed: Seed = 0,
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Learn to find transitions, and to tell wide views from close ones."""
    model = touchline.train_shots(
        data, out, preset=preset, epochs=epochs, seed=seed, device=device, overwrite=overwrite
    )
    print_trained(model, "analyze", "VIDEO")


@train.command("broadcast")
def train_broadcast(
    data: Labels,
    out: ModelOut,
    preset: Annotated[
        str, typer.Option(help="default (the bundled model), or quick (a check that it runs).")
    ] = "default",
    splits: Splits = None,
    epochs: Epochs = None,
    seed: Seed = 0,
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Learn to read events and replays from editing. Needs no video."""
    model = touchline.train_broadcast(
        data,
        out,
        splits=splits,
        preset=preset,
        epochs=epochs,
        seed=seed,
        device=device,
        overwrite=overwrite,
    )
    print_trained(model, "analyze", "match.mp4")


@evaluate.command("spotting")
@with_device
def evaluate_spotting(
    data: Labels,
    model: Annotated[
        str | None, typer.Option(help="A broadcast model, to run on the annotators' shot lists.")
    ] = None,
    predictions: Annotated[
        Path | None, typer.Option(help="A folder or zip of each match's results_spotting.json.")
    ] = None,
    split: Split = "test",
    splits: Splits = None,
    every_shot_labelled: Annotated[
        bool, typer.Option("--every-shot-labelled", help="Only the matches that a model can read.")
    ] = False,
    save: Annotated[Path | None, typer.Option(help="A zip to write the predictions to.")] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """SoccerNet-v2's average-mAP for action spotting."""
    report = touchline.evaluate_spotting(
        data,
        model=model,
        predictions=predictions,
        split=split,
        splits=splits,
        every_shot_labelled=every_shot_labelled,
        save=save,
        overwrite=overwrite,
    )
    if as_json:
        return print_json(asdict(report))
    _print_spotting(report)
    source = ", from the annotators' shot lists" if model else ""
    print(f"{report.matches} {split} matches{source}. Loose, with its 95% interval: ", end="")
    return print(f"{report.interval:.2f}")


@evaluate.command("broadcast")
@with_device
def evaluate_broadcast(
    data: Labels,
    model: Annotated[str, typer.Option(help="A model's folder, or a bundled one.")] = "broadcast",
    split: Split = "test",
    splits: Splits = None,
    mistakes: Annotated[
        str, typer.Option(help="Spoil the shot lists: none, few, many, no-logos or many-no-logos.")
    ] = "none",
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Events, replays and their links, read from the annotators' shot lists."""
    score = touchline.evaluate_broadcast(
        data, model=model, split=split, splits=splits, mistakes=mistakes, seed=seed
    )
    if as_json:
        return print_json(asdict(score))
    _print_spotting(score.spotting)
    rows = [
        (
            label,
            one.shown,
            *(f"{share:.0f}%" for share in (one.mean_score, one.precision, one.recall)),
        )
        for label, one in score.shown.items()
    ]
    print_table(["Label", "Shown", "Mean score", "Right", "Found"], rows, "\nShown by default")
    replays = score.replays
    return print(
        f"\nReplay AP {replays.average_precision:.1f}. Of the links to live events, "
        f"{replays.link_precision:.0f}% are right, and {replays.link_recall:.0f}% are found."
    )


def _print_spotting(score: "SpottingScore") -> None:
    rows = [(label, one.events, one.loose, one.tight) for label, one in score.labels.items()]
    rows.append(("average-mAP", sum(row[1] for row in rows), score.loose, score.tight))
    print_table(
        ["Label", "Events", "Loose", "Tight"],
        [(label, events, f"{loose:.2f}", f"{tight:.2f}") for label, events, loose, tight in rows],
    )
