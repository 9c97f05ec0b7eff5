"""The match clock, from the kick-offs that a person has marked."""

import math
from dataclasses import dataclass, field, replace
from itertools import pairwise

from touchline.domain.errors import TouchlineError
from touchline.domain.span import clock

HALVES = (1, 2, 3, 4)  # the last two are extra time, and a third as long
LONGEST_HALF_MINUTES = 90


@dataclass(frozen=True)
class Period:
    """A half, in seconds: its kick-off in the recording, the clock's reading then, its length."""

    kickoff: float
    before: int
    length: int


@dataclass(frozen=True)
class MatchClock:
    """`kickoffs` are by half, in seconds of the recording: negative if the camera started late."""

    kickoffs: dict[int, float] = field(default_factory=dict)
    half_minutes: int = 45

    @property
    def periods(self) -> list[Period]:
        """The marked halves, in order."""
        lengths = [60 * self.half_minutes] * 2 + [60 * round(self.half_minutes / 3)] * 2
        marked = sorted(self.kickoffs.items())
        return [Period(time, sum(lengths[: half - 1]), lengths[half - 1]) for half, time in marked]

    def reading(self, time: float) -> str | None:
        """`47:10`, or `45:00 +1:12` in added time. None before the first marked kick-off."""
        if not (begun := [period for period in self.periods if period.kickoff <= time]):
            return None
        played, length = int(time - begun[-1].kickoff), begun[-1].length
        minute, second = divmod(begun[-1].before + min(played, length), 60)
        return f"{minute}:{second:02}" + (f" +{clock(played - length)}" if played > length else "")

    def with_kickoff(self, half: int, time: float | None, duration: float) -> "MatchClock":
        if half not in HALVES:
            raise TouchlineError(f"there is no half {half}; they are 1 and 2, then 3 and 4")
        kickoffs = {other: start for other, start in self.kickoffs.items() if other != half}
        if time is not None:
            if not -math.inf < time < duration:
                raise TouchlineError(
                    f"a kick-off lies before the recording's end, not at {time:g} s"
                )
            kickoffs = dict(sorted({**kickoffs, half: time}.items()))
        for first, second in pairwise(kickoffs):
            if kickoffs[first] >= kickoffs[second]:
                raise TouchlineError(f"half {second} must kick off after half {first}")
        return replace(self, kickoffs=kickoffs)

    def with_half_minutes(self, minutes: int) -> "MatchClock":
        if not 1 <= minutes <= LONGEST_HALF_MINUTES:
            raise TouchlineError(f"a half lasts 1 to {LONGEST_HALF_MINUTES} minutes, not {minutes}")
        return replace(self, half_minutes=minutes)
