"""Prints verdicts, with the rulings that follow from them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from touchline.cli.display import command, print_table
from touchline.cli.reports.ruling import print_ruling, ruling_line
from touchline.domain.foul import Offence
from touchline.domain.incident import Incident
from touchline.domain.laws import IN_OWN_AREA, Facts, Restart, Ruling, rule
from touchline.domain.span import clock
from touchline.domain.verdict import NOT_LEARNT, USUAL_CARDS, Verdict, WeighedView


def verdict_json(verdict: Verdict, facts: Facts) -> dict[str, Any]:
    ruling = _ruling(verdict, facts)
    return verdict.as_json() | {"ruling": ruling and ruling.as_json()}


def print_verdict(verdict: Verdict, facts: Facts) -> None:
    print(*_aligned(_answers(verdict)), "", sep="\n")
    print_table(["View", "Contact", "Speed", "Weight"], map(_view_row, verdict.views))
    print()
    if ruling := _ruling(verdict, facts):
        print_ruling(ruling)
    else:
        print(f"No ruling: {_why_no_ruling(verdict)}.")
    print("", *_usual_cards(verdict), *_limits(verdict), sep="\n")


def print_verdicts(judged: Sequence[tuple[Incident, Verdict]], facts: Facts) -> None:
    if not judged:
        print("The project has no incident to judge: no foul, card or penalty.")
        return
    for incident, verdict in judged:
        print(f"{clock(incident.time or 0)}  {incident.id}")
        print(*(f"  {line}" for line in _aligned(_summary(verdict, facts))), "", sep="\n")
    if not all(verdict.unclear for _, verdict in judged):
        print("Each ruling is for the ordinary case. --json gives every other outcome.")
    if not all(view.view.confirmed for _, verdict in judged for view in verdict.views):
        print("Unconfirmed contacts were proposed by Touchline, and may be wrong.")
    print(*_limits(judged[0][1]), sep="\n")


def _ruling(verdict: Verdict, facts: Facts) -> Ruling | None:
    return None if verdict.unclear else rule(verdict.likeliest, facts)


def _why_no_ruling(verdict: Verdict) -> str:
    if all(view.unused for view in verdict.views):
        return "this model can read none of the views"
    if set(verdict.reasons.values()) == {NOT_LEARNT}:
        return "this model has not learnt the offence, the type or the sanction"
    return "the incident is unclear"


def _summary(verdict: Verdict, facts: Facts) -> dict[str, str]:
    """One incident of a list. Of the ruling's other outcomes it keeps only the penalty."""
    any_read = not all(view.unused for view in verdict.views)
    lines = _answers(verdict) if any_read else {}
    lines |= {f"View {number}": _use(view) for number, view in enumerate(verdict.views, 1)}
    if not (ruling := _ruling(verdict, facts)):
        return lines | {"No ruling": _why_no_ruling(verdict)}
    lines["Ruling"] = ruling_line(ruling.outcomes[0])
    for outcome in ruling.outcomes:
        if outcome.conditions == (IN_OWN_AREA,) and Restart.PENALTY in outcome.restarts:
            lines[""] = ruling_line(outcome)
    return lines


def _aligned(lines: Mapping[str, str]) -> list[str]:
    return [f"{name:<{max(map(len, lines))}}  {text}" for name, text in lines.items()]


def _answers(verdict: Verdict) -> dict[str, str]:
    share = verdict.offence
    offence = None if share is None else {Offence.OFFENCE: share, Offence.NO_OFFENCE: 1 - share}
    tasks = (
        ("Offence", "offence", offence),
        ("Type", "action", verdict.action),
        ("Sanction", "sanction", verdict.sanction),
    )
    return {
        name: _top_two(shares) if shares else verdict.reasons[key] for name, key, shares in tasks
    } | {
        name.capitalize().replace("-", " "): _top_two(shares)
        for name, shares in verdict.properties.items()
    }


def _top_two(shares: Mapping[Any, float]) -> str:
    best = sorted(shares.items(), key=lambda item: -item[1])[:2]
    return ", ".join(f"{label.replace('-', ' ')} {share:.0%}" for label, share in best)


def _view_row(weighed: WeighedView) -> list[str]:
    view = weighed.view
    contact = f"{view.contact:.2f} s{'' if view.confirmed else ', unconfirmed'}"
    return [view.source.name, contact, f"{view.speed:g}", _weight(weighed)]


def _weight(weighed: WeighedView) -> str:
    return f"not used: {weighed.unused}" if weighed.unused else f"{weighed.weight:.0%}"


def _use(weighed: WeighedView) -> str:
    kind = "replay" if weighed.view.replay else "live"
    return f"{kind}, {'' if weighed.unused else 'weight '}{_weight(weighed)}"


def _usual_cards(verdict: Verdict) -> Iterator[str]:
    foul = verdict.likeliest
    if foul.action and foul.offence is Offence.OFFENCE and not verdict.sanction:
        none, yellow, red = USUAL_CARDS[foul.action]
        yield (
            f"Not a verdict: in the VARS paper's data, {foul.action.replace('-', ' ')} gets "
            f"no card {none:.0%}, yellow {yellow:.0%}, red {red:.0%}."
        )


def _limits(verdict: Verdict) -> Iterator[str]:
    yield from verdict.notes
    if verdict.reasons.get("sanction") == NOT_LEARNT:
        yield "For a model that gives the sanction, import VARS's checkpoint or train on MVFoul:"
        yield f"  {command('models', 'import', '14_model.pth.tar', '--out', 'vars')}"
        yield f"  {command('train', 'fouls', 'MVFOUL_FOLDER', '--out', 'my-model')}"
