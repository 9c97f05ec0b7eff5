"""The one training loop. A task brings a network, examples, a loss and a validation score."""

import copy
import logging
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import torch
from accelerate import Accelerator, DataLoaderConfiguration, DistributedDataParallelKwargs
from accelerate.utils import broadcast_object_list, set_seed
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader, Dataset, RandomSampler, Sampler

from touchline.domain.errors import DataError, TouchlineError
from touchline.system.progress import report
from touchline.training.device import half_type, mixed_precision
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
    Several processes share out each batch, so that they take the steps that one would.

    Args:
        loss: Takes the network and a batch that is already on the device.
        validate: Scores the network in eval mode; higher is better. See `device_of`.
            None keeps the last epoch.
        stage: Tells apart the networks that one run trains.
    """
    if schedule.epochs < 1:
        raise TouchlineError(f"training needs at least one epoch, not {schedule.epochs}")
    trainer = _Trainer(network, schedule, run)
    order = RandomSampler(examples) if sampler is None else sampler  # type: ignore[arg-type]
    batches = trainer.batches(examples, order, collate, run.workers)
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


class _AgreedOrder(Sampler):
    """The main process's order. Each process has its own seed, for its own augmentation."""

    def __init__(self, sampler: Any) -> None:
        self._sampler = sampler

    def __len__(self) -> int:
        return len(self._sampler)

    def __iter__(self) -> Iterator:
        yield from broadcast_object_list([list(self._sampler)])[0]


class _Trainer:
    def __init__(self, network: nn.Module, schedule: Schedule, run: Run) -> None:
        device = run.processes.device
        self.accelerator = Accelerator(
            cpu=device.type == "cpu",
            mixed_precision="no",  # the loop sees to that, whatever the launcher was told
            dataloader_config=DataLoaderConfiguration(non_blocking=device.type == "cuda"),
            # Pretrained encoders have parts, such as a mask token, that no loss reaches.
            kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
        )
        self.scaler = torch.amp.GradScaler(enabled=half_type(device) == torch.float16)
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

    def batches(
        self, examples: Dataset, order: Sampler, collate: Callable | None, workers: int
    ) -> Any:
        size = self.schedule.batch_size
        # Batch normalisation cannot learn from a share of one example.
        share = max(math.ceil(size / self.accelerator.num_processes), min(size, 2))
        loader = DataLoader(
            examples,
            share,
            sampler=_AgreedOrder(order),
            collate_fn=collate,
            num_workers=workers,
            pin_memory=self.accelerator.device.type == "cuda",
        )
        return self.accelerator.prepare(loader)

    def train_epoch(self, batches: DataLoader, loss: Loss, epoch: int, step: str) -> float:
        self.prepared.train()
        # Summed on the device: reading a loss would wait for the GPU, and loading with it.
        total = torch.zeros((), dtype=torch.float64, device=self.accelerator.device)
        for index, batch in enumerate(batches):
            done = epoch + index / len(batches)
            for group in self.optimizer.param_groups:
                group["lr"] = self.schedule.rate(done)
            with mixed_precision(total.device):
                value = loss(self.prepared, batch)
            self._step(value)
            total += value.detach().sum()
            report(step, epoch + (index + 1) / len(batches), self.schedule.epochs)
        mean = self.accelerator.reduce(total, "mean").item() / len(batches)
        if not math.isfinite(mean):
            raise DataError(f"the loss is not a number in epoch {epoch + 1}; check the data")
        return mean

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
            if state[name]:  # a device that needed no loss scale saved none
                part.load_state_dict(state[name])
        self.best, self.history = state["best"], [Epoch(*epoch) for epoch in state["history"]]
