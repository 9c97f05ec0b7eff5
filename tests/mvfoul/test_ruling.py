import itertools
import json
from dataclasses import replace

import pytest
from support import refusal, touchline

from touchline import Facts, FoulProperties, rule
from touchline.domain.foul import Action, Offence, Severity
from touchline.domain.laws import Advantage, Card, Edition, Handling, Scorer, Stopped

ATTACK, CHANCE = Stopped.PROMISING_ATTACK, Stopped.OBVIOUS_CHANCE
DIRECT, INDIRECT, PENALTY = "direct-free-kick", "indirect-free-kick", "penalty"
NONE, YELLOW, RED = "no-card", "yellow-card", "red-card"
ORDINARY = Facts(in_play=True, own_area=False, stopped=Stopped.NOTHING, advantage=Advantage.NO)
HANDBALL = FoulProperties(handball=True, handball_offence=True)


def foul(action="tackling", grade=1, **others):
    return FoulProperties(Offence.OFFENCE, Action(action), list(Severity)[grade - 1], **others)


def outcome(properties, **facts):
    return rule(properties, replace(ORDINARY, **facts)).outcomes[0]


@pytest.mark.parametrize(
    ("properties", "facts", "restart", "card"),
    [
        (foul(), {}, DIRECT, NONE),
        (foul(), {"stopped": ATTACK}, DIRECT, YELLOW),
        (foul(), {"stopped": ATTACK, "advantage": Advantage.PLAYED}, "play-on", NONE),
        (foul(try_to_play=True), {"own_area": True, "stopped": CHANCE}, PENALTY, YELLOW),
        (foul(try_to_play=True), {"stopped": CHANCE}, DIRECT, RED),
        (foul("holding"), {"own_area": True, "stopped": CHANCE}, PENALTY, RED),
        (foul(grade=5, try_to_play=True), {"own_area": True}, PENALTY, RED),
        (foul(grade=3, try_to_play=True), {"own_area": True, "stopped": ATTACK}, PENALTY, YELLOW),
        (foul("high-leg", contact=False), {"own_area": True}, INDIRECT, NONE),
        (FoulProperties(action=Action.DIVE), {}, INDIRECT, YELLOW),
        (
            HANDBALL,
            {"own_area": True, "stopped": CHANCE, "handling": Handling.ACCIDENTAL},
            PENALTY,
            YELLOW,
        ),
        (foul("holding", 2), {"stopped": ATTACK}, DIRECT, YELLOW),
        (foul("elbowing"), {"in_play": False, "struck_head": True}, "unchanged", RED),
        (foul("elbowing", 5), {"in_play": False}, "unchanged", RED),
        # The traps: no reduction without a penalty, for a push, or of the card for the act.
        (foul("high-leg", contact=False), {"own_area": True, "stopped": CHANCE}, INDIRECT, RED),
        (foul("pushing", try_to_play=True), {"own_area": True, "stopped": CHANCE}, PENALTY, RED),
        (foul(grade=3), {"stopped": ATTACK, "advantage": Advantage.PLAYED}, "play-on", YELLOW),
        (foul(contact=False), {"own_area": True}, PENALTY, NONE),
        (foul(grade=3), {"cautioned": True}, DIRECT, "second-yellow-card"),
        (
            FoulProperties(Offence.NO_OFFENCE, Action.TACKLING),
            {"stopped": CHANCE},
            "play-on",
            NONE,
        ),
        (FoulProperties(Offence.NO_OFFENCE, Action.DIVE), {}, INDIRECT, YELLOW),
        (HANDBALL, {"handling": Handling.AT_GOAL}, DIRECT, YELLOW),
        (HANDBALL, {"goalkeeper": True, "stopped": CHANCE}, DIRECT, RED),
    ],
)
def test_restart_and_card(properties, facts, restart, card):
    ruled = outcome(properties, **facts)
    assert (ruled.restarts, ruled.cards) == ((restart,), (card,))


