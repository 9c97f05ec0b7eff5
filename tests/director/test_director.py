"""The bundled model, on the annotators' shot lists and on recordings as people make them."""

import json
from dataclasses import replace

import numpy as np
import pytest
from directed import SPLITS, write_labels
from hypothesis import given, settings
from hypothesis import strategies as st
from support import touchline

from touchline import TouchlineError, evaluate_broadcast, open_model
from touchline.broadcast.director import Director, fold_cards
from touchline.broadcast.scoring import score_shots
from touchline.domain.event import Event, Replay
from touchline.domain.labels import SOCCERNET_NAMES
from touchline.domain.shot import Framing, Shot, Transition
from touchline.formats.soccernet import SoccerNet


@pytest.fixture(scope="module")
def director():
    return Director(open_model("broadcast"))


@pytest.fixture(scope="module")
def made_up(tmp_path_factory):
    return write_labels(tmp_path_factory.mktemp("made-up"))


@pytest.fixture(scope="module")
def halves(soccernet):
    labels = SoccerNet(soccernet)
    matches = labels.matches("valid", every_shot_labelled=True)
    return [half for match in matches for half in labels.halves(match)]


def excerpt(shots, start, end):
    return [
        replace(shot, start=max(shot.start, start), end=min(shot.end, end))
        for shot in shots
        if shot.end > start and shot.start < end
    ]


def joined(*parts):
    shots = []
    for part in parts:
        shift = (shots[-1].end if shots else 0) - part[0].start
        shots += [replace(shot, start=shot.start + shift, end=shot.end + shift) for shot in part]
        shots[-1] = replace(shots[-1], ends_with=Transition.CUT)
    return shots


def studio(random):
    """Five minutes of talking heads, then adverts between two logos."""
    lengths = [*random.uniform(4, 16, 30), 5, *random.uniform(1, 4, 70), 4, 12, 9]
    ends = np.cumsum(lengths).tolist()
    return [
        Shot(
            end - length,
            end,
            Framing.WIDE if index % 14 == 3 else Framing.CLOSE,
            Transition.LOGO if index in (30, 101) else Transition.CUT,
        )
        for index, (length, end) in enumerate(zip(lengths, ends, strict=True))
    ]


def times(events, label):
    return [event.time for event in events if event.label == label]


def test_a_goal_is_found_with_its_span_and_its_replays(director, made_up):
    half = SoccerNet(made_up).halves(SPLITS["test"][0])[0]
    events, replays = director.read(half.shots)
    goals = [event for event in director.shown(events) if event.label == "goal"]
    assert [goal.time for goal in goals] == pytest.approx(times(half.events, "goal"), abs=3)
    assert goals
    for goal in goals:
        assert goal.start < goal.time - 5 < goal.time + 5 < goal.end
        (replay,) = [r for r in director.shown_replays(replays) if r.live_time == goal.time]
        assert any(true.overlap(replay) > 0.6 * true.duration for true in half.replays)


def test_the_command_scores_events_replays_and_what_is_shown(made_up):
    score = json.loads(touchline("evaluate", "broadcast", made_up, "--json"))
    assert list(score["spotting"]["labels"]) == list(SOCCERNET_NAMES)
    assert score["replays"]["average_precision"] > 90
    assert score["shown"]["goal"]["recall"] > 80
    assert "Shown by default" in touchline("evaluate", "broadcast", made_up, "--mistakes", "few")
    with pytest.raises(TouchlineError, match="choose from none, few"):
        evaluate_broadcast(made_up, mistakes="some")


@pytest.mark.parametrize(
    ("mistakes", "loose", "goal", "replay"),
    [("none", 44, 84, 90), ("few", 40, 78, 87), ("many-no-logos", 28, 45, 45)],
)
def test_real_editing_is_read_and_scores_stay_honest(soccernet, mistakes, loose, goal, replay):
    score = evaluate_broadcast(soccernet, split="valid", mistakes=mistakes)
    assert score.spotting.loose_over(50) > loose
    assert score.spotting.labels["goal"].loose > goal
    assert score.replays.average_precision > replay
    common = [label for label in score.shown.values() if label.shown >= 80]
    assert len(common) >= 2
    for label in common:
        assert label.precision == pytest.approx(label.mean_score, abs=13)


