"""Views of an incident, each tied to the incident's clock."""

from dataclasses import dataclass
from pathlib import Path

from touchline.domain.span import Span


@dataclass(frozen=True)
class View:
    """One camera's, or one replay's, sight of an incident. Times are seconds into `source`.

    Attributes:
        source: A video or a still.
        contact: When the contact shows.
        speed: Seconds of play per second of video: 0.25 is four times slow motion.
        span: The stretch that shows the incident without a cut; None where it is not known.
        replay: Whether this is a replay, not the live picture.
        confirmed: Whether a person or a data set gave the contact. If not, it is a proposal.
    """

    source: Path
    contact: float
    speed: float = 1.0
    span: Span | None = None
    replay: bool = False
    confirmed: bool = False

    def time_at(self, after_contact: float) -> float:
        """The time in `source` that shows the play this many seconds after the contact."""
        return self.contact + after_contact / self.speed