@pytest.mark.parametrize(
    ("properties", "handling", "stopped", "cards"),
    [
        (foul(try_to_play=True), None, ATTACK, [YELLOW, NONE, NONE]),
        (foul("holding"), None, ATTACK, [YELLOW, YELLOW, NONE]),
        (HANDBALL, Handling.DELIBERATE, ATTACK, [YELLOW, YELLOW, NONE]),
        (HANDBALL, Handling.ACCIDENTAL, ATTACK, [YELLOW, NONE, NONE]),
        (foul(try_to_play=True), None, CHANCE, [RED, YELLOW, YELLOW]),
        (foul(try_to_play=False), None, CHANCE, [RED, RED, YELLOW]),
        (HANDBALL, Handling.DELIBERATE, CHANCE, [RED, RED, YELLOW]),
        (HANDBALL, Handling.ACCIDENTAL, CHANCE, [RED, YELLOW, YELLOW]),
    ],
)
def test_card_for_what_was_stopped(properties, handling, stopped, cards):
    """With a free kick, with a penalty, and after advantage."""
    settings = [{}, {"own_area": True}, {"advantage": Advantage.PLAYED}]
    ruled = [outcome(properties, handling=handling, stopped=stopped, **s) for s in settings]
    assert [one.cards for one in ruled] == [(card,) for card in cards]


@pytest.mark.parametrize(
    ("properties", "facts", "review"),
    [
        (foul(), {"own_area": True, "penalty_given": False}, "yes"),
        (foul(), {"penalty_given": True}, "yes"),
        (foul(), {"own_area": True, "penalty_given": True}, "no"),
        (foul(grade=5), {"card_given": Card.YELLOW}, "yes"),
        (foul(grade=3), {"card_given": Card.RED}, "yes"),
        (foul(), {"scored": Scorer.OFFENDING_TEAM}, "yes"),
        (foul(grade=3), {"card_given": Card.NONE}, "no"),
        (foul(), {}, "no"),
        (foul(grade=4), {"card_given": Card.YELLOW}, "no"),
        (foul(grade=4), {}, "if-red"),
        (replace(foul(), offence=Offence.BETWEEN), {"own_area": True}, "no"),
        (foul(), {"card_given": Card.SECOND_YELLOW}, "yes"),
        (foul(), {"card_given": Card.SECOND_YELLOW, "edition": Edition.LAWS_2025}, "no"),
        (foul(grade=3), {"card_given": Card.NONE, "cautioned": True}, "no"),
    ],
)
def test_what_var_may_review(properties, facts, review):
    assert outcome(properties, **facts).review == review


def test_a_goal_after_advantage_clears_the_card_from_2026():
    facts = {"stopped": CHANCE, "advantage": Advantage.PLAYED, "scored": Scorer.FOULED_TEAM}
    assert outcome(foul(), **facts).cards == (NONE,)
    assert outcome(foul(), **facts, edition=Edition.LAWS_2025).cards == (YELLOW,)


def test_the_keeper_gets_no_card_for_handling_in_the_area():
    ruled = outcome(HANDBALL, goalkeeper=True, own_area=True, stopped=CHANCE)
    assert (ruled.restarts, ruled.cards) == ((INDIRECT, "play-on"), (NONE,))


def test_borderline_labels_leave_the_choice_open():
    assert outcome(foul(grade=2)).cards == (NONE, YELLOW)
    first, second, *_ = rule(replace(foul(), offence=Offence.BETWEEN), ORDINARY).outcomes
    assert (first.restarts, second.restarts) == ((DIRECT,), ("play-on",))


def test_a_yellow_card_is_not_called_reckless_and_impossible_labels_are_flagged():
    assert "caution" in outcome(foul("holding", 3)).reason
    assert "reckless" not in outcome(foul("holding", 3)).reason
    assert "check the labels" in rule(foul("pushing", contact=False)).notes[0]


def test_unknown_facts_list_every_outcome_that_knowing_them_could_give():
    for action, grade in itertools.product(Action, range(1, 6)):
        properties = foul(action, grade)
        listed = {(one.restarts, one.cards) for one in rule(properties).outcomes}
        for own_area, stopped in itertools.product((False, True), Stopped):
            known = outcome(properties, own_area=own_area, stopped=stopped)
            assert (known.restarts, known.cards) in listed


def test_a_known_fact_is_not_asked_about():
    asked = {
        words for one in rule(foul(), Facts(own_area=False)).outcomes for words in one.conditions
    }
    assert "obvious chance" in asked
    assert "in own area" not in asked


def test_the_command_takes_facts_as_options():
    words = ["rule", "--action", "holding", "--severity", "no-card", "--own-area"]
    text = touchline(*words, "--stopped", "obvious-chance")
    assert "Penalty; red card." in text
    assert "VAR could review it" in text
    ruling = json.loads(touchline(*words, "--json"))
    assert ruling["edition"] == "2026/27"
    assert {"obvious chance": [RED]}.items() <= {
        ", ".join(one["conditions"]): one["cards"] for one in ruling["outcomes"]
    }.items()


def test_the_command_needs_a_foul():
    assert "describe the foul" in refusal("rule", "--own-area")
