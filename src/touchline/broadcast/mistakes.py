"""Spoils a true list of shots as a detector would, to train on and to measure the loss."""

from dataclasses import dataclass

import numpy as np

from touchline.broadcast.timeline import CUT, DISSOLVE, LOGO, UNKNOWN, Edit


@dataclass(frozen=True)
class Mistakes:
    """Each is the share of cases that goes wrong.

    Attributes:
        false_logos: Of dissolves.
        split_logos: Logos that are found as two boundaries, as they come and go.
        jitter: Not a share: the deviation of each boundary, in seconds.
    """

    missed_cuts: float = 0.0
    false_cuts: float = 0.0
    wrong_views: float = 0.0
    missed_logos: float = 0.0
    false_logos: float = 0.0
    split_logos: float = 0.0
    dissolves_as_cuts: float = 0.0
    cuts_as_dissolves: float = 0.0
    jitter: float = 0.0

    def spoil(self, edit: Edit, random: np.random.Generator) -> Edit:
        for step in (self._split_logos, self._confuse_changes, self._miss_cuts, self._add_cuts):
            edit = step(edit, random)
        views = np.where(random.random(len(edit.views)) < self.wrong_views, -1, 1) * edit.views
        bounds = edit.bounds.copy()
        moved = bounds[1:-1] + random.normal(0, self.jitter, len(edit.changes))
        bounds[1:-1] = np.sort(moved).clip(bounds[0], bounds[-1])
        return Edit(bounds, views, edit.changes)

    def _split_logos(self, edit: Edit, random: np.random.Generator) -> Edit:
        logos = np.flatnonzero(edit.changes == LOGO)
        shots = logos[random.random(len(logos)) < self.split_logos]
        times = edit.bounds[shots + 1] - random.uniform(0.3, 1, len(shots))
        return _split(edit, shots, times.clip(edit.bounds[shots]), int(random.integers(3)))

    def _confuse_changes(self, edit: Edit, random: np.random.Generator) -> Edit:
        true, chance = edit.changes, random.random(len(edit.changes))
        changes = true.copy()
        missed = (true == LOGO) & (chance < self.missed_logos)
        changes[missed] = np.where(random.random(missed.sum()) < random.random(), CUT, DISSOLVE)
        changes[(true == DISSOLVE) & (chance < self.dissolves_as_cuts)] = CUT
        changes[(true == DISSOLVE) & (chance >= 1 - self.false_logos)] = LOGO
        changes[(true == CUT) & (chance < self.cuts_as_dissolves)] = DISSOLVE
        return Edit(edit.bounds, edit.views, changes)

    def _miss_cuts(self, edit: Edit, random: np.random.Generator) -> Edit:
        """Shots that run together get the view that most of their time has."""
        kept = (random.random(len(edit.changes)) >= self.missed_cuts) | (edit.changes == LOGO)
        firsts = np.flatnonzero([True, *kept])
        views = np.sign(np.add.reduceat(edit.views * np.diff(edit.bounds), firsts)).astype(int)
        return Edit(edit.bounds[[*firsts, -1]], views, edit.changes[kept])

    def _add_cuts(self, edit: Edit, random: np.random.Generator) -> Edit:
        count = random.binomial(len(edit.views), self.false_cuts)
        shots = np.unique(random.integers(len(edit.views), size=count))
        shots = shots[edit.views[shots] != UNKNOWN]
        times = random.uniform(edit.bounds[shots], edit.bounds[shots + 1])
        return _split(edit, shots, times, CUT)


def _split(edit: Edit, shots: np.ndarray, times: np.ndarray, change: int) -> Edit:
    return Edit(
        np.insert(edit.bounds, shots + 1, times),
        np.insert(edit.views, shots, edit.views[shots]),
        np.insert(edit.changes, shots, change),
    )


CONDITIONS = {
    "none": Mistakes(),
    "few": Mistakes(0.03, 0.03, 0.03, 0.05, 0.01, 0.03, 0.1, 0.01, 0.1),
    "many": Mistakes(0.1, 0.1, 0.1, 0.2, 0.03, 0.1, 0.3, 0.03, 0.2),
    "no-logos": Mistakes(missed_logos=1),
    "many-no-logos": Mistakes(0.1, 0.1, 0.1, 1, 0, 0.1, 0.3, 0.03, 0.2),
}
