"""`train replays`: SoccerDB's four ways to tell replays from live play."""

from dataclasses import replace
from pathlib import Path
from typing import get_args

from touchline.domain.errors import DataError, ModelError, TouchlineError, check_choice
from touchline.events.data.labelled import BACKGROUND, Segment
from touchline.events.data.segments import segments_of
from touchline.events.data.splits import LEAST_EXAMPLES, EventData
from touchline.events.provenance import own_detector
from touchline.events.recognition.clips import ClipSettings, Method
from touchline.events.recognition.recogniser import class_labels
from touchline.events.request import CLIP_PRESETS, Request
from touchline.jobs.events.data import training_data
from touchline.jobs.events.train_recognition import base_model, training_detector
from touchline.models import Model
from touchline.models.card import check_model_output
from touchline.system.extras import require_train_extra
from touchline.system.paths import Paths, StrPath


def train_replays(
    data: Paths,
    out: StrPath,
    *,
    preset: str = "mt-hl-branch",
    weights: StrPath | None = None,
    network: str | None = None,
    valid: Paths = (),
    videos: StrPath | None = None,
    epochs: int | None = None,
    seed: int = 0,
    device: str = "auto",
    workers: int | None = None,
    batch_size: int | None = None,
    overwrite: bool = False,
) -> Model:
    """Learn to tell replays from live play, which is SoccerDB's highlight detection.

    Args:
        data: SoccerDB or SoccerNet-v2; see `read_labelled`.
        preset: `fc-only`, `full-ft`, `mt` or `mt-hl-branch`.
        weights: A model of one of the paper's presets of `train events`. Only `mt` can do without,
            and then starts as those presets do, from ImageNet or from a Kinetics checkpoint.
        network: For `mt` without a model, which of those presets; by default `sf-32`.
        epochs: For each stage.

    Raises:
        DataError: Too few replays are labelled, or a match is on both sides of the split.
    """
    check_choice("preset", preset, get_args(Method))
    check_choice("network", network or "sf-32", CLIP_PRESETS)
    require_train_extra()
    check_model_output(Path(out), overwrite)
    start = Path(weights) if weights else None
    request = Request(
        Path(out), preset, start, epochs, seed, device, overwrite, workers, batch_size=batch_size
    )
    if preset != "mt" and not (start and start.is_dir()):
        raise TouchlineError(
            f"{preset} starts from a trained model's folder, given as --weights; make one with "
            "train events --preset sf-32, or use --preset mt"
        )
    # The other methods bring their events with them, and need no more examples of those.
    least = LEAST_EXAMPLES if preset == "mt" else 1
    divided = training_data(data, valid=valid, videos=videos, least=least)
    return _train_replays(divided, request, network)


def _train_replays(data: EventData, request: Request, network: str | None) -> Model:
    from touchline.training.recognition.lesson import Lesson
    from touchline.training.recognition.presets import PRESETS
    from touchline.training.recognition.recipe import train

    settings, labels, detector = PRESETS[network or "sf-32"], [BACKGROUND, *data.labels], "objects"
    if base := base_model(request, data):
        _check_labels(base, request.preset, data)
    if base and class_labels(base):
        settings, labels = base.settings(ClipSettings), class_labels(base)
        if network not in (None, settings.name):
            raise ModelError(f"{base.folder}: is {settings.name}, but --network says {network}")
        detector = str(own_detector(base) or detector)
    settings = settings.model_copy(update={"method": request.preset})
    lesson = Lesson(settings, labels, data, *_segments_with_replays(data), base)
    if request.preset == "full-ft":
        lesson = replace(lesson, labels=[])
    if settings.masks:
        lesson = replace(lesson, detector=training_detector(detector, request))
    return train(lesson, request)


def _check_labels(base: Model, method: str, data: EventData) -> None:
    labels = class_labels(base)
    if not labels and method != "mt":
        raise ModelError(f"{base.folder}: has learnt no events, and {method} needs that")
    if method.startswith("mt") and (lacking := set(labels[1:]) - {*data.labels, *data.too_few}):
        raise DataError(f"{base.folder}: would unlearn {min(lacking)}, which the data never shows")


def _segments_with_replays(data: EventData) -> tuple[list[Segment], list[Segment]]:
    """For training and for validation, those of which it is known whether they are replays."""
    train, valid = (
        [segment for segment in segments_of(videos) if segment.highlight is not None]
        for videos in (data.train, data.valid)
    )
    replays = sum(segment.is_replay for segment in train)
    if min(replays, len(train) - replays) < LEAST_EXAMPLES:
        raise DataError(
            f"{LEAST_EXAMPLES} replays and as many live segments are needed; the training matches "
            f"label {replays} and {len(train) - replays}. SoccerDB and SoccerNet's "
            "Labels-cameras.json label replays; projects do not"
        )
    return train, valid
