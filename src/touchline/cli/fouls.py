"""Commands for foul models: judging with one, and training one."""

from pathlib import Path
from typing import Annotated

import typer

import touchline
from touchline.cli.app import app, train
from touchline.cli.display import print_json, print_trained
from touchline.cli.facts import with_facts
from touchline.cli.options import (
    AsJson,
    Contacts,
    Device,
    Epochs,
    ModelOut,
    Overwrite,
    Password,
    Ray,
    Seed,
    Speeds,
    Workers,
    with_device,
)
from touchline.cli.reports.verdict import print_verdict, print_verdicts, verdict_json
from touchline.domain.errors import TouchlineError
from touchline.domain.laws import Facts


def _option(text: str, *flags: str, metavar: str | None = None) -> typer.models.OptionInfo:
    return typer.Option(*flags, help=text, metavar=metavar, show_default=False)


@app.command()
@with_device
@with_facts
def judge(
    views: Annotated[
        list[Path],
        typer.Argument(
            metavar="VIEW...",
            help="Videos or stills, the live view first; an MVFoul action's folder; or a project.",
        ),
    ],
    contact: Contacts = None,
    speed: Speeds = None,
    model: Annotated[str, typer.Option(help="A foul model's folder.")] = "fouls",
    as_json: AsJson = False,
    *,
    facts: Facts,
) -> None:
    """Give a foul's type and sanction, each view's weight, and the ruling.

    A contact that you leave out is proposed. The options after --json are facts for the ruling.
    """
    if not _is_project(views):
        verdict = touchline.judge(views, contact or (), speed or (), model)
        if as_json:
            print_json(verdict_json(verdict, facts))
        else:
            print_verdict(verdict, facts)
        return
    if contact or speed:
        raise TouchlineError("--contact and --speed are for one incident's views, not a project")
    judged = touchline.judge_project(views[0], model)
    if as_json:
        incidents = [
            {"id": one.id, "time": one.time, "label": one.label, **verdict_json(verdict, facts)}
            for one, verdict in judged
        ]
        print_json({"incidents": incidents})
    else:
        print_verdicts(judged, facts)


def _is_project(views: list[Path]) -> bool:
    from touchline.formats.mvfoul import is_action_folder

    if len(views) > 1 or not views[0].is_dir() or is_action_folder(views[0]):
        return False
    from touchline.project import is_project

    return is_project(views[0])


@train.command("fouls")
def train_fouls(
    data: Annotated[
        list[Path],
        typer.Argument(
            metavar="DATA...",
            help="MVFoul's folder, splits or zips; projects; or stills in foul and clean folders.",
        ),
    ],
    out: ModelOut,
    preset: Annotated[
        str | None,
        _option("default (heads on cached features), paper (MViT, end to end) or stills."),
    ] = None,
    encoder: Annotated[
        str | None,
        _option(
            "dinov2-ball, dinov2, xclip, resnet, r2plus1d, mvit, timm/NAME, "
            "or a Hugging Face model's name or folder."
        ),
    ] = None,
    weights: Annotated[Path | None, _option("The encoder's weights, not to download.")] = None,
    pooling: Annotated[str | None, _option("Over views: mean, max or attention.")] = None,
    over_time: Annotated[str | None, _option("Over frames: mean, max or change.")] = None,
    task: Annotated[
        list[str] | None,
        _option("action, sanction, offence or a property; repeat.", metavar="NAME[=WEIGHT]"),
    ] = None,
    frames: Annotated[int | None, _option("Frames of each view.")] = None,
    seconds: Annotated[float | None, _option("The play that those frames cover.")] = None,
    size: Annotated[tuple[int, int] | None, _option("Of the frames.", metavar="W H")] = None,
    follow: Annotated[bool, _option("Crop wide views to the incident.", "--follow")] = False,
    fine_tune: Annotated[
        bool | None, _option("Whether the encoder learns too.", "--fine-tune/--frozen")
    ] = None,
    copies: Annotated[int | None, _option("Versions of each view; above 1, augmented.")] = None,
    epochs: Epochs = None,
    batch_size: Annotated[int | None, _option("Incidents in a step.")] = None,
    learning_rate: Annotated[float | None, _option("At its highest.")] = None,
    types: Annotated[Path | None, _option("For stills: a CSV file of group,type.")] = None,
    balls: Annotated[Path | None, _option("For stills: a CSV file of still,x,y.")] = None,
    credit: Annotated[list[str] | None, _option("Names the data on the card; repeat.")] = None,
    licence: Annotated[str | None, _option("The model's licence, for its card.")] = None,
    password: Password = None,
    seed: Seed = 0,
    device: Device = "auto",
    workers: Workers = None,
    ray: Ray = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a multi-view model of a foul's type and sanction."""
    options = dict(locals())
    options |= {
        "tasks": _weights(options.pop("task") or []),
        "credits": options.pop("credit") or (),
    }
    print_trained(touchline.train_fouls(**options), "judge", "VIEW...")


def _weights(tasks: list[str]) -> dict[str, float]:
    pairs = (task.partition("=") for task in tasks)
    try:
        return {name: float(weight or 1) for name, _, weight in pairs}
    except ValueError as error:
        raise TouchlineError(f"--task takes NAME or NAME=WEIGHT: {error}") from error
