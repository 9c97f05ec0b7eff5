"""Trains the light event model from cached features."""

import logging
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import torch

from touchline.events.data.labelled import LabelledVideo
from touchline.events.data.splits import EventData
from touchline.events.light import encoder, spotter
from touchline.events.light.features import Features
from touchline.events.light.reading import Shape
from touchline.events.light.sequence import Described, describe
from touchline.events.provenance import keep_detector
from touchline.metrics.localisation import DetectionScores
from touchline.models import NETWORK_FILE, Model, ModelCard
from touchline.system.arrays import save_arrays
from touchline.system.progress import track
from touchline.training.export import export_network
from touchline.training.light.examples import NO_FOLD, Stored, Windows
from touchline.training.light.network import Committee, LightNetwork, light_loss
from touchline.training.light.preparing import FOLDS, Columns, Folds, fit_scaling, shape_of
from touchline.training.light.scoring import HeldOut
from touchline.training.loop import Schedule, fit
from touchline.training.run import Run

log = logging.getLogger(__name__)

EPOCHS, BATCH = 6, 12
MEMBERS = FOLDS + 1
LEAST_WINDOWS, WINDOWS_AN_EVENT, MOST_WINDOWS_AN_HOUR = 1200, 4, 800  # in an epoch
SHOWN_FROM = 0.3

Load = Callable[[LabelledVideo], Features]


def train(
    data: EventData, load: Load, detector: Model | None, epochs: int | None, run: Run
) -> Model:
    """Without validation matches it cross-validates, so that no match is lost to learning."""
    filming: set[str] = set()
    columns = fit_scaling(_described(data, load, filming))
    shapes = {
        label: shape_of([e for video in data.train for e in video.events if e.label == label])
        for label in data.labels
    }
    network = LightNetwork(columns.groups, len(shapes), MEMBERS)
    with tempfile.TemporaryDirectory() as folder:
        stored = list(_stored(data, load, columns, shapes, Path(folder)))
        learnt, checked = stored[: len(data.train)], stored[len(data.train) :] or stored
        schedule = Schedule(epochs or EPOCHS, BATCH, 4e-3, weight_decay=0.2, clip_norm=1.0)
        examples = Windows(learnt, data.labels, _windows(data))
        fit(network, examples, partial(light_loss, network.reliance), None, schedule, run)
        held_out = HeldOut(network, checked, shapes)
    shapes = held_out.calibrated()
    settings = spotter.LightSettings(
        objects=detector is not None,
        shapes=shapes,
        threshold=SHOWN_FROM,
        filming=sorted(filming),
        examples=data.counts,
        too_few=data.too_few,
        matches=data.footage_ids,
    )
    card = _card(data, settings, held_out.scores(shapes))
    return run.finish(card, lambda folder: _write(folder, network, columns, detector))


def _described(data: EventData, load: Load, filming: set[str]) -> Iterator[Described]:
    for video in track(data.train, "Measuring the features"):
        filming.update(spotter.filming_of(features := load(video)))
        yield describe(features)


def _stored(
    data: EventData, load: Load, columns: Columns, shapes: Mapping[str, Shape], folder: Path
) -> Iterator[Stored]:
    folds = Folds(data.train)
    for number, video in enumerate(track([*data.train, *data.valid], "Preparing the examples")):
        views = columns.scaling(describe(load(video)))
        steps = views.shape[1]
        own = np.full(steps, NO_FOLD) if data.valid else folds.of(video, steps)
        yield Stored.write(video, folder / str(number), views, shapes, own)


def _windows(data: EventData) -> int:
    hours = sum(video.duration for video in data.train) / 3600
    wanted = min(WINDOWS_AN_EVENT * sum(data.counts.values()), round(MOST_WINDOWS_AN_HOUR * hours))
    return max(LEAST_WINDOWS, wanted) // BATCH * BATCH


def _card(data: EventData, settings: spotter.LightSettings, scores: DetectionScores) -> ModelCard:
    held = "cross-validated by match" if Folds(data.train).by_match else "within the one match"
    held = "validation" if data.valid else held
    labels = {
        f"{label}: AP over {score.examples} examples": round(score.average_precision, 1)
        for label, score in scores.labels.items()
        if score.average_precision is not None
    }
    for label in (label for label, score in scores.labels.items() if not score.examples):
        log.warning("%r gets no score: no held-out stretch that is reviewed has one", label)
    return ModelCard(
        task="events",
        description=f"Finds events: {', '.join(data.labels)}.",
        labels=data.labels,
        settings=settings.model_dump(),
        training_data=[*data.credits, encoder.CREDIT],
        licence="That of its training data",
        scores=({f"detection mAP, {held}": round(scores.mean, 1)} if labels else {}) | labels,
    )


def _write(folder: Path, network: LightNetwork, columns: Columns, detector: Model | None) -> None:
    example = torch.randn(2, 100, sum(columns.groups))
    export_network(Committee(network), [example], folder / NETWORK_FILE, [(1,)])
    save_arrays(folder / spotter.SCALING_FILE, vars(columns.scaling))
    shutil.copy(encoder.bundled_encoder(), folder / spotter.ENCODER_FILE)
    if detector:
        keep_detector(detector, folder)
