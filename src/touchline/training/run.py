"""One training run: where it works, on what device, and the model that it ends with."""

import io
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

import torch
from accelerate import PartialState
from accelerate.utils import set_seed
from matplotlib.figure import Figure

from touchline.domain.errors import TouchlineError
from touchline.models import Model, ModelCard, open_model, save_model
from touchline.models.card import check_model_output
from touchline.system.output import whole
from touchline.training.device import torch_device

# Processes wait for each other while one of them caches features, validates or exports.
LONGEST_WAIT = timedelta(days=7)


class Epoch(NamedTuple):
    loss: float
    score: float


@dataclass(frozen=True)
class Run:
    """Making a run checks `out` and seeds every generator, so make it before the network.

    Attributes:
        identity: Says what is trained on what. Checkpoints of another identity are not resumed.
        device: `auto`, `cpu` or `cuda`. For several, start the command with `accelerate launch`.
        workers: Processes that load examples; 0 loads them between steps.
    """

    out: Path
    identity: str = ""
    seed: int = 0
    device: str = "auto"
    workers: int = 0
    overwrite: bool = False

    def __post_init__(self) -> None:
        if self.processes.device.type != torch_device(self.device).type:
            raise TouchlineError("one process trains on one kind of device; start another")
        check_model_output(self.out, self.overwrite)
        set_seed(self.seed)

    @property
    def folder(self) -> Path:
        """Holds checkpoints and curves until the model is saved."""
        return self.out.with_name(self.out.name + ".training")

    @property
    def processes(self) -> PartialState:
        """This process among those that train together. Each runs the whole recipe."""
        return PartialState(cpu=torch_device(self.device).type == "cpu", timeout=LONGEST_WAIT)

    def load_checkpoint(self, stage: str, recipe: str) -> dict[str, Any] | None:
        path = self.folder / f"{stage}.pt"
        if not path.exists():
            return None
        saved = torch.load(path, "cpu", weights_only=True)
        if saved["made_by"] != [self.identity, recipe]:
            raise TouchlineError(
                f"{self.folder}: holds an unfinished run with other data or settings; "
                "repeat that command, delete the folder, or choose another --out"
            )
        return saved

    def save_checkpoint(
        self, stage: str, recipe: str, state: dict[str, Any], history: Sequence[Epoch]
    ) -> None:
        # Writing to a file itself, torch would not say that the disk is full.
        torch.save(state | {"made_by": [self.identity, recipe]}, saved := io.BytesIO())
        with whole(self.folder / f"{stage}.pt", overwrite=True) as draft:
            draft.write_bytes(saved.getbuffer())
        _plot_curves(history, self.folder / f"{stage}-curves.png")

    def finish(self, card: ModelCard, write_weights: Callable[[Path], object]) -> Model:
        """Save the model with its curves, and clear the checkpoints away.

        Args:
            write_weights: Fills the folder that it is given; see `export_network`.
        """
        state = self.processes
        if state.is_main_process:
            with save_model(self.out, card, overwrite=self.overwrite) as draft:
                write_weights(draft)
                for curves in self.folder.glob("*-curves.png"):
                    shutil.copy(curves, draft)
            shutil.rmtree(self.folder, ignore_errors=True)
        state.wait_for_everyone()
        return open_model(self.out)


def _plot_curves(history: Sequence[Epoch], path: Path) -> None:
    figure = Figure((6.4, 2.4), dpi=80)
    figure.subplots_adjust(0.1, 0.2, 0.98, 0.88, wspace=0.3)
    titles, epochs = ("Training loss", "Validation score"), range(1, len(history) + 1)
    for index, values in enumerate(zip(*history, strict=True)):
        axes = figure.add_subplot(1, 2, index + 1, title=titles[index], xlabel="Epoch")
        axes.plot(epochs, values, marker=".")
    figure.savefig(path)
