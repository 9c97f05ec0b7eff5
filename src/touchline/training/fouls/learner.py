"""Fits the heads, or the encoder with them, on batches of padded and masked views."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader, Dataset

from touchline.fouls.encoder import stack_views
from touchline.training.device import device_of
from touchline.training.fouls.calibration import Unseen, class_weights
from touchline.training.fouls.encoders import Backbone
from touchline.training.fouls.examples import Classes, Example, target_rows
from touchline.training.fouls.heads import Heads
from touchline.training.fouls.inputs import Inputs
from touchline.training.fouls.recipe import Recipe
from touchline.training.loop import fit
from touchline.training.run import Run

# Small data sets get smaller batches, so that an epoch still has this many steps.
FEWEST_STEPS = 12


class FoulNetwork(nn.Module):
    """Without an encoder, its inputs are features already."""

    def __init__(self, encoder: Backbone | None, heads: Heads) -> None:
        super().__init__()
        self.encoder, self.heads = encoder, heads

    def forward(self, views: Tensor, replay: Tensor, present: Tensor) -> tuple[Tensor, ...]:
        """`views` holds the batch's views one after another, with no padding."""
        features = (self.encoder(views) if self.encoder else views).float()
        padded = features.new_zeros(*present.shape, *features.shape[1:])
        padded[present > 0] = features
        return self.heads(padded, replay, present)


class _Items(Dataset):
    def __init__(
        self, examples: Sequence[Example], inputs: Inputs, targets: Sequence[Tensor], training: bool
    ) -> None:
        self.examples, self.inputs = examples, inputs
        self.targets, self.training = targets, training

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int) -> tuple:
        views = self.examples[index].views
        replay = torch.tensor([float(view.replay) for view in views])
        targets = [rows[index] for rows in self.targets]
        return [self.inputs(view, self.training) for view in views], replay, targets


def _collate(items: list) -> tuple:
    views, replays, targets = zip(*items, strict=True)
    return (
        torch.from_numpy(stack_views([view for incident in views for view in incident])),
        pad_sequence(list(replays), batch_first=True),
        pad_sequence([torch.ones_like(replay) for replay in replays], batch_first=True),
        [torch.stack(rows) for rows in zip(*targets, strict=True)],
    )


@dataclass(frozen=True)
class Learner:
    """`encoder` is given only for fine-tuning."""

    recipe: Recipe
    classes: Classes
    inputs: Inputs
    encoder: Backbone | None
    run: Run

    def fit(self, train: Sequence[Example], valid: Sequence[Example], stage: str) -> FoulNetwork:
        """Keeps the epoch with the best balanced accuracy on `valid`, or without one the last."""
        network, schedule = self._new_network(train), self.recipe.schedule
        batch_size = min(schedule.batch_size, max(2, len(train) // FEWEST_STEPS))
        fit(
            network,
            _Items(train, self.inputs, self._weighted_targets(train), training=True),
            _loss,
            (lambda network: self.predict(network, valid).mean_score()) if valid else None,
            replace(schedule, batch_size=batch_size),
            self.run,
            stage=stage,
            collate=_collate,
        )
        return network

    @torch.no_grad()
    def predict(self, network: nn.Module, examples: Sequence[Example]) -> Unseen:
        items = _Items(examples, self.inputs, [], training=False)
        logits, strangeness, device = [], [], device_of(network)
        size, workers = self.recipe.schedule.batch_size, self.run.workers
        for *batch, _ in DataLoader(items, size, collate_fn=_collate, num_workers=workers):
            _, strange, *rows = (out.cpu() for out in network(*(part.to(device) for part in batch)))
            logits.append(rows)
            strangeness.append(strange[batch[2] > 0])
        by_task = (torch.cat(rows).numpy() for rows in zip(*logits, strict=True))
        tasks = dict(zip(self.classes, by_task, strict=True))
        return Unseen(self.classes, list(examples), tasks, torch.cat(strangeness).numpy())

    def _new_network(self, train: Sequence[Example]) -> FoulNetwork:
        counts = [len(labels) for labels in self.classes.values()]
        torch.manual_seed(self.run.seed)
        if self.encoder:
            clip = torch.tensor(self.inputs(train[0].views[0], False))[None]
            with torch.no_grad():
                width = self.encoder.eval()(clip).shape[-1]
            return FoulNetwork(self.encoder, Heads(width, counts, self.recipe.shape))
        views = [self.inputs(view, True) for one in train for view in one.views]
        features = torch.from_numpy(np.stack([view[len(view) // 2] for view in views]))
        heads = Heads(features.shape[-1], counts, self.recipe.shape)
        heads.standardise(features)
        return FoulNetwork(None, heads)

    def _weighted_targets(self, train: Sequence[Example]) -> list[Tensor]:
        """Targets that carry the weight of their task and class."""
        targets = []
        for task, labels in self.classes.items():
            rows = target_rows(train, task, labels)
            rows *= class_weights(rows) if self.recipe.balance else 1
            targets.append(torch.from_numpy(rows * self.recipe.tasks[task]))
        return targets


def _loss(network: nn.Module, batch: tuple) -> Tensor:
    *inputs, targets = batch
    logits = network(*inputs)[2:]
    losses = map(nn.functional.cross_entropy, (rows.float() for rows in logits), targets)
    return torch.stack(list(losses)).sum()
