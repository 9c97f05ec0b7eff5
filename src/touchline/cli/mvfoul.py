"""Commands for the MVFoul data set and its challenge."""

from pathlib import Path
from typing import Annotated

import typer

import touchline
from touchline.cli.app import app, evaluate
from touchline.cli.display import command, print_json, print_table
from touchline.cli.options import AsJson, Overwrite, Password, with_device
from touchline.cli.reports.foul_scores import print_evaluation


@evaluate.command("fouls")
@with_device
def evaluate_fouls(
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
    result = touchline.evaluate_fouls(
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
    print_evaluation(result)
    if out:
        print(f"Wrote the predictions for the {result.split} split to {out}")


@app.command("build-mvfoul")
def build_mvfoul(
    sources: Annotated[
        list[Path], typer.Argument(help="Projects, or SoccerNet's folder of labels and videos.")
    ],
    out: Annotated[Path, typer.Option(help="A new folder for the data set.")],
    split: Annotated[str, typer.Option(help="Where the projects' incidents go.")] = "train",
    height: Annotated[int, typer.Option(min=32, max=2160, help="Of the clips, in pixels.")] = 224,
    splits: Annotated[Path | None, typer.Option(help="SoccerNet's lists of matches.")] = None,
) -> None:
    """Cut fouls and their replays into a data set in MVFoul's format."""
    counts = touchline.build_mvfoul(sources, out, split=split, height=height, splits=splits)
    print_table(["Split", "Actions"], counts.items())
    print(f"Saved {out}. Check it with:\n  {command('inspect', out)}")
