"""`train proposals`, and `evaluate events`, `proposals` and `replays`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

import touchline
from touchline.cli.app import evaluate, train
from touchline.cli.display import print_json, print_too_few, print_trained
from touchline.cli.events import Data, Labels, MinExamples, Valid, Videos
from touchline.cli.options import (
    AsJson,
    Device,
    Epochs,
    ModelOut,
    Overwrite,
    Ray,
    Seed,
    Workers,
    with_device,
)
from touchline.cli.reports.event_scores import print_evaluation


@train.command("proposals")
def train_proposals(
    data: Data,
    out: ModelOut,
    model: Annotated[
        Path, typer.Option(help="Gives features and classifies; see train events --preset sf-32.")
    ],
    features: Annotated[Path | None, typer.Option(help="Another model for the features.")] = None,
    preset: Annotated[str, typer.Option(help="bmn (the paper's) or bmn-narrow.")] = "bmn",
    valid: Valid = None,
    videos: Videos = None,
    label: Labels = None,
    min_examples: MinExamples = 5,
    epochs: Epochs = None,
    seed: Seed = 0,
    device: Device = "auto",
    workers: Workers = None,
    ray: Ray = None,
    overwrite: Overwrite = False,
) -> None:
    """Learn where events start and end, with BMN on a recognition model's features."""
    trained = touchline.train_proposals(
        data,
        out,
        model=model,
        features=features,
        preset=preset,
        valid=valid or (),
        videos=videos,
        labels=label or (),
        min_examples=min_examples,
        epochs=epochs,
        seed=seed,
        device=device,
        workers=workers,
        ray=ray,
        overwrite=overwrite,
    )
    print_too_few(trained)
    print_trained(trained, "analyze", "VIDEO")


def _evaluation(task: str) -> Callable[..., None]:
    def command(
        data: Data,
        model: Annotated[list[str] | None, typer.Option(help="Each gives a row.")] = None,
        predictions: Annotated[
            list[Path] | None, typer.Option(help="A CSV file, or ActivityNet's JSON.")
        ] = None,
        split: Annotated[
            str | None, typer.Option(help="train, valid or test. By default test, or else valid.")
        ] = None,
        videos: Videos = None,
        whole: Annotated[
            bool, typer.Option("--whole", help="Run every model over whole videos.")
        ] = False,
        live: Annotated[bool, typer.Option("--live", help="Leave out playbacks.")] = False,
        out: Annotated[Path | None, typer.Option(help="Write the predictions as CSV.")] = None,
        plot: Annotated[Path | None, typer.Option(help="Write the curves as PNG.")] = None,
        overwrite: Overwrite = False,
        as_json: AsJson = False,
    ) -> None:
        result = getattr(touchline, f"evaluate_{task}")(
            data,
            model=model,
            predictions=predictions,
            split=split,
            videos=videos,
            whole=whole,
            live=live,
            out=out,
            plot=plot,
            overwrite=overwrite,
        )
        if as_json:
            print_json(result.as_json())
        else:
            print_evaluation(result)

    return with_device(command)


_HELP = {
    "events": "AP for each label (SoccerDB's Table 6), and detection mAP over whole matches.",
    "proposals": "AR@AN and its area (SoccerDB's Table 7), and detection mAP.",
    "replays": "AP for replays (SoccerDB's Table 8), and the events' mAP (its Table 9).",
}
for _task, _help in _HELP.items():
    evaluate.command(_task, help=_help)(_evaluation(_task))
