"""Runs a foul model over a split: once, by set of views, and by temporal context."""

import copy
import logging
from collections.abc import Sequence

from touchline.domain.errors import DataError, MediaError
from touchline.domain.foul import Offence
from touchline.domain.incident import Incident
from touchline.domain.view import View
from touchline.formats.mvfoul_predictions import Prediction
from touchline.fouls.judge import Judge, Seen
from touchline.fouls.marking import TASKS, FoulScores, is_scored, score_fouls
from touchline.fouls.settings import Sampling
from touchline.jobs.fouls.judge import load_judge
from touchline.system.paths import StrPath
from touchline.system.progress import track

log = logging.getLogger(__name__)

STUDIES = ("views", "context")
# Places among the live view and the first two replays.
VIEW_SETS = {"L": [0], "R1": [1], "L+R1": [0, 1], "R1+R2": [1, 2], "L+R1+R2": [0, 1, 2]}
# The paper's 16 frames at 5, 8, 12 and 16 frames a second.
CONTEXTS = (16 / 5, 16 / 8, 16 / 12, 1.0)


class Examiner:
    """Asks a model for its top classes, with no abstention: the challenge has no blank answer."""

    def __init__(self, model: StrPath) -> None:
        self._judge = load_judge(model)
        self.tasks = [task for task in (*TASKS, "offence") if task in self._judge.heads]
        self._damaged: set[View] = set()
        self._by_view_set: dict[str, dict[str, Prediction]] = {name: {} for name in VIEW_SETS}

    def predict(self, incidents: Sequence[Incident]) -> dict[str, Prediction]:
        """By id. An action none of whose clips can be read gets no prediction."""
        predictions = {}
        for incident in track(incidents, "Judging"):
            if seen := self._see(self._judge, incident):
                predictions[incident.id] = self._answer(list(seen.values()))
                self._answer_view_sets(incident.id, seen)
        if not predictions:
            raise DataError("no clip of this split can be read")
        return predictions

    def study(self, name: str, incidents: Sequence[Incident]) -> dict[str, FoulScores]:
        """Call after `predict`, whose encodings serve the study of views."""
        scored = [incident for incident in incidents if is_scored(incident)]
        if name == "context":
            return {f"{seconds:.1f} s": self._with_context(seconds, scored) for seconds in CONTEXTS}
        full = [incident for incident in scored if incident.id in self._by_view_set["L"]]
        if not full:
            log.warning("No study of views: no scored action has a live view and two replays")
        sets = self._by_view_set.items() if full else ()
        return {views: score_fouls(full, answers, self.tasks) for views, answers in sets}

    def _answer_view_sets(self, id: str, seen: dict[View, Seen]) -> None:
        live = [one for view, one in seen.items() if not view.replay]
        replays = [one for view, one in seen.items() if view.replay]
        if live and len(replays) >= 2:
            three = [live[0], *replays]
            for name, places in VIEW_SETS.items():
                self._by_view_set[name][id] = self._answer([three[place] for place in places])

    def _with_context(self, seconds: float, incidents: Sequence[Incident]) -> FoulScores:
        judge, own, predictions = copy.copy(self._judge), self._judge.sampling, {}
        judge.sampling = Sampling.even(own.frames, seconds, own.size, own.follow)
        for incident in track(incidents, f"Judging {seconds:.1f} s of play"):
            if seen := self._see(judge, incident):
                predictions[incident.id] = self._answer(list(seen.values()))
        return score_fouls(incidents, predictions, self.tasks)

    def _see(self, judge: Judge, incident: Incident) -> dict[View, Seen]:
        seen = {}
        for view in incident.views:
            try:
                seen[view] = judge.see(view)
            except MediaError as error:
                if view not in self._damaged:
                    log.warning("Skipped a clip of action %s: %s", incident.id, error)
                self._damaged.add(view)
        return seen

    def _answer(self, seen: Sequence[Seen]) -> Prediction:
        heads = self._judge.read(seen).probabilities
        offence = heads.get("offence", {}).get(Offence.OFFENCE)
        return Prediction.from_scores(heads.get("action"), heads.get("sanction"), offence)
