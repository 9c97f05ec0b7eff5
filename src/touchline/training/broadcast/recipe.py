"""Trains the event network, calibrates it, and saves both as a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from accelerate.utils import send_to_device
from torch import nn
from torch.utils.data import DataLoader

from touchline.broadcast.director import TASK, Director, DirectorSettings
from touchline.broadcast.reading import EventNetwork, Reading
from touchline.broadcast.timeline import CHANNELS, STRIDE, Edit
from touchline.formats.soccernet import CREDIT, Half
from touchline.metrics.replays import score_replays
from touchline.metrics.spotting import score_spotting
from touchline.models import NETWORK_FILE, Model, ModelCard
from touchline.training.broadcast.calibration import choose_settings
from touchline.training.broadcast.examples import Stretches
from touchline.training.broadcast.labelled import LABELS
from touchline.training.broadcast.network import Committee, EditNetwork, edit_loss
from touchline.training.device import device_of, on_arrays
from touchline.training.export import export_network
from touchline.training.loop import Schedule, fit
from touchline.training.run import Run

BATCH = 12


@dataclass(frozen=True)
class Recipe:
    networks: int
    epochs: int
    steps_an_epoch: int


PRESETS = {"default": Recipe(2, 14, 500), "quick": Recipe(1, 2, 50)}


def train(learn: Sequence[Half], check: Sequence[Half], recipe: Recipe, run: Run) -> Model:
    """`check` has every shot labelled. It chooses the epoch, the calibration and what is shown."""
    unseen = list(DataLoader(Stretches(check, 4 * len(check)), BATCH))

    def validate(network: nn.Module) -> float:
        batches = (send_to_device(batch, device_of(network)) for batch in unseen)
        return -float(np.mean([edit_loss(network, batch).item() for batch in batches]))

    networks = [EditNetwork() for _ in range(recipe.networks)]
    examples = Stretches(learn, recipe.steps_an_epoch * BATCH)
    schedule = Schedule(recipe.epochs, BATCH, learning_rate=6e-3, weight_decay=0.15)
    for number, network in enumerate(networks, 1):
        own = replace(run, seed=run.seed * recipe.networks + number)
        fit(network, examples, edit_loss, validate, schedule, own, stage=f"network-{number}")
    return _save(Committee(networks).eval(), learn, check, run)


def _save(network: Committee, learn: Sequence[Half], check: Sequence[Half], run: Run) -> Model:

    def write_weights(folder: Path) -> None:
        example = torch.rand(1, 16 * STRIDE, CHANNELS)
        export_network(network, [example], folder / NETWORK_FILE, [[1]])

    read = on_arrays(network)
    settings = choose_settings(read, check, run.seed)
    learnt, checked = (len({half.match for half in halves}) for halves in (learn, check))
    card = ModelCard(
        task=TASK,
        description="Finds events and replays from a broadcast's editing, without its pictures.",
        labels=LABELS,
        settings=settings.model_dump(),
        training_data=[f"{CREDIT}: {learnt} matches, and {checked} more for calibration"],
        licence="Apache-2.0",
        scores=_scores(read, settings, check),
    )
    return run.finish(card, write_weights)


def _scores(
    network: EventNetwork, settings: DirectorSettings, halves: Sequence[Half]
) -> dict[str, float]:
    readings = [Reading(Edit.of(half.shots), network) for half in halves]
    events = [reading.events(settings.calibration) for reading in readings]
    spotting = score_spotting([half.events for half in halves], events)
    found = list(map(Reading.replays, readings, events))
    replays = score_replays(
        [half.replays for half in halves],
        found,
        list(map(Director.shown_replays, found)),
        [half.shots[-1].end for half in halves],
    )
    scores = {
        "loose average-mAP": spotting.loose,
        "goal AP": spotting.labels["goal"].loose,
        "replay AP": replays.average_precision,
    }
    return {f"{name}, validation shot lists": round(score, 2) for name, score in scores.items()}
