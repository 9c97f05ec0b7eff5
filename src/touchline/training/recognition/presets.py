"""The paper's networks and their narrow versions, with how long and how fast each learns."""

from dataclasses import replace
from typing import Any, NamedTuple

from touchline.events.recognition.clips import ClipSettings, Method
from touchline.training.loop import Schedule

NARROW = "-narrow"

_NETWORKS: dict[str, dict[str, Any]] = {
    "sf-32": {"architecture": "slowfast", "frames": 32},
    "sf-64": {"architecture": "slowfast", "frames": 64},
    "nl-32": {"architecture": "nonlocal", "frames": 32},
    "nl-64": {"architecture": "nonlocal", "frames": 64},
    "mrts": {"architecture": "slowfast", "frames": 32, "masks": True},
}
_NARROW: dict[str, Any] = {"width": 8, "blocks": (1, 1, 1, 1), "stem": 3, "side": 64}
# The paper gives no schedule. The first is usual for fine-tuning such a network with AdamW.
_FINE_TUNING = Schedule(epochs=10, batch_size=8, learning_rate=1e-4, weight_decay=0.05)
_FROM_NOTHING = Schedule(epochs=15, batch_size=8, learning_rate=1e-2, weight_decay=0.05)
NEW_LAYERS_RATE = 1e-3  # at the least, for layers on top of frozen ones

PRESETS = {
    name + suffix: ClipSettings(name=name + suffix, **network, **changes)
    for suffix, changes in (("", {}), (NARROW, _NARROW))
    for name, network in _NETWORKS.items()
}


class Stage(NamedTuple):
    """One run of the training loop. `frozen` leaves only the layers for replays to learn."""

    name: str
    frozen: bool
    schedule: Schedule


def is_narrow(settings: ClipSettings) -> bool:
    return settings.name.endswith(NARROW)


def stages(settings: ClipSettings, epochs: int | None, batch_size: int | None) -> list[Stage]:
    whole = _FROM_NOTHING if is_narrow(settings) else _FINE_TUNING
    whole = replace(whole, epochs=epochs or whole.epochs, batch_size=batch_size or whole.batch_size)
    new_layers = replace(whole, learning_rate=max(whole.learning_rate, NEW_LAYERS_RATE))
    by_method: dict[Method | None, list[Stage]] = {
        "fc-only": [Stage("regression", True, new_layers)],
        "mt-hl-branch": [Stage("branch", True, new_layers), Stage("network", False, whole)],
    }
    return by_method.get(settings.method, [Stage("network", False, whole)])
