"""Tells a main camera's wide view from every other."""

from collections.abc import Sequence

import numpy as np

from touchline.media import resize
from touchline.models import Model, Network, open_model
from touchline.models.probabilities import sigmoid

FRAMING_SIZE = (128, 72)
FRAMING_FILE = "framing.onnx"


class FramingModel:
    def __init__(self, model: Model | None = None) -> None:
        model = model or open_model("shots")
        self._network = Network(model.file(FRAMING_FILE), threads=1, small=True)

    def wide_probability(self, pictures: Sequence[np.ndarray]) -> np.ndarray:
        """For RGB pictures of any size, the probability that each is a wide view."""
        if not len(pictures):
            return np.zeros(0, np.float32)
        (logits,) = self._network(np.stack([resize(pixels, FRAMING_SIZE) for pixels in pictures]))
        return sigmoid(logits)
