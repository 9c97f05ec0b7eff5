"""Training SoccerDB's networks on clips: the paper's presets of `train events`, `train replays`."""

from dataclasses import replace
from pathlib import Path
from typing import get_args

from touchline.domain.errors import DataError, ModelError, TouchlineError, check_choice
from touchline.events.clips import ClipSettings, Method
from touchline.events.labelled import BACKGROUND, Segment
from touchline.events.provenance import own_detector, seen_by
from touchline.events.recogniser import class_labels, open_recogniser_model
from touchline.events.request import CLIP_PRESETS, Request
from touchline.events.segments import segments_of
from touchline.events.splits import LEAST_EXAMPLES, EventData
from touchline.jobs.detect import load_detector
from touchline.jobs.event_data import training_data
from touchline.models import Model
from touchline.models.card import check_model_output
from touchline.objects.detector import Detector
from touchline.system.device import in_training
from touchline.system.extras import require_train_extra
from touchline.system.output import check_output
from touchline.system.paths import Paths, StrPath


def train_recognition(data: EventData, request: Request) -> Model:
    from touchline.training.recognition.lesson import Lesson
    from touchline.training.recognition.presets import PRESETS
    from touchline.training.recognition.recipe import train

    settings, base = PRESETS[request.preset], _base(request, data)
    detector = _detector(request.detector, request) if settings.masks else None
    segments = segments_of(data.train), segments_of(data.valid)
    labels = [BACKGROUND, *data.labels]
    return train(Lesson(settings, labels, data, *segments, base, detector), request)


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
        data: SoccerDB, SoccerNet-v2 or projects; see `read_labelled`.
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
    if base := _base(request, data):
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
        lesson = replace(lesson, detector=_detector(detector, request))
    return train(lesson, request)


def _detector(model: StrPath, request: Request) -> Detector:
    with in_training(request.device):
        return load_detector(model)


def _base(request: Request, data: EventData) -> Model | None:
    """The model that `--weights` names, unless it names a file."""
    if not request.weights:
        return None
    check_output(request.out, overwrite=request.overwrite, inputs=[request.weights])
    if not request.weights.is_dir():
        return None
    base = open_recogniser_model(request.weights)
    if seen := seen_by(base, data.valid):
        raise DataError(
            f"one match is on both sides of the split: {seen.name} is for validation, "
            f"and {base.folder} learnt from it"
        )
    return base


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
            f"label {replays} and {len(train) - replays}"
        )
    return train, valid
