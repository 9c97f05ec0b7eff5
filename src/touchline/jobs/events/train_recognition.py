"""The paper's presets of `train events`: SoccerDB's networks on clips."""

from touchline.domain.errors import DataError
from touchline.events.data.labelled import BACKGROUND
from touchline.events.data.segments import segments_of
from touchline.events.data.splits import EventData
from touchline.events.provenance import seen_by
from touchline.events.recognition.recogniser import open_recogniser_model
from touchline.events.request import Request
from touchline.jobs.objects.detectors import load_detector
from touchline.models import Model
from touchline.objects.detector import Detector
from touchline.system.device import in_training
from touchline.system.output import check_output
from touchline.system.paths import StrPath


def train_recognition(data: EventData, request: Request) -> Model:
    from touchline.training.recognition.lesson import Lesson
    from touchline.training.recognition.presets import PRESETS
    from touchline.training.recognition.recipe import train

    settings, base = PRESETS[request.preset], base_model(request, data)
    detector = training_detector(request.detector, request) if settings.masks else None
    segments = segments_of(data.train), segments_of(data.valid)
    labels = [BACKGROUND, *data.labels]
    return train(Lesson(settings, labels, data, *segments, base, detector), request)


def training_detector(model: StrPath, request: Request) -> Detector:
    with in_training(request.device):
        return load_detector(model)


def base_model(request: Request, data: EventData) -> Model | None:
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
