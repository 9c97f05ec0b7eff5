"""Everything that can be chosen about a foul model, and the presets."""

from dataclasses import dataclass, field
from pathlib import Path

from touchline.fouls.settings import ACTION, OFFENCE, SANCTION
from touchline.training.loop import Schedule

FINE_TUNING = Schedule(epochs=10, batch_size=8, learning_rate=3e-5, weight_decay=0.05)


@dataclass(frozen=True)
class Shape:
    """The network after the encoder.

    Attributes:
        over_time: `mean`, `max`, or `change`: both, and how the features change at the contact.
        pooling: Over views: `mean`, `max` or `attention`.
        projection: The width of a layer that each view passes before pooling; 0 for none.
        hidden: The width of each head's first layer.
        dropout: The share of the features that training hides.
    """

    over_time: str = "change"
    pooling: str = "attention"
    projection: int = 192
    hidden: int = 128
    dropout: float = 0.3
    replay_embedding: bool = True


@dataclass(frozen=True)
class Recipe:
    """The defaults are the `default` preset.

    Attributes:
        frames: None takes the encoder's own number, as `size` does its own size.
        tasks: The weight of each task's loss.
        soft_targets: Learn from borderline and "Between" labels, which the paper drops.
        balance: Count every class as equally common, in training and in calibration.
        copies: How many versions of each view are encoded: as it is, mirrored, then augmented.
            In fine-tuning, above 1 means a new augmentation each time.
        only_told_apart: Offer only the types of foul that it tells apart on unseen groups.
    """

    encoder: str = "dinov2-ball"
    weights: Path | None = None
    balls: Path | None = None
    frames: int | None = None
    seconds: float = 1.0
    size: tuple[int, int] | None = None
    follow: bool = False
    shape: Shape = field(default_factory=Shape)
    tasks: dict[str, float] = field(default_factory=lambda: {ACTION: 1, SANCTION: 1, OFFENCE: 0.5})
    soft_targets: bool = True
    balance: bool = True
    copies: int = 1
    fine_tune: bool = False
    only_told_apart: bool = False
    schedule: Schedule = field(default_factory=lambda: Schedule(15, 64, 1e-3, weight_decay=0.1))


PRESETS = {
    "default": Recipe(),
    "paper": Recipe(
        encoder="mvit",
        frames=16,
        size=(398, 224),
        shape=Shape("max", "max", projection=0, hidden=400, dropout=0.0, replay_embedding=False),
        tasks={ACTION: 1, SANCTION: 1},
        soft_targets=False,
        balance=False,
        fine_tune=True,
        schedule=Schedule(10, 8, 1e-4, weight_decay=0.0, decay="exponential"),
    ),
    "stills": Recipe(
        seconds=0.32,
        shape=Shape("mean", "mean", projection=0, hidden=32, dropout=0.4, replay_embedding=False),
        tasks={OFFENCE: 1, ACTION: 1},
        copies=6,
        only_told_apart=True,
        schedule=Schedule(20, 64, 3e-4, weight_decay=0.1),
    ),
}
