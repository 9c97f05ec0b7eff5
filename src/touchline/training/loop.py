"""The one training loop. A task brings a network, examples, a loss and a validation score."""

import copy
import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list, set_seed
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader, Dataset, Sampler

from touchline.domain.errors import DataError, TouchlineError
from touchline.system.progress import report
from touchline.training.run import Epoch, Run

log = logging.getLogger(__name__)

Loss = Callable[[nn.Module, Any], Tensor]
Validate = Callable[[nn.Module], float]


@dataclass(frozen=True)
class Schedule:
    """How long and how fast to learn.

    Attributes:
        decay: `cosine` warms up, then falls to zero; `exponential` falls by `gamma` an epoch.
        average: Above 0, the decay of a moving average of the weights, which is what is kept.
    """

    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float = 0.01
    decay: Literal["cosine", "exponential"] = "cosine"
    gamma: float = 0.9
    average: float = 0.0
    clip_norm: float = 10.0

    def rate(self, epochs_done: float) -> float:
        if self.decay == "exponential":
            return self.learning_rate * self.gamma ** int(epochs_done)
        share = epochs_done / self.epochs
        warm = min(1.0, 0.05 + share / 0.04)
        return self.learning_rate * warm * (1 + math.cos(math.pi * share)) / 2


def fit(
    network: nn.Module,
    examples: Dataset,
    loss: Loss,
    validate: Validate | None,
    schedule: Schedule,
    run: Run,
    *,
    stage: str = "network",
    collate: Callable[[list], Any] | None = None,
    sampler: Sampler | None = None,
) -> list[Epoch]:
    """Train `network`, and leave it on the CPU, in eval mode, with its best epoch's weights.

    Each epoch is seeded and saved, so a run that was killed ends as an unbroken one would.
    Examples should therefore draw their augmentation from torch's global generator.

    Args:
        loss: Takes the network and a batch that is already on the device.
        validate: Scores the network in eval mode; higher is better. See `device_of`.
            None keeps the last epoch.
        stage: Tells apart the networks that one run trains.
    """
    if schedule.epochs < 1:
        raise TouchlineError(f"training needs at least one epoch, not {schedule.epochs}")
    trainer = _Trainer(network, schedule, run)
    batches = trainer.accelerator.prepare(
        DataLoader(
            examples,
            schedule.batch_size,
            shuffle=sampler is None,
            sampler=sampler,
            collate_fn=collate,
            num_workers=run.workers,
        )
    )
    recipe = f"{schedule}, seed {run.seed}, {len(batches)} batches"
    if saved := run.load_checkpoint(stage, recipe):
        trainer.restore(saved)
        log.info("Resuming %s after epoch %d", stage, len(trainer.history))
    for epoch in range(len(trainer.history), schedule.epochs):
        set_seed((run.seed * 10_007 + epoch) % 2**31, device_specific=True)
        batches.set_epoch(epoch)
        mean_loss = trainer.train_epoch(batches, loss, epoch, f"Training {stage}")
        result = trainer.close_epoch(mean_loss, validate)
        if trainer.accelerator.is_main_process:
            run.save_checkpoint(stage, recipe, trainer.state(), trainer.history)
            scored = f", validation {result.score:.4f}" if validate else ""
            log.info("%s, epoch %d: loss %.4f%s", stage, epoch + 1, result.loss, scored)
    network.load_state_dict(trainer.best)
    network.cpu().eval()
    return trainer.history


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters()).device


class _Trainer:
    def __init__(self, network: nn.Module, schedule: Schedule, run: Run) -> None:
        self.accelerator = Accelerator(cpu=run.device == "cpu")
        self.precision = run.autocast_type(self.accelerator.device)
        self.scaler = torch.amp.GradScaler(enabled=self.precision == torch.float16)
        self.schedule, self.network = schedule, network
        learnt = [weight for weight in network.parameters() if weight.requires_grad]
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in learnt if weight.ndim > 1]},
            {"params": [weight for weight in learnt if weight.ndim <= 1], "weight_decay": 0.0},
        ]
        self.prepared = self.accelerator.prepare(network)
        self.optimizer = torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)
        self.average = (
            AveragedModel(network, None, None, get_ema_multi_avg_fn(schedule.average), True)
            if schedule.average
            else None
        )
        self.history: list[Epoch] = []
        self.best: dict[str, Tensor] = {}

    def train_epoch(self, batches: DataLoader, loss: Loss, epoch: int, step: str) -> float:
        self.prepared.train()
        total, device = 0.0, self.accelerator.device.type
        for index, batch in enumerate(batches):
            done = epoch + index / len(batches)
            for group in self.optimizer.param_groups:
                group["lr"] = self.schedule.rate(done)
            with torch.autocast(device, self.precision, enabled=self.precision is not None):
                value = loss(self.prepared, batch)
            self._step(value)
            total += value.item()
            report(step, epoch + (index + 1) / len(batches), self.schedule.epochs)
        if not math.isfinite(total):
            raise DataError(f"the loss is not a number in epoch {epoch + 1}; check the data")
        return total / len(batches)

    def _step(self, loss: Tensor) -> None:
        self.optimizer.zero_grad()
        self.accelerator.backward(self.scaler.scale(loss))
        self.scaler.unscale_(self.optimizer)
        nn.utils.clip_grad_norm_(self.network.parameters(), self.schedule.clip_norm)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        if self.average:
            self.average.update_parameters(self.network)

    def close_epoch(self, mean_loss: float, validate: Validate | None) -> Epoch:
        kept = self.average.module if self.average else self.network
        with torch.no_grad():
            main = self.accelerator.is_main_process
            score = float(validate(kept.eval())) if validate and main else math.nan
        (score,) = broadcast_object_list([score])
        if not validate or all(score >= earlier.score for earlier in self.history):
            self.best = copy.deepcopy(kept.state_dict())
        self.history.append(Epoch(mean_loss, score))
        return self.history[-1]

    def _parts(self) -> dict[str, Any]:
        parts = {"network": self.network, "optimizer": self.optimizer, "scaler": self.scaler}
        return parts | ({"average": self.average} if self.average else {})

    def state(self) -> dict[str, Any]:
        parts = {name: part.state_dict() for name, part in self._parts().items()}
        return parts | {"best": self.best, "history": [tuple(epoch) for epoch in self.history]}

    def restore(self, state: dict[str, Any]) -> None:
        for name, part in self._parts().items():
            part.load_state_dict(state[name])
        self.best, self.history = state["best"], [Epoch(*epoch) for epoch in state["history"]]
