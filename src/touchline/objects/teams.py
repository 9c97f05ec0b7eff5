"""Splits players into two teams by their kits, and settles who is a goalkeeper or a referee."""

import numpy as np

from touchline.domain.boxes import NONE, Boxes, Role
from touchline.objects.detector import SURE
from touchline.objects.kits import shirt_rgb
from touchline.objects.tracks import rows_by

SAME_KIT = 13.0  # kits that differ by less are one team's
STRAY = 30.0  # one that differs by more has no more pull on a team's colour
MOST_CLUSTERED = 200


def with_teams(players: Boxes, kits: np.ndarray) -> tuple[Boxes, np.ndarray]:
    """The players with one team and role for each track, and the teams' shirts as RGB bytes.

    Team 0 has the lighter shirts. Referees have no team. A box without a track stands alone.
    """
    if not len(players):
        return players, np.zeros((0, 3), np.uint8)
    alone = -1 - np.arange(len(players))
    _, person = np.unique(
        np.where(players.track == NONE, alone, players.track), return_inverse=True
    )
    worn = np.array([np.median(kits[rows].astype(float), 0) for rows in rows_by(person)])
    votes = np.stack([np.bincount(person, players.role == role) for role in Role], 1)
    votes /= np.bincount(person)[:, None]
    evidence = np.sqrt(np.bincount(person, np.where(players.score >= SURE, players.score, 1e-4)))
    teams = _team_kits(worn, evidence * (1 - 0.8 * votes[:, 1:].sum(1)))

    distances = np.linalg.norm(worn[:, None] - teams, axis=2)
    apart = max(np.linalg.norm(teams[0] - teams[-1]), STRAY)
    role = _roles(votes, distances.min(1) / apart)
    team = np.where(role > Role.OUTFIELD, NONE, distances.argmin(1))
    players = players.having(role=role[person], team=team[person])
    keepers = role == Role.GOALKEEPER
    if len(teams) == 2:
        lean = np.bincount(person, _defending_lean(players))
        team = np.where(keepers & (lean != 0), lean > 0, team)
    return players.having(team=team[person]), shirt_rgb(teams)


def _team_kits(worn: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The one or two kits that most people are near to, lighter shirt first.

    Every pair of people is tried as the two centres. Unlike k-means, this cannot give a
    brightly dressed referee a team of their own.
    """
    chosen = np.argsort(-weights, kind="stable")[:MOST_CLUSTERED]
    worn, weights = worn[chosen], weights[chosen]
    misfit = np.minimum(np.linalg.norm(worn[:, None] - worn, axis=2), STRAY)
    totals = np.array([np.minimum(row, misfit) @ weights for row in misfit])
    centres = misfit[list(np.unravel_index(totals.argmin(), totals.shape))]
    members = (centres == centres.min(0)) & (centres < STRAY)
    kits = np.array([np.average(worn, 0, weights * each) for each in members])
    if np.linalg.norm(kits[0] - kits[1]) < SAME_KIT:
        return kits.mean(0, keepdims=True)
    return kits[np.argsort(-kits[:, 0])]


def _roles(votes: np.ndarray, oddness: np.ndarray) -> np.ndarray:
    """The detector's votes, weighed with how far a kit is from both teams', in team distances.

    The detector has seen few kits, so it alone would make referees of a team in black.
    """
    other = votes[:, 1:].sum(1)
    special = (other > 0.05) & (0.45 * other + oddness > 0.62)
    role = np.where(special, 1 + votes[:, 1:].argmax(1), Role.OUTFIELD)
    return np.where(votes.any(1), role, NONE)


def _defending_lean(players: Boxes) -> np.ndarray:
    """For a goalkeeper's box: 1 if team 1 stands nearer to that end, -1 if team 0 does; else 0.

    Defenders keep goal-side of attackers, and offside leaves the last of them the deepest.
    """
    lean, across = np.zeros(len(players)), players.centres[:, 0]
    for row in np.flatnonzero(players.role == Role.GOALKEEPER):
        frame = slice(*np.searchsorted(players.frame, players.frame[row] + np.int32([0, 1])))
        sure = players.score[frame] >= SURE
        sides = [across[frame][sure & (players.team[frame] == team)] for team in (0, 1)]
        if count := min(3, *map(len, sides)):
            towards = np.sign(across[row] - np.concatenate(sides).mean())
            first, second = (np.sort(side * towards)[-count:].mean() for side in sides)
            lean[row] = np.sign(second - first)
    return lean
