"""What `train events` was asked for, as every preset's trainer is given it."""

from dataclasses import dataclass
from pathlib import Path

CLIP_PRESETS = [
    name + size for size in ("", "-narrow") for name in ("sf-32", "sf-64", "nl-32", "nl-64", "mrts")
]
# Each preset's trainer, which takes the `EventData` and a `Request`. It is imported when it runs.
PRESETS = {
    "light": "touchline.jobs.events.train_light:train_light",
    **dict.fromkeys(CLIP_PRESETS, "touchline.jobs.events.train_recognition:train_recognition"),
}


@dataclass(frozen=True)
class Request:
    """The options besides the data.

    Attributes:
        weights: A checkpoint to start from.
        objects: Whether the model may use players, ball and goals.
        detector: The model that finds them, by name or folder.
        ray: Where to spread the reading of videos; see `system.each`.
    """

    out: Path
    preset: str
    weights: Path | None = None
    epochs: int | None = None
    seed: int = 0
    device: str = "auto"
    overwrite: bool = False
    workers: int | None = None
    objects: bool = True
    detector: str | Path = "objects"
    ray: str | None = None
    batch_size: int | None = None
