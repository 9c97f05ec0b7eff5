"""Trains any of SoccerDB's networks on clips, and saves it as a model."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader

from touchline.events.provenance import keep_detector
from touchline.events.recognition.clips import ClipSettings
from touchline.events.recognition.recogniser import class_labels
from touchline.events.request import Request
from touchline.metrics.recognition import mean_average_precision
from touchline.models import NETWORK_FILE, Model
from touchline.objects.detector import Detector
from touchline.system.fingerprint import digest_of, fingerprint
from touchline.system.progress import track
from touchline.training.device import device_of, loading_workers
from touchline.training.export import export_network
from touchline.training.loop import fit
from touchline.training.recognition import weights
from touchline.training.recognition.examples import Clips
from touchline.training.recognition.lesson import Lesson
from touchline.training.recognition.network import ClipNetwork
from touchline.training.recognition.presets import is_narrow, stages
from touchline.training.run import Run
from touchline.training.weights import WEIGHTS_FILE, write_tensors

log = logging.getLogger(__name__)

VALIDATION_BATCH = 4


def train(lesson: Lesson, request: Request) -> Model:
    identity = _identity(lesson, request.weights)
    workers = loading_workers(request.workers, request.device)
    run = Run(request.out, identity, request.seed, request.device, workers, request.overwrite)
    network = ClipNetwork(lesson.settings, len(lesson.labels))
    start = _start(network, lesson, request.weights)
    if not lesson.valid:
        log.warning("No match is left to validate on, so the scores will not be calibrated")
    with run.processes.main_process_first():
        learnt, checked = lesson.clips(run.folder / identity)
    validate = partial(_validate, checked, len(lesson.labels), workers) if lesson.valid else None
    network.to(memory_format=torch.channels_last_3d)
    for name, frozen, schedule in stages(lesson.settings, request.epochs, request.batch_size):
        network.freeze_recognition(frozen)
        fit(network, learnt, _loss, validate, schedule, run, stage=name, sampler=learnt.balanced())
    truth = logits = np.zeros((0, len(lesson.outputs)), np.float32)
    if lesson.valid and run.processes.is_main_process:
        truth, logits = checked.targets, _logits(checked, workers, network.to(run.processes.device))
    card = lesson.card(start, truth, logits)
    return run.finish(card, partial(write, network, lesson.settings, lesson.detector))


def _identity(lesson: Lesson, file: Path | None) -> str:
    models = [lesson.base, lesson.detector.model if lesson.detector else None]
    replays = [segment.span for segment in lesson.train if segment.is_replay]
    facts = [lesson.settings, lesson.data.identity, replays, [m.digest() for m in models if m]]
    facts.append(fingerprint(file) if file and file.is_file() else None)
    return digest_of(facts)[:20]


def _start(network: ClipNetwork, lesson: Lesson, file: Path | None) -> list[str]:
    """Give the network its first weights, and return their credits."""
    if base := lesson.base:
        weights.take_model(network, base, layers=class_labels(base) == lesson.labels)
        return [*base.card.training_data, f"Started from the weights of {base.name}"]
    if file:
        refusal = f"{file}: does not fit {lesson.settings.name}"
        weights.take_backbone(network, weights.read_kinetics(file), refusal)
        return [f"Started from the weights of {file.name}"]
    if is_narrow(lesson.settings):
        return []
    weights.inflate_imagenet(network)
    return [f"Started from the ImageNet weights of {weights.IMAGENET.repository} (Apache-2.0)"]


def _loss(network: nn.Module, batch: Sequence[Tensor]) -> Tensor:
    """Each label is a question of its own."""
    clips, targets = batch
    return functional.binary_cross_entropy_with_logits(network(clips)[1].float(), targets)


@torch.no_grad()
def _logits(clips: Clips, workers: int, network: nn.Module) -> np.ndarray:
    batches = track(DataLoader(clips, VALIDATION_BATCH, num_workers=workers), "Validating")
    return torch.cat([network(each.to(device_of(network)))[1].cpu() for each, _ in batches]).numpy()


def _validate(clips: Clips, classes: int, workers: int, network: nn.Module) -> float:
    """The events' mAP and the replays' AP count alike."""
    logits = _logits(clips, workers, network)
    tasks = zip(np.hsplit(clips.targets, [classes]), np.hsplit(logits, [classes]), strict=True)
    return float(np.mean([mean_average_precision(*task) for task in tasks if task[0].size]))


def write(
    network: ClipNetwork, settings: ClipSettings, detector: Detector | None, folder: Path
) -> None:
    """The network to run, its weights to train on from, and a detector that is not bundled."""
    network.to("cpu", memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    example = torch.randint(256, (1, *settings.shape), dtype=torch.uint8)
    example[..., 3:] %= 2
    export_network(network, [example], folder / NETWORK_FILE, [()])
    write_tensors(network.state_dict(), folder / WEIGHTS_FILE)
    if detector:
        keep_detector(detector.model, folder)
