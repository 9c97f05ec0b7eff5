"""A labelled edit as arrays, which can be cut and joined into recordings as people make them."""

from dataclasses import dataclass, replace

import numpy as np

from touchline.broadcast.links import lag_bins
from touchline.broadcast.timeline import CLOSE, CUT, DISSOLVE, LOGO, UNKNOWN, WIDE, Edit
from touchline.domain.event import Event
from touchline.domain.labels import SOCCERNET_NAMES
from touchline.formats.soccernet import Half, LabelledShot

IGNORED = -100  # torch's mark for a missing target
LABELS = list(SOCCERNET_NAMES)
CAMERAS = (
    "main camera center",
    "close-up player",
    "close-up side",
    "public",
    "close-up corner",
    "",
)
FACTS = ("replay", "camera", "linked", "lag", "live")


@dataclass(frozen=True)
class LabelledEdit:
    """An edit, and what happens in it.

    Attributes:
        facts: The `FACTS` of each shot, as indices: whether it is a replay, its camera, the label
            of the event that it shows again, the bin of time since that, and whether it is live.
        times: Of the events, in order.
        labels: Their indices in `LABELS`.
    """

    edit: Edit
    facts: np.ndarray
    times: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, half: Half) -> "LabelledEdit":
        edit, facts = Edit.of(half.shots), np.array([_facts(shot) for shot in half.shots])
        for replay in half.replays:
            if replay.live_time is not None:
                first, last = np.searchsorted(edit.bounds, [replay.start, replay.end])
                facts[first:last, 3] = lag_bins(np.array(replay.start - replay.live_time))
        if not half.every_shot_labelled:
            live = np.array([shot.live for shot in half.shots])
            edit.views[live], facts[live, 1] = UNKNOWN, IGNORED
        times = np.array([event.time for event in half.events])
        labels = np.array([LABELS.index(event.label) for event in half.events], int)
        return cls(edit, facts, times, labels).excerpt(0, np.inf)

    @classmethod
    def interval(cls, seconds: float, random: np.random.Generator) -> "LabelledEdit":
        """Made-up editing in which nothing happens: adverts, a studio, views of the ground."""
        pace = np.exp(random.uniform(np.log(1.5), np.log(12), 40)).repeat(random.integers(10, 40))
        bounds = np.append(0, (pace * np.exp(random.normal(0, 0.7, len(pace)))).cumsum())
        views = np.where(random.random(len(pace)) < 0.4 * random.random() ** 2, WIDE, CLOSE)
        changes = random.choice([CUT, DISSOLVE, LOGO], len(pace) - 1, p=random.dirichlet([8, 2, 1]))
        facts = np.tile([0, IGNORED, IGNORED, IGNORED, 1], (len(pace), 1))
        whole = cls(Edit(bounds, views, changes), facts, np.empty(0), np.empty(0, int))
        return whole.excerpt(0, seconds)

    @property
    def start(self) -> float:
        return float(self.edit.bounds[0])

    @property
    def end(self) -> float:
        return float(self.edit.bounds[-1])

    def events(self) -> list[Event]:
        pairs = zip(self.times.tolist(), self.labels, strict=True)
        return [Event(time, time, LABELS[label], time) for time, label in pairs]

    def excerpt(self, start: float, end: float) -> "LabelledEdit":
        """What a recording of only this stretch would hold, on the same clock."""
        first, last = self.edit.shot_at(np.array([start, end]))
        shots = slice(first, last + 1)
        bounds = self.edit.bounds[first : last + 2].clip(start, end)
        edit = Edit(bounds, self.edit.views[shots], self.edit.changes[first:last])
        kept = edit.covers(self.times)
        return LabelledEdit(edit, self.facts[shots], self.times[kept], self.labels[kept])

    def then(self, other: "LabelledEdit") -> "LabelledEdit":
        """This, a cut, and `other`, on this one's clock."""
        shift = self.end - other.start
        return LabelledEdit(
            Edit(
                np.append(self.edit.bounds, other.edit.bounds[1:] + shift),
                np.append(self.edit.views, other.edit.views),
                np.concatenate([self.edit.changes, [CUT], other.edit.changes]),
            ),
            np.concatenate([self.facts, other.facts]),
            np.append(self.times, other.times + shift),
            np.append(self.labels, other.labels),
        )

    def stretched(self, factors: np.ndarray) -> "LabelledEdit":
        """With each shot's length multiplied by its factor, and starting at 0."""
        bounds = np.append(0, (np.diff(self.edit.bounds) * factors).cumsum())
        times = np.interp(self.times, self.edit.bounds, bounds)
        return replace(self, edit=replace(self.edit, bounds=bounds), times=times)


def _facts(shot: LabelledShot) -> list[int]:
    camera = next(index for index, name in enumerate(CAMERAS) if shot.camera.startswith(name))
    linked = LABELS.index(shot.link.label) if shot.link else IGNORED
    return [shot.replay, camera, linked, IGNORED, shot.live]
