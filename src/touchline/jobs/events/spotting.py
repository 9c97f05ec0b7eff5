"""Runs any trained model of events, proposals or replays over a recording."""

import logging
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name

from touchline.broadcast.framing import FRAMING_SIZE
from touchline.broadcast.shots import QUICK_FROM_SECONDS, ShotFinder
from touchline.domain.errors import ModelError, TouchlineError
from touchline.domain.shot import Shot
from touchline.events.cache import shared_cache
from touchline.events.data.labelled import LabelledVideo
from touchline.events.spotter import Findings, Spotter, Viewing, Watchers
from touchline.jobs.match.watching import watch
from touchline.jobs.objects.detectors import load_detector
from touchline.media import Recording
from touchline.models import Model, open_model
from touchline.objects.detector import Detector
from touchline.system.arrays import save_arrays
from touchline.system.checkpoint import Checkpoint
from touchline.system.fingerprint import fingerprint
from touchline.system.paths import StrPath

log = logging.getLogger(__name__)

TASKS = ("events", "proposals", "replays")
# By the `architecture` in a model's settings. Each is imported only when it is needed.
SPOTTERS = {
    "light": "touchline.events.light.spotter:LightSpotter",
    "slowfast": "touchline.events.recognition.spotter:ClipSpotter",
    "nonlocal": "touchline.events.recognition.spotter:ClipSpotter",
    "bmn": "touchline.events.proposals.localiser:LocaliserSpotter",
}
CHECKPOINT_FORMAT = 2  # raise it when what a watcher makes of a frame changes


def viewing_of(recording: Recording, cache: Path | None, models: Mapping[str, Model]) -> Viewing:
    def detector(model: StrPath | None = None) -> Detector:
        return load_detector(model or (models.get("objects") or open_model("objects")).folder)

    return Viewing(recording, cache, detector, models)


def open_spotter(model: Model, viewing: Viewing) -> Spotter:
    architecture = str(model.card.settings.get("architecture"))
    if model.card.task not in TASKS or architecture not in SPOTTERS:
        raise ModelError(
            f"{model.folder}: not a model that finds events or replays ({', '.join(SPOTTERS)})"
        )
    return resolve_name(SPOTTERS[architecture])(model, viewing)


def checkpoint_of(recording: Recording, models: Mapping[str, Model], *facts: object) -> Checkpoint:
    """It is of these very files, the models that look at them, and this version."""
    files = [(fingerprint(video.path), video.path.stat().st_mtime_ns) for video in recording.videos]
    looking = {task: model.digest() for task, model in models.items()}
    return Checkpoint(CHECKPOINT_FORMAT, version("touchline"), files, looking, *facts)


def look(
    viewing: Viewing, watchers: Watchers, every_frame: bool, checkpoint: Checkpoint
) -> list[Shot]:
    """Feed the watchers from one pass, and find the shots in the same."""
    recording = viewing.footage
    finder = ShotFinder(viewing.models.get("shots"))
    quick = not every_frame and recording.duration > QUICK_FROM_SECONDS
    watch(recording, {"shots": (finder, FRAMING_SIZE), **watchers}, quick, checkpoint)
    return finder.finish(recording.duration)


def spot(video: LabelledVideo, model: Model) -> Findings:
    """What a model finds in a labelled video. Nothing is decoded that it has cached."""
    viewing = viewing_of(video.footage(), video.cache or shared_cache(), {model.card.task: model})
    return run_alone(open_spotter(model, viewing), viewing)


def run_alone(spotter: Spotter, viewing: Viewing) -> Findings:
    watchers = spotter.watchers()
    checkpoint = checkpoint_of(viewing.footage, viewing.models, "alone", list(watchers))
    shots = look(viewing, watchers, spotter.every_frame, checkpoint) if watchers else []
    findings = spotter.finish(shots)
    keep_caches([findings], viewing)
    checkpoint.clear()
    return findings


def keep_caches(found: Sequence[Findings], viewing: Viewing) -> None:
    """No result depends on them, so a folder that cannot be written in stops nothing."""
    if viewing.cache is None:
        return
    try:
        for findings in found:
            for name, arrays in findings.caches.items():
                save_arrays(viewing.cache / name, arrays)
    except (OSError, TouchlineError) as error:
        log.warning("%s; the features are not kept for the next time", error)
