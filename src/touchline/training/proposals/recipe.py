"""Trains BMN on a recogniser's features, calibrates the two stages, and saves them as one model."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import nn

from touchline.domain.errors import DataError
from touchline.events.cache import shared_cache
from touchline.events.data.labelled import LabelledVideo
from touchline.events.data.segments import LONGEST, segments_of
from touchline.events.data.splits import EventData
from touchline.events.proposals.boundaries import Proposer
from touchline.events.proposals.localiser import CLASSIFIER, EXTRACTOR, Localiser
from touchline.events.proposals.localiser import LocaliserSettings as Settings
from touchline.events.proposals.window_features import FeatureStore
from touchline.events.recognition.recogniser import Recogniser
from touchline.events.recognition.sliding import PAPER_STEP
from touchline.metrics.localisation import (
    ProposalScores,
    match_detections,
    score_detections,
    score_proposals,
)
from touchline.models import NETWORK_FILE, Model, ModelCard
from touchline.models.probabilities import log_odds
from touchline.system.each import Failure, each, raise_failures
from touchline.system.progress import track
from touchline.training.calibration import platt
from touchline.training.device import on_arrays
from touchline.training.export import export_network
from touchline.training.loop import Schedule, fit
from touchline.training.proposals.examples import Stretch, Windows, read_stretches, spread_over
from touchline.training.proposals.losses import bmn_loss
from touchline.training.proposals.network import BMN, Sizes
from touchline.training.run import Run

WINDOW_TO_LONG_EVENT = 1.5
CHECKED_STRETCHES = 200
RIGHT_OVERLAP = 0.3


@dataclass(frozen=True)
class Preset:
    """`step` is the frames from one of the extractor's windows to the next."""

    name: str
    sizes: Sizes
    step: int
    schedule: Schedule


PRESETS = {
    preset.name: preset
    for preset in (
        # SoccerDB gives no schedule. The epochs, batch and rate are those of BMN's authors.
        Preset("bmn", Sizes(), PAPER_STEP, Schedule(9, 16, 1e-3, 1e-4)),
        Preset("bmn-narrow", Sizes(50, 8, 64, 32, 16, noise=0.5), 15, Schedule(20, 8, 3e-3, 0.05)),
    )
}


@dataclass(frozen=True)
class Lesson:
    """`data.labels` are all known to the classifier, which may be the extractor itself."""

    data: EventData
    preset: Preset
    extractor: Recogniser
    classifier: Recogniser

    @property
    def recognisers(self) -> dict[str, Model]:
        """By their folder in the finished model."""
        own = {} if self.classifier is self.extractor else {CLASSIFIER: self.classifier.model}
        return {EXTRACTOR: self.extractor.model} | own


def train(lesson: Lesson, card: ModelCard, run: Run, ray: str | None = None) -> Model:
    """`card` gains the settings, and the scores on the validation matches."""
    settings, store = _settings(lesson), FeatureStore(lesson.extractor, lesson.preset.step)
    with run.processes.main_process_first():
        learnt = _read(lesson.data.train, store, settings, ray)
        checked = spread_over(_read(lesson.data.valid, store, settings, ray), CHECKED_STRETCHES)
    windows = Windows(learnt, settings.length, settings.window)
    if not any(stretch.events for stretch in learnt):
        raise DataError(f"{lesson.data.train[0].name}: no labelled event lies within its video")
    features = windows.some_features()
    network = BMN(features.shape[1], lesson.preset.sizes)
    network.standardise_by(features)
    validate = (lambda net: _proposal_scores(net, settings, checked).auc) if checked else None
    fit(network, windows, bmn_loss, validate, lesson.preset.schedule, run)
    scores = {}
    if run.processes.is_main_process:
        localiser = Localiser(settings, _proposer(network, settings), store, lesson.classifier)
        settings, mean = _calibrated(localiser, checked or spread_over(learnt, CHECKED_STRETCHES))
        if checked:
            proposals = _proposal_scores(network, settings, checked)
            scores = {f"validation AR@{n}": recall for n, recall in proposals.recall.items()}
            scores |= {"validation AUC": proposals.auc, "validation mAP, live events": mean}
    own = {"settings": settings.model_dump(mode="json") | card.settings, "scores": scores}
    return run.finish(card.model_copy(update=own), partial(_write, network, lesson))


