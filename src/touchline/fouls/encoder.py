"""Turns a view's pictures into features. Training and judging both go through here."""

from pathlib import Path

import numpy as np

from touchline.fouls.settings import EncoderSettings
from touchline.models import Network
from touchline.models.hub import ready_network


class Encoder:
    def __init__(self, graph: Path, settings: EncoderSettings, frames: int, threads: int = 0):
        self._network = Network(ready_network(graph, settings.source), threads)
        self._frames = None if settings.per_frame else frames

    def __call__(self, pictures: np.ndarray) -> np.ndarray:
        """(frames, height, width, 3) bytes become (steps, width) features.

        There is one step for each frame, or one for the clip. A still is a clip that stands still.
        """
        if self._frames and len(pictures) == 1:
            pictures = np.repeat(pictures, self._frames, 0)
        return self._network(pictures)[0]


def stack_views(features: list[np.ndarray]) -> np.ndarray:
    """(views, steps, width). A still's one step is repeated to the videos' number."""
    shape = max(view.shape for view in features)
    return np.stack([np.broadcast_to(view, shape) for view in features])
