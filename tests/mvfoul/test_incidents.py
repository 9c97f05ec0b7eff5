import itertools
from pathlib import Path
from types import SimpleNamespace

from touchline.domain.event import Event, Replay
from touchline.domain.shot import Framing, Shot
from touchline.domain.span import Span
from touchline.formats.soccernet import SoccerNet
from touchline.fouls.incidents import find_incidents

HALF = 3000.0


def locate(time):
    half, within = divmod(time, HALF)
    return SimpleNamespace(path=Path(f"{half + 1:.0f}.mp4"), duration=HALF), within


def events(*pairs):
    return [Event(time - 3, time + 3, label, time) for label, time in pairs]


def shots(*edges):
    return [Shot(start, end, Framing.CLOSE) for start, end in itertools.pairwise(edges)]


def test_each_shot_of_a_linked_replay_is_a_view():
    replays = [Replay(110, 122, 1, 100), Replay(140, 150, 1, 135), Replay(160, 170, 1, None)]
    cuts = shots(0, 103, 110, 116, 121.8, 140, 150, 160, 170)
    (incident,) = find_incidents(events(("foul", 100), ("goal", 135)), replays, cuts, locate)
    assert [(view.contact, view.span, view.replay) for view in incident.views] == [
        (100, Span(0, 103), False),
        (113, Span(110, 116), True),
        (118.9, Span(116, 121.8), True),
    ]
    assert not any(view.confirmed for view in incident.views)


def test_a_card_and_its_replay_join_the_foul_before_it():
    found = events(("foul", 100), ("yellow-card", 112), ("red-card", 400))
    booked, alone = find_incidents(found, [Replay(120, 126, 1, 112)], [], locate)
    assert (booked.label, booked.time, len(booked.views)) == ("yellow-card", 100, 2)
    assert (alone.label, alone.time, len(alone.views)) == ("red-card", 400, 1)


def test_a_penalty_joins_its_foul_without_the_replay_of_the_kick():
    found = events(("foul", 100), ("yellow-card", 150), ("penalty", 170))
    replays = [Replay(110, 116, 1, 100), Replay(130, 136, 1, 170), Replay(180, 186, 1, 170)]
    (incident,) = find_incidents(found, replays, [], locate)
    assert incident.label == "penalty"
    assert [view.contact for view in incident.views] == [100, 113, 133]


def test_views_are_on_their_own_files_clock():
    replays, cuts = [Replay(3010, 3016, 1, 2999)], shots(2990, 3010, 3016)
    (incident,) = find_incidents(events(("foul", 2999)), replays, cuts, locate)
    assert [(view.source.name, view.contact, view.span) for view in incident.views] == [
        ("1.mp4", 2999, Span(2990, 3000)),
        ("2.mp4", 13, Span(10, 16)),
    ]


def test_fouls_in_one_second_get_their_own_ids():
    found = find_incidents(events(("foul", 10.1), ("foul", 10.9)), [], [], locate)
    assert len({incident.id for incident in found}) == 2


def test_soccernets_replays_of_fouls_all_become_views(soccernet):
    labels = SoccerNet(soccernet)
    linked = 0
    for match in labels.matches("valid")[:10]:
        for half in labels.halves(match):
            incidents = find_incidents(half.events, half.replays, half.shots, locate)
            spans = {view.span for one in incidents for view in one.views if view.replay}
            for shot in half.shots:
                if shot.replay and shot.link and shot.link.label == "foul" and shot.duration > 1:
                    assert Span(shot.start, shot.end) in spans
                    linked += 1
    assert linked > 100