def _settings(lesson: Lesson) -> Settings:
    """The window is long enough for nearly every event to lie whole in one."""
    labels, segments = lesson.data.labels, segments_of(lesson.data.train)
    live = [s for s in segments if not s.is_replay and s.labels.intersection(labels)]
    events = [e for s in live for e in s.events if e.label in labels and e.duration]
    long = np.percentile([event.duration for event in events] or [0], 98)
    context = [(s.span.duration - max(e.duration for e in s.events)) / 2 for s in live]
    moments = {
        label: np.median(
            [(e.time - e.start) / e.duration for e in events if e.label == label] or 0.5
        )
        for label in labels
    }
    return Settings(
        name=lesson.preset.name,
        step=lesson.preset.step,
        length=lesson.preset.sizes.length,
        window=max(LONGEST, round(WINDOW_TO_LONG_EVENT * long)),
        context=np.median(context).round(2),
        moments={label: round(float(share.clip(0, 1)), 3) for label, share in moments.items()},
        recognisers={folder: model.digest() for folder, model in lesson.recognisers.items()},
    )


def _read(
    videos: Sequence[LabelledVideo], store: FeatureStore, settings: Settings, ray: str | None
) -> list[Stretch]:
    work = partial(read_stretches, store, list(settings.moments), settings.window)
    videos = [_for_any_machine(video) for video in videos]
    read = dict(each(work, videos, "Extracting features", ray=ray))
    results = [read[video] for video in videos]
    raise_failures([result for result in results if isinstance(result, Failure)], len(videos))
    return [stretch for result in results if isinstance(result, list) for stretch in result]


def _for_any_machine(video: LabelledVideo) -> LabelledVideo:
    """A worker has another working folder, and another cache of its own."""
    paths = tuple(path.absolute() for path in video.paths)
    return replace(video, paths=paths, cache=video.cache or shared_cache())


def _proposer(network: nn.Module, settings: Settings) -> Proposer:

    return Proposer(on_arrays(network), settings.length, settings.window)


def _proposal_scores(
    network: nn.Module, settings: Settings, stretches: Sequence[Stretch]
) -> ProposalScores:
    proposer = _proposer(network, settings)
    clips = [(s.features, clip) for s in stretches for clip in s.clips if clip.events]
    found = [proposer.in_segment(features.open(), clip.span) for features, clip in clips]
    return score_proposals([clip.events for _, clip in clips], found)


def _calibrated(localiser: Localiser, stretches: Sequence[Stretch]) -> tuple[Settings, float]:
    """Settings with which a score is the chance of a live event, and the mAP of those events."""
    labels = localiser.settings.moments
    truth = [
        [event for event in s.video.events if event.label in labels and s.span.holds(event.middle)]
        for s in stretches
    ]
    found = [
        localiser.in_match(s.video.footage(), s.features.open(), s.span)
        for s in track(stretches, "Calibrating")
    ]
    (right,) = match_detections(truth, found, [RIGHT_OVERLAP])
    line = platt(log_odds(np.array([event.score for own in found for event in own])), right)
    settings = localiser.settings.model_copy(update={"calibration": line})
    return settings, score_detections(truth, found).mean


def _write(network: BMN, lesson: Lesson, folder: Path) -> None:
    noise = torch.randn(1, lesson.preset.sizes.length, len(network.mean))
    export_network(network, [network.mean + network.spread * noise], folder / NETWORK_FILE, [()])
    for name, model in lesson.recognisers.items():
        shutil.copytree(model.folder, folder / name, copy_function=shutil.copyfile)
