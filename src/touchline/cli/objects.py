"""Commands for players, the ball and goals."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import touchline
from touchline.cli.app import app, evaluate, train
from touchline.cli.display import command, print_json, print_table, print_trained
from touchline.cli.options import (
    AsJson,
    Device,
    Epochs,
    ModelOut,
    Overwrite,
    Seed,
    Workers,
    with_device,
)
from touchline.domain.errors import TouchlineError

ModelName = Annotated[str, typer.Option("--model", help="A model's folder, or a bundled name.")]
Images = Annotated[
    Path | None, typer.Option(help="Where a COCO file's names start from, if not from beside it.")
]
PRESETS = (
    "small (the bundled detector's recipe), fine-tune (carries the bundled one on), retinanet and "
    "faster-rcnn (the SoccerDB paper's, for a GPU), retinanet-small and faster-rcnn-small."
)


@app.command()
@with_device
def detect(
    source: Annotated[Path, typer.Argument(help="A video, a picture or a folder of pictures.")],
    out: Annotated[Path | None, typer.Option(help="The COCO file to write.")] = None,
    min_score: Annotated[float, typer.Option(help="Leave out boxes that score less.")] = 0.25,
    overlay: Annotated[
        Path | None, typer.Option(help="Draw markers into this MP4, picture or folder.")
    ] = None,
    mot: Annotated[
        Path | None, typer.Option(help="Players' tracks as MOT text; or all, as a .zip for CVAT.")
    ] = None,
    rate: Annotated[
        float | None, typer.Option(help="Frames a second to look at, in place of all.")
    ] = None,
    model: ModelName = "objects",
    overwrite: Overwrite = False,
) -> None:
    """Find players, the ball and goals, with tracks and teams."""
    if not (out or overlay or mot):
        raise TouchlineError("say what to write: --out boxes.json, --overlay or --mot")
    from touchline.domain.boxes import Kind

    found = touchline.detect(
        source,
        out,
        model=model,
        min_score=min_score,
        overlay=overlay,
        mot=mot,
        rate=rate,
        overwrite=overwrite,
    )
    counts = ", ".join(f"{len(found.boxes.only(kind))} {kind.label}" for kind in Kind)
    print(f"Boxes: {counts}. Wrote {', '.join(str(path) for path in (out, overlay, mot) if path)}")


@app.command()
@with_device
def follow(
    video: Path,
    out: Annotated[Path, typer.Option(help="The MP4 to write.")],
    at: Annotated[
        float | None, typer.Option(help="An incident's time. Without it, follow the ball.")
    ] = None,
    point: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="X Y", help="The incident's place then, if not at the ball."),
    ] = None,
    seconds: Annotated[float, typer.Option(help="How much to show around --at.")] = 6.0,
    model: ModelName = "objects",
    overwrite: Overwrite = False,
) -> None:
    """Crop a wide view so that it follows the ball or an incident."""
    touchline.follow(
        video, out, at=at, point=point, seconds=seconds, model=model, overwrite=overwrite
    )
    print(f"Wrote {out}")


@app.command()
@with_device
def hard_frames(
    video: Path,
    out: Annotated[Path, typer.Option(help="A new folder for the frames and their COCO file.")],
    count: Annotated[int, typer.Option(help="The most frames to pick.")] = 50,
    rate: Annotated[float, typer.Option(help="Frames a second to look at.")] = 1.0,
    gap: Annotated[float, typer.Option(help="The fewest seconds between two frames.")] = 2.0,
    model: ModelName = "objects",
) -> None:
    """Pick the frames that the detector is least sure of, to correct and train on."""
    frames = touchline.hard_frames(video, out, count=count, rate=rate, gap=gap, model=model)
    then = command("train", "objects", out, "--preset", "fine-tune", "--out", "my-detector")
    print(f"Wrote {len(frames)} frames to {out}. Correct their boxes, then run:\n  {then}")


@train.command("objects")
def train_objects(
    data: Annotated[list[Path], typer.Argument(help="COCO, YOLO or SoccerDB data sets.")],
    out: ModelOut,
    preset: Annotated[str, typer.Option(help=PRESETS)] = "small",
    images: Images = None,
    backbone: Annotated[str | None, typer.Option(help="A timm model's name.")] = None,
    weights: Annotated[
        str | None, typer.Option(help="Start from a model, or torchvision's COCO weights.")
    ] = None,
    pretrained: Annotated[bool, typer.Option(help="Fetch the backbone's ImageNet weights.")] = True,
    epochs: Epochs = None,
    crops: Annotated[int | None, typer.Option(min=2, help="Crops in an epoch.")] = None,
    credit: Annotated[
        list[str] | None, typer.Option(help="A source of the data, for the model's card.")
    ] = None,
    licence: Annotated[str, typer.Option(help="The model's, for its card.")] = "unstated",
    seed: Seed = 0,
    device: Device = "auto",
    workers: Workers = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a detector of players, the ball and goals."""
    model = touchline.train_objects(
        data,
        out,
        preset=preset,
        images=images,
        backbone=backbone,
        weights=weights,
        pretrained=pretrained,
        epochs=epochs,
        crops=crops,
        credits=credit or (),
        licence=licence,
        seed=seed,
        device=device,
        workers=workers,
        overwrite=overwrite,
    )
    print_trained(model, "detect", "match.mp4", "--out", "boxes.json")


@evaluate.command("objects")
@with_device
def evaluate_objects(
    data: Annotated[Path, typer.Argument(help="A COCO, YOLO or SoccerDB data set, or a split.")],
    model: Annotated[str | None, typer.Option(help="By default, the bundled one.")] = None,
    predictions: Annotated[Path | None, typer.Option(help="A COCO file of detections.")] = None,
    split: Annotated[str | None, typer.Option(help="By default test, or else valid.")] = None,
    images: Images = None,
    as_json: AsJson = False,
) -> None:
    """COCO's average precision by class and by size, out of 100."""
    scores = touchline.evaluate_objects(
        data, model=model, predictions=predictions, split=split, images=images
    )
    if as_json:
        print_json(asdict(scores))
        return
    rows = [
        (name, *("-" if value is None else f"{value:.1f}" for value in (each.ap, each.ap50)))
        for name, each in ({"all": scores} | scores.classes | scores.sizes).items()
    ]
    counts = ", ".join(f"{count} {label}" for label, count in scores.boxes.items())
    print_table(["", "AP", "AP50"], rows, f"Pictures: {scores.pictures}; boxes: {counts}")
