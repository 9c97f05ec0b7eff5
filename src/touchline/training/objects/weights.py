"""A detector's weights: kept for running or training it further, or taken from elsewhere."""

import logging
from pathlib import Path

from torch import nn

from touchline.domain.errors import ModelError
from touchline.models import open_model
from touchline.objects.detector import TASK
from touchline.training.weights import WEIGHTS_FILE, read_tensors, write_tensors

log = logging.getLogger(__name__)

BACKBONE = "backbone.body."


def save_weights(network: nn.Module, folder: Path) -> None:
    """Filters, which are nearly all of the size, are kept in half precision."""
    tensors = {
        name: tensor.half() if tensor.ndim > 1 else tensor
        for name, tensor in network.state_dict().items()
    }
    write_tensors(tensors, folder / WEIGHTS_FILE)


def load_weights(network: nn.Module, source: str) -> None:
    """Take what fits from a model, a torchvision detector's file, or a backbone's.

    Layers for another number of classes keep their fresh values.
    """
    is_file = Path(source).is_file()
    stored = read_tensors(Path(source) if is_file else open_model(source, TASK).file(WEIGHTS_FILE))
    own = network.state_dict()
    named = {BACKBONE + n if BACKBONE + n in own else n: tensor for n, tensor in stored.items()}
    fitting = {n: tensor for n, tensor in named.items() if tensor.shape == own.get(n, tensor).shape}
    fresh = set(network.load_state_dict(fitting, strict=False).missing_keys)
    weights = {name for name, _ in network.named_parameters()}
    needed = {name for name in weights if name.startswith(BACKBONE)} or weights
    if lacking := needed & fresh:
        raise ModelError(f"{source}: made for another design or backbone; it lacks {min(lacking)}")
    if fresh:
        log.info("%s: took %d of %d tensors", source, len(weights - fresh), len(weights))
