"""Trains a detector of any design, calibrates its scores, and saves it with its card."""

import logging
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from torch import nn

from touchline.domain.boxes import NONE, Boxes, Kind, LabelledPicture
from touchline.metrics.objects import Matches
from touchline.models import Model, ModelCard
from touchline.models.probabilities import log_odds
from touchline.objects.datasets import find_in
from touchline.objects.detector import TASK, DetectorSettings, find_boxes
from touchline.training.calibration import platt
from touchline.training.objects.centres import CentreNetwork
from touchline.training.objects.paper import build_paper, fit_paper, paper_find
from touchline.training.objects.presets import Preset
from touchline.training.objects.small import export_small, fit_small
from touchline.training.objects.weights import load_weights, save_weights
from touchline.training.run import Run

log = logging.getLogger(__name__)

MOST_VALIDATED = 400
Pictures = Sequence[LabelledPicture]


def train(
    learnt: Pictures, held_out: Pictures, preset: Preset, run: Run, credits: list[str], licence: str
) -> Model:
    held_out = held_out[:: -(-len(held_out) // MOST_VALIDATED)]
    boxes = Boxes.join(picture.boxes for picture in learnt)
    labels = [kind.label for kind in Kind if kind in boxes.kind]
    if lacking := [kind.label for kind in Kind if kind.label not in labels]:
        log.warning(
            "No %s is among the training boxes, so the model finds none", " or ".join(lacking)
        )
    settings = DetectorSettings(
        design=preset.design,
        backbone=preset.backbone,
        whole_frames=not preset.crops,
        roles=preset.design == "centres" and len(set(boxes.role) - {NONE}) > 1,
    )
    network = _network(preset, settings)
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(network, CentreNetwork):
            fit_small(network, learnt, held_out, preset, run)
            find = export_small(network, learnt, preset, Path(folder))
        else:
            fit_paper(network, learnt, held_out, preset, run)
            find = paper_find(network, settings, run.processes.device)
        save_weights(network, Path(folder))
        found = find_in(held_out, lambda pixels: find_boxes(find, settings, labels, [pixels])[0])
        matches = Matches(held_out, found)
        settings.calibration = {k.label: _calibration(*matches.outcomes(k)) for k in Kind}
        card = ModelCard(
            task=TASK,
            description=f"Finds boxes for: {', '.join(labels)}.",
            labels=labels,
            settings=settings.model_dump(),
            training_data=credits,
            licence=licence,
            scores=_scores(matches),
        )
        return run.finish(card, lambda out: shutil.copytree(folder, out, dirs_exist_ok=True))


def _network(preset: Preset, settings: DetectorSettings) -> nn.Module:
    pretrained = preset.pretrained and not preset.start
    network: nn.Module
    if preset.design == "centres":
        network = CentreNetwork(preset.backbone, pretrained)
    else:
        network = build_paper(settings, pretrained)
    if preset.start:
        load_weights(network, preset.start)
    return network


def _calibration(scores: np.ndarray, right: np.ndarray) -> tuple[float, float]:
    return platt(log_odds(scores), right)


def _scores(matches: Matches) -> dict[str, float]:
    return {
        f"{label} {name}, validation": round(value, 1)
        for label, precision in matches.scores().classes.items()
        for name, value in (("AP", precision.ap), ("AP50", precision.ap50))
        if value is not None
    }
