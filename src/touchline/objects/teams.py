"""Splits players into two teams by their kits, and settles who is a goalkeeper or a referee."""

import numpy as np

from touchline.domain.boxes import NONE, Boxes, Role
from touchline.objects.detector import SURE
from touchline.objects.kits import shirt_rgb
from touchline.objects.tracks import rows_by

SAME_KIT = 13.0  # kits that differ by less are one team's
STRAY = 30.0  # one that differs by more has no more pull on a team's colour
LEAST_SPREAD = 6.0
ODD = 3.7  # in single frames, 99% of outfield players are under 2.8, and most others over 3.5
MOST_CLUSTERED = 200


def with_teams(players: Boxes, kits: np.ndarray) -> tuple[Boxes, np.ndarray]:
    """The players with one team and role for each track, and the teams' shirts as RGB bytes.

    Team 0 has the lighter shirts. Referees have no team. A box without a track stands alone.
    """
    if not len(players):
        return players, np.zeros((0, 3), np.uint8)
    owner = np.where(players.track == NONE, -1 - np.arange(len(players)), players.track)
    _, person, seen = np.unique(owner, return_inverse=True, return_counts=True)
    worn = np.array([np.median(kits[rows].astype(float), 0) for rows in rows_by(person)])
    votes = np.stack([np.bincount(person, players.role == role) / seen for role in Role], 1)
    evidence = np.sqrt(np.bincount(person, np.where(players.score >= SURE, players.score, 1e-4)))
    teams = _team_kits(worn, evidence * (1 - 0.8 * votes[:, 1:].sum(1)))

    outermost = np.bincount(person, _is_outermost(players)) / seen
    role = _roles(votes, _oddness(worn, teams, evidence), outermost)
    nearest = np.linalg.norm(worn[:, None] - teams, axis=2).argmin(1)
    team = np.where(role == Role.OUTFIELD, nearest, NONE)
    players = players.having(role=role[person], team=team[person])
    lean = np.bincount(person, _defending_lean(players))
    team = np.where(lean != 0, lean > 0, team)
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


def _oddness(worn: np.ndarray, teams: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """How far each kit is from the teams', where 1 is usual.

    Two opponents in one box show a blend of both kits, so a blend is not odd.
    """
    blends = np.linspace(teams[0], teams[-1], 7)
    distances = np.linalg.norm(worn[:, None] - blends, axis=2).min(1)
    usual = np.quantile(distances, 0.5, weights=weights, method="inverted_cdf")
    return distances / max(usual, LEAST_SPREAD)


def _is_outermost(players: Boxes) -> np.ndarray:
    outermost, across = np.zeros(len(players), bool), players.centres[:, 0]
    sure = np.flatnonzero(players.score >= SURE)
    for rows in (sure[each] for each in rows_by(players.frame[sure])):
        outermost[rows[[across[rows].argmin(), across[rows].argmax()]]] = True
    return outermost


def _roles(votes: np.ndarray, oddness: np.ndarray, outermost: np.ndarray) -> np.ndarray:
    """The detector has seen few kits, so its votes are weighed with a person's kit and place."""
    _, keeper, referee = votes.T
    special = oddness + 1.5 * (keeper + referee) > ODD
    role = np.where(keeper + 0.5 * outermost > referee + 0.25, Role.GOALKEEPER, Role.REFEREE)
    return np.where(special, role, Role.OUTFIELD)


def _defending_lean(players: Boxes) -> np.ndarray:
    """For a goalkeeper's box: 1 if team 1 stands nearer to that end, -1 if team 0 does; else 0.

    Defenders keep goal-side of attackers, and offside leaves the last of them the deepest.
    """
    lean, across = np.zeros(len(players)), players.centres[:, 0]
    for row in np.flatnonzero(players.role == Role.GOALKEEPER):
        others = players.in_frames(players.frame[row], players.frame[row] + 1)
        sure = others.score >= SURE
        sides = [others.centres[sure & (others.team == team), 0] for team in (0, 1)]
        if count := min(3, *map(len, sides)):
            towards = np.sign(across[row] - np.concatenate(sides).mean())
            first, second = (np.sort(side * towards)[-count:].mean() for side in sides)
            lean[row] = np.sign(second - first)
    return lean
