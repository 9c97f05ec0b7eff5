"""From a network's probabilities to a verdict that says what the model does not know."""

from collections.abc import Iterator

from touchline.domain.foul import Action, Offence, Sanction
from touchline.domain.verdict import NOT_LEARNT, Verdict, WeighedView
from touchline.fouls.settings import ACTION, OFFENCE, SANCTION, FoulSettings

Probabilities = dict[str, dict[str, float]]

NO_VIEW = "unclear: no view that this model can read"
TOO_CLOSE = "unclear: no answer stands out"


def answer(
    model: str, settings: FoulSettings, views: tuple[WeighedView, ...], probabilities: Probabilities
) -> Verdict:
    """Keep the tasks whose top answer is sure enough. `probabilities` is empty without views."""
    sure = {
        task: dict(sorted(shares.items(), key=lambda item: -item[1]))
        for task, shares in probabilities.items()
        if max(shares.values()) >= settings.heads[task].least
    }
    offence = _offence(sure)
    action = {Action(label): share for label, share in sure.pop(ACTION, {}).items()} or None
    sanction = _every_sanction(sure.pop(SANCTION)) if SANCTION in sure else None
    sure.pop(OFFENCE, None)
    learnt = {*settings.heads, *([OFFENCE] if _tells_offence(settings) else [])}
    doubt = TOO_CLOSE if probabilities else NO_VIEW
    reasons = {
        task: doubt if task in learnt else NOT_LEARNT
        for task, given in ((OFFENCE, offence), (ACTION, action), (SANCTION, sanction))
        if given is None
    }
    notes = (*settings.caveats, *_missing_classes(settings))
    return Verdict(model, views, offence, action, sanction, sure, reasons, notes)


def _offence(sure: Probabilities) -> float | None:
    """The sanction's own word goes first, so that the two never disagree."""
    if Sanction.NO_OFFENCE in sure.get(SANCTION, {}):
        return 1 - sure[SANCTION][Sanction.NO_OFFENCE]
    return sure[OFFENCE][Offence.OFFENCE] if OFFENCE in sure else None


def _tells_offence(settings: FoulSettings) -> bool:
    return SANCTION in settings.heads and Sanction.NO_OFFENCE in settings.heads[SANCTION].labels


def _every_sanction(shares: dict[str, float]) -> dict[Sanction, float]:
    learnt = {Sanction(label): share for label, share in shares.items()}
    return learnt | {sanction: 0.0 for sanction in Sanction if sanction not in learnt}


def _missing_classes(settings: FoulSettings) -> Iterator[str]:
    for task, every, noun in ((ACTION, Action, "types"), (SANCTION, Sanction, "sanctions")):
        if (head := settings.heads.get(task)) and len(head.labels) < len(every):
            known = ", ".join(label.replace("-", " ") for label in head.labels)
            yield f"The only {noun} that this model knows are: {known}."