def test_the_ends_of_an_excerpt_invent_no_goal_or_kick_off(director, halves):
    invented = 0
    for half in halves:
        for start in (300, 1000, 1700):
            events, _ = director.read(excerpt(half.shots, start, start + 600))
            for event in director.shown(events):
                if event.label in ("goal", "kick-off") and not 20 < event.time - start < 580:
                    invented += all(
                        abs(event.time - t) > 20 for t in times(half.events, event.label)
                    )
    assert invented <= 3  # of 312 ends


def test_two_halves_among_studio_and_adverts_give_the_same_goals(director, halves):
    random, alone, together, in_breaks = np.random.default_rng(0), 0, 0, 0
    for first, second in zip(halves[::2], halves[1::2], strict=True):
        parts = [studio(random), first.shots, studio(random), second.shots, studio(random)]
        ends = np.cumsum([part[-1].end for part in parts])
        events, replays = director.read(joined(*parts))
        shown = director.shown(events)
        found = [event.time for event in shown] + [
            r.middle for r in director.shown_replays(replays)
        ]
        in_breaks += sum(
            np.searchsorted(ends, time) % 2 == 0 and abs(ends - time).min() > 30 for time in found
        )
        for half, start in ((first, ends[0]), (second, ends[2])):
            for goal in times(director.shown(director.read(half.shots)[0]), "goal"):
                alone += 1
                together += any(abs(start + goal - time) < 3 for time in times(shown, "goal"))
    assert together > 0.92 * alone > 60
    assert in_breaks <= 5  # in ten hours of them


def test_only_the_part_that_the_shots_cover_is_scored(director, halves):
    parts = [excerpt(half.shots, 600, 1500) for half in halves]
    score = score_shots(director, parts, halves)
    goals = [time for half in halves for time in times(half.events, "goal") if 600 < time < 1500]
    assert score.spotting.labels["goal"].events == len(goals)
    assert score.spotting.labels["goal"].loose > 70


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.floats(0, 1e4),
    st.lists(
        st.tuples(st.floats(0, 300), st.sampled_from(Framing), st.sampled_from(Transition)),
        max_size=20,
    ),
)
def test_any_shots_give_sound_records(director, start, parts):
    ends = (start + np.cumsum([0, *(part[0] for part in parts)])).tolist()
    shots = [Shot(ends[i], ends[i + 1], *part[1:]) for i, part in enumerate(parts)]
    events, replays = director.read(shots)
    assert len(shots) > 1 or not (events or replays)
    for event in events:
        assert start <= event.start <= event.time <= event.end <= ends[-1]
        assert 0 <= event.score <= 1
    for replay in director.shown_replays(replays):
        assert start <= replay.start < replay.end <= ends[-1]
        assert replay.live_time in [None, *(event.time for event in events)]


def event(label, time, score):
    return Event(time - 1, time + 1, label, time, score)


def test_the_kinds_of_card_at_one_moment_fold_into_one():
    kinds = [event("yellow-card", 50, 0.5), event("red-card", 54, 0.2), event("red-card", 90, 0.1)]
    assert [(card.label, card.time, card.score) for card in fold_cards(kinds)] == [
        ("card", 50, pytest.approx(0.6)),
        ("card", 90, pytest.approx(0.1)),
    ]


def test_a_persons_events_are_always_shown_as_they_are(director):
    theirs = [event("red-card", 10, None), event("throw-in", 20, None)]
    sure = event("goal", 40, 0.9)
    assert director.shown([*theirs, event("goal", 30, 0.1), sure]) == [*theirs, sure]


def test_the_shots_of_one_replay_are_shown_as_one():
    shots = [Replay(0, 2, 0.2), Replay(2, 8, 1, 1), Replay(8, 10, 0.6, 1), Replay(20, 25, 0.7, 1)]
    assert Director.shown_replays(shots) == [Replay(2, 10, pytest.approx(0.9), 1), shots[-1]]
