"""The default of `train events`: cache each match's features, then learn from those."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from touchline.domain.errors import TouchlineError
from touchline.events.cache import shared_cache
from touchline.events.data.labelled import LabelledVideo
from touchline.events.data.splits import EventData
from touchline.events.light.features import Features
from touchline.events.request import Request
from touchline.jobs.events.features import features_of
from touchline.media import Recording
from touchline.models import Model, open_model
from touchline.system.device import in_training
from touchline.system.each import Failure, each, raise_failures
from touchline.system.output import check_writable

_Footage = tuple[tuple[Path, ...], Path]


def train_light(data: EventData, request: Request) -> Model:
    from touchline.training.light.recipe import train
    from touchline.training.run import Run

    if request.weights:
        raise TouchlineError("--weights is for SoccerDB's networks; choose one with --preset")
    detector = open_model(request.detector, "objects") if request.objects else None
    folder = detector.folder.absolute() if detector else None
    identity = f"light, {data.identity}, {detector and detector.digest()}"
    run = Run(request.out, identity, request.seed, request.device, 0, request.overwrite)
    with in_training(request.device):
        with run.processes.main_process_first():
            _fill_caches([*data.train, *data.valid], folder, request.ray)
        return train(data, partial(_features, folder), detector, request.epochs, run)


def _footage(video: LabelledVideo) -> _Footage:
    """A project that cannot be written in, such as one on a shared drive, uses the user's cache."""
    cache = video.cache or shared_cache()
    try:
        check_writable(cache)
    except TouchlineError:
        cache = shared_cache()
    return tuple(path.absolute() for path in video.paths), cache


def _features(detector: Path | None, video: LabelledVideo) -> Features:
    paths, cache = _footage(video)
    return features_of(Recording(paths), cache, detector)


def _fill(detector: Path | None, footage: _Footage) -> None:
    features_of(Recording(footage[0]), footage[1], detector)


def _fill_caches(videos: Sequence[LabelledVideo], detector: Path | None, ray: str | None) -> None:
    """One video that cannot be read does not waste the hours spent on the others."""
    items = list(dict.fromkeys(map(_footage, videos)))
    results = each(partial(_fill, detector), items, "Reading the videos", ray=ray)
    raise_failures([result for _, result in results if isinstance(result, Failure)], len(items))
