"""DINOv2 that also describes what is at and around the ball.

Whether a tackle is fair depends on whose foot is at the ball, which a whole picture's features
barely hold. A linear probe on the patches finds the ball, and the patches are pooled around it.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import TensorDataset

from touchline.domain.errors import DataError
from touchline.domain.incident import Incident
from touchline.domain.size import Size
from touchline.formats.tackles import read_balls
from touchline.fouls.sampling import fit_picture, inner_size
from touchline.media import read_image
from touchline.models import open_model
from touchline.training.fouls.encoders import DINOV2, HubModel
from touchline.training.fouls.recipe import Recipe
from touchline.training.loop import Schedule, fit
from touchline.training.run import Run
from touchline.training.weights import load_weights, write_tensors

BALL_ENCODER = "dinov2-ball"
FINDER_FILE = "ball.safetensors"
SIZE = (322, 182)
# The last two layers add nothing to these, so they are not run.
LAYERS = (8, 10)
# Standard deviations of the neighbourhoods that are pooled, as shares of the picture's height.
REACHES = (0.14, 0.28)
FINDER_SCHEDULE = Schedule(epochs=10, batch_size=8, learning_rate=5e-3, weight_decay=0.0)
FINDER_PENALTY = 1.0


class BallEncoder(HubModel):
    def __init__(self, size: Size | None, frames: int | None, weights: Path | None) -> None:
        super().__init__(DINOV2, size or SIZE, frames, weights)
        del self.network.encoder.layer[LAYERS[-1] :]
        self.finder = nn.Linear(self.network.config.hidden_size, 1, bias=False)
        columns, rows = (side // self.network.config.patch_size for side in self.size)
        self.grid = (rows, columns)
        self.across = nn.Buffer(torch.stack([_blur(columns, share * rows) for share in REACHES]))
        self.down = nn.Buffer(torch.stack([_blur(rows, share * rows) for share in REACHES]))

    def tokens(self, pictures: Tensor) -> list[Tensor]:
        tokens, kept = self.network.embeddings(pictures), []
        for number, layer in enumerate(self.network.encoder.layer, 1):
            tokens = layer(tokens)
            if number in LAYERS:
                kept.append(self.network.layernorm(tokens))
        return kept

    def encode(self, clips: Tensor) -> Tensor:
        layers = self.tokens(clips.flatten(0, 1))
        # Not a matrix product, so that quantising leaves the probe exact.
        ball = (layers[-1][:, 1:] * self.finder.weight[0]).sum(-1).softmax(-1)[:, None]
        around = (self.down.mT @ ball.unflatten(-1, self.grid) @ self.across).flatten(2)
        attention = torch.cat([ball, around, torch.full_like(ball, 1 / ball.shape[-1])], 1)
        parts = [part for t in layers for part in (t[:, :1], attention @ t[:, 1:])]
        return torch.cat(parts, 1).flatten(1).unflatten(0, clips.shape[:2])

    def save_finder(self, folder: Path) -> None:
        write_tensors(self.finder.state_dict(), folder / FINDER_FILE)


def _blur(count: int, sigma: float) -> Tensor:
    places = torch.arange(float(count))
    return (-0.5 * ((places[:, None] - places) / sigma) ** 2).softmax(1)


def ball_encoder(recipe: Recipe, incidents: Sequence[Incident], run: Run) -> BallEncoder:
    """With a probe that learns from `recipe.balls`, or else with the bundled model's."""
    encoder = BallEncoder(recipe.size, recipe.frames, recipe.weights).eval()
    if recipe.balls is None:
        load_weights(encoder.finder, open_model("fouls").file(FINDER_FILE), "the ball's probe")
        return encoder
    balls = read_balls(recipe.balls)
    marked = [(one.views[0].source, balls[one.id]) for one in incidents if one.id in balls]
    if not marked:
        raise DataError(f"{recipe.balls}: names none of the training stills")
    patches, targets = zip(*(_example(encoder, *pair) for pair in marked), strict=True)
    nn.init.zeros_(encoder.finder.weight)
    fit(
        encoder.finder,
        TensorDataset(torch.stack(patches), torch.stack(targets)),
        _finder_loss,
        None,
        FINDER_SCHEDULE,
        run,
        stage="ball",
    )
    return encoder


def _finder_loss(finder: nn.Module, batch: list[Tensor]) -> Tensor:
    patches, targets = batch
    size = next(finder.parameters()).square().sum()
    return nn.functional.cross_entropy(finder(patches)[..., 0], targets) + FINDER_PENALTY * size


@torch.no_grad()
def _example(encoder: BallEncoder, still: Path, ball: tuple[float, float]) -> tuple[Tensor, Tensor]:
    """The still's patches, and how near each is to the ball."""
    pixels = read_image(still)
    fitted = torch.from_numpy(fit_picture(pixels, encoder.size)).permute(2, 0, 1)
    patches = encoder.tokens(((fitted - encoder.mean) / encoder.std)[None])[-1][0, 1:]
    filled = np.divide(inner_size(pixels.shape[1], pixels.shape[0], encoder.size), encoder.size)
    x, y = 0.5 + (np.array(ball) - 0.5) * filled
    rows, columns = encoder.grid
    centres = torch.cartesian_prod(torch.arange(rows), torch.arange(columns)) + 0.5
    distances = (centres - torch.tensor([y * rows, x * columns]).float()).square().sum(1)
    return patches, (-distances / (2 * 0.5**2)).softmax(0)
