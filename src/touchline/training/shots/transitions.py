"""The network that names each frame a cut, a dissolve, a logo or none of them."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.data import Dataset

from touchline.broadcast.changes import measure_changes
from touchline.broadcast.transitions import KINDS
from touchline.system.progress import track
from touchline.training.device import device_of
from touchline.training.shots.editing import UNCOUNTED, edit

SEQUENCE, CROP = 384, 128


class TransitionNetwork(nn.Module):
    """(batch, measures, frames) to (batch, classes, frames). It sees 31 frames each way."""

    def __init__(self, measures: int, width: int = 48) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.BatchNorm1d(measures), nn.Conv1d(measures, width, 1))
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.Conv1d(width, width, 3, padding=step, dilation=step, bias=False),
                nn.BatchNorm1d(width),
                nn.ReLU(),
                nn.Conv1d(width, width, 1),
            )
            for step in (1, 2, 4, 8, 8, 4, 2, 1, 1)
        )
        self.head = nn.Conv1d(width, 1 + len(KINDS), 1)

    def forward(self, changes: Tensor) -> Tensor:
        features = self.stem(changes)
        for block in self.blocks:
            features = features + block(features)
        return self.head(features)


class EditedSequences(Dataset):
    """Sequences are edited and measured once; each visit takes another stretch of one."""

    def __init__(self, wide: list[Tensor], close: list[Tensor], count: int) -> None:
        changes, classes = [], []
        for _ in track(range(count), "Editing stills into sequences"):
            thumbnails, truth = edit(wide, close, SEQUENCE)
            changes.append(torch.from_numpy(measure_changes(thumbnails.numpy())))
            classes.append(truth)
        self.changes, self.classes = torch.stack(changes), torch.stack(classes)

    def __len__(self) -> int:
        return len(self.changes) * (SEQUENCE // CROP)

    def __getitem__(self, index: int) -> tuple[Tensor, Tensor]:
        sequence, start = index % len(self.changes), int(torch.randint(SEQUENCE - CROP + 1, ()))
        changes = self.changes[sequence, :, start : start + CROP]
        # Real footage is not quite like this, so no measure's exact level may matter.
        shaken = changes + 0.1 * torch.randn(len(changes), 1) + 0.04 * torch.randn_like(changes)
        return shaken, self.classes[sequence, start : start + CROP]

    def frame_f1(self, network: nn.Module) -> float:
        """F1 of telling the frames of transitions from those of shots."""
        counted = self.classes != UNCOUNTED
        found = network(self.changes.to(device_of(network))).argmax(1).cpu()[counted] > 0
        true = self.classes[counted] > 0
        return float(2 * (found & true).sum() / (found.sum() + true.sum()))


def transition_loss(network: nn.Module, batch: tuple[Tensor, Tensor]) -> Tensor:
    changes, classes = batch
    # A cut is one frame, where the other transitions are many.
    weights = torch.tensor([1.0, 3.0, 1.0, 1.0], device=changes.device)
    return F.cross_entropy(network(changes).float(), classes, weights, ignore_index=UNCOUNTED)
