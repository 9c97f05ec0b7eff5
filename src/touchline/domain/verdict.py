"""What a model makes of an incident. It is a proposal, never a person's decision."""

from dataclasses import dataclass, field
from typing import Any

from touchline.domain.foul import Action, FoulProperties, Offence, Sanction
from touchline.domain.view import View

NOT_LEARNT = "this model has not learnt it"

# The shares of no card, yellow and red for each type in MVFoul: Table 3 of Held et al., 2023.
USUAL_CARDS = {
    Action.STANDING_TACKLING: (0.79, 0.18, 0.02),
    Action.TACKLING: (0.37, 0.58, 0.04),
    Action.HIGH_LEG: (0.31, 0.63, 0.06),
    Action.HOLDING: (0.60, 0.40, 0.00),
    Action.PUSHING: (0.99, 0.01, 0.00),
    Action.ELBOWING: (0.43, 0.53, 0.03),
    Action.CHALLENGE: (0.94, 0.05, 0.01),
    Action.DIVE: (0.00, 1.00, 0.00),
}


@dataclass(frozen=True)
class WeighedView:
    """A view and its share in a verdict. `unused` says why a view has no share."""

    view: View
    weight: float
    unused: str | None = None

    def as_json(self) -> dict[str, Any]:
        view = self.view
        return {
            "source": str(view.source),
            "contact": view.contact,
            "speed": view.speed,
            "replay": view.replay,
            "confirmed": view.confirmed,
            "weight": self.weight,
            "unused": self.unused,
        }


@dataclass(frozen=True)
class Verdict:
    """Probabilities, most likely first. None is what the model has not learnt or cannot tell.

    Attributes:
        offence: The probability that there was an offence.
        properties: For each further property that the model has learnt, its values' probabilities.
        reasons: Why each of `offence`, `action` and `sanction` is None, for those that are.
        notes: The model's limits, as sentences.
    """

    model: str
    views: tuple[WeighedView, ...]
    offence: float | None = None
    action: dict[Action, float] | None = None
    sanction: dict[Sanction, float] | None = None
    properties: dict[str, dict[str, float]] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def unclear(self) -> bool:
        return self.offence is None and self.action is None and self.sanction is None

    @property
    def likeliest(self) -> FoulProperties:
        """The top classes as properties, from which the Laws give a ruling."""
        action = next(iter(self.action or ()), None)
        if self.sanction:
            return FoulProperties.from_classes(action, next(iter(self.sanction)))
        if self.offence is None:
            return FoulProperties(action=action)
        return FoulProperties(Offence.OFFENCE if self.offence > 0.5 else Offence.NO_OFFENCE, action)

    def as_json(self) -> dict[str, Any]:
        return {
            "offence": self.offence,
            "action": self.action,
            "sanction": self.sanction,
            "views": [view.as_json() for view in self.views],
            "properties": self.properties,
            "unclear": self.unclear,
            "reasons": self.reasons,
            "notes": list(self.notes),
            "model": self.model,
        }
