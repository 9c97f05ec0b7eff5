import json
import shutil
from dataclasses import replace

import numbered
import pytest

import touchline
from touchline import Call, Facts, FoulProperties, Project, TouchlineError
from touchline.domain.foul import Action, Offence, Sanction
from touchline.domain.laws import Card, Restart, Review
from touchline.domain.span import Span

BOOKING = FoulProperties.from_classes(Action.TACKLING, Sanction.YELLOW_CARD)
FAIR = FoulProperties(Offence.NO_OFFENCE)


def listed(project):
    return [(one.time, [view.contact for view in one.views]) for one in project.incidents]


def test_any_moment_becomes_an_incident_and_keeps_a_proposed_ones_replays(project):
    own = project.incidents.add(20)
    project.incidents.add(23)
    project.incidents.add(58)
    assert listed(project) == [(20, [20]), (23, [23]), (58, [58, 75])]
    replay = project.incidents.add_replay(own.id, 72).views[1]
    assert (replay.span, replay.replay, replay.confirmed) == (Span(70, 80), True, True)
    moved = project.incidents.change_view(own.id, 0, contact=85)
    assert (moved.time, moved.views[0].span) == (85, None)


def test_a_removed_proposal_stays_away_and_a_removed_own_incident_hides_nothing(project):
    project.incidents.remove("foul-60")
    project.events.change("foul@60.00", time=62)
    project.incidents.remove(project.incidents.add(20).id)
    assert listed(project) == []
    project.events.add("foul", 21)
    assert listed(project) == [(21, [21])]


@pytest.mark.parametrize(
    "edit",
    [
        lambda incidents: incidents.add(101),
        lambda incidents: incidents.add(float("nan")),
        lambda incidents: incidents.add_camera("foul-60", __file__),
        lambda incidents: incidents.add_camera("foul-60", "nowhere.mp4"),
        lambda incidents: incidents.change_view("foul-60", 0, contact=101),
        lambda incidents: incidents.change_view("foul-60", 0, speed=0),
        lambda incidents: incidents.change_view("foul-60", 2, speed=1),
        lambda incidents: incidents.remove_view("foul-60", -1),
        lambda incidents: incidents.change("foul-60", truth=BOOKING),
        lambda incidents: incidents.change("foul-60", call=Call("corner")),
        lambda incidents: incidents.decide("foul-60", FoulProperties()),
        lambda incidents: incidents.decide("foul-61", BOOKING),
    ],
)
def test_an_impossible_edit_is_refused_and_changes_nothing(project, edit):
    with pytest.raises(TouchlineError):
        edit(project.incidents)
    assert project.revision == 0


def test_call_suggestion_and_decision_stay_apart(project):
    incidents, call = project.incidents, Call(Restart.PENALTY, Card.NONE)
    incidents.save_verdict(incidents["foul-60"], "model", {"offence": 0.8})
    drafted = incidents.change("foul-60", call=call, draft=FAIR, note="<b>ü</b>\n=1+1")
    assert (drafted.properties, drafted.form, drafted.stood) == (None, FAIR, None)
    assert drafted.ruling().outcomes[0].review is Review.YES
    incidents.decide("foul-60", FAIR, blind=True)
    assert incidents.decide("foul-60", FAIR).blind
    (exported,) = json.loads(touchline.export(project))["incidents"]
    assert exported["call"] == {"restart": "penalty", "card": "no-card"}
    assert (exported["note"], exported["blind"]) == ("<b>ü</b>\n=1+1", True)
    assert (exported["decision"]["offence"], exported["stood"]) == ("no-offence", False)
    assert exported["verdicts"] == {"model": {"offence": 0.8}}
    changed = incidents.decide("foul-60", BOOKING)
    assert (changed.blind, changed.draft, changed.call) == (False, None, call)


def test_a_cameras_file_moves_with_the_project_and_is_relinked_without(project, tmp_path):
    camera = numbered.write(tmp_path / "season/goal line.mp4")
    project.incidents.add_camera("foul-60", camera, 2.0)
    moved = shutil.move(tmp_path / "season", tmp_path / "archive")
    with Project(moved / project.folder.name) as opened:
        assert opened.incidents["foul-60"].views[2].source == moved / camera.name
        (tmp_path / "disk").mkdir()
        shutil.move(moved / camera.name, tmp_path / "disk/renamed.mp4")
        assert [path.name for path in opened.sources.missing()] == [camera.name]
        with pytest.raises(TouchlineError, match=r"goal line\.mp4: .* is missing"):
            touchline.propose_alignment(opened, "foul-60")
        opened.sources.relink(tmp_path / "disk")
        assert opened.incidents["foul-60"].views[2].source == tmp_path / "disk/renamed.mp4"
        opened.undo()
        (tmp_path / "disk/renamed.mp4").unlink()
        assert opened.sources.missing() == []


def test_a_name_that_a_camera_uses_again_does_not_pass_for_the_earlier_file(project, tmp_path):
    camera = numbered.write(tmp_path / "GOPR0001.mp4")
    project.incidents.add_camera("foul-60", camera, 2.0)
    numbered.write(camera, first=100)
    later = project.incidents.add_camera(project.incidents.add(20).id, camera, 1.0)
    earlier = project.incidents.change("foul-60", note="saved again")
    assert later.views[1].source == camera
    assert project.sources.missing() == [earlier.views[2].source] != [camera]


def test_a_camera_that_ran_all_along_keeps_its_offset_for_the_next_incident(project, tmp_path):
    camera = numbered.write(tmp_path / "far.mp4", range(90), rate=numbered.Fraction(1), first=9)
    project.incidents.add_camera("foul-60", camera, 53.0)
    view = project.incidents.add_camera(project.incidents.add(20).id, camera).views[1]
    assert (view.contact, view.confirmed) == (13, False)


def test_a_view_too_long_to_search_is_named_and_the_others_are_aligned(project, tmp_path):
    camera = numbered.write(tmp_path / "far.mp4", range(90), rate=numbered.Fraction(1), first=9)
    before = project.incidents.add_camera("foul-60", camera)
    live, replay, far = touchline.propose_alignment(project, "foul-60")
    assert (live.method, replay.method, far.view) == ("given", "pictures", before.views[2])
    assert "too long to search" in far.problem
    views = [live.view, replace(replay.view, contact=73, speed=0.5), far.view]
    taken = project.incidents.take_alignment("foul-60", views)
    assert [(view.contact, view.confirmed) for view in taken.views[1:]] == [(73, True), (45, False)]
    with pytest.raises(TouchlineError, match="have changed"):
        project.incidents.take_alignment("foul-60", views[:2])


def test_clips_of_one_foul_are_aligned_and_judged_from_the_ticked_views(real_data, tmp_path):
    action = next(real_data.glob("mvfoul-sample/**/action_0"))
    clips = [shutil.copy(action / f"clip_{n}.mp4", tmp_path / f"phone {n}.mp4") for n in (0, 1)]
    touchline.create_project(clips, cameras=True).close()
    judge = touchline.load_judge()
    with touchline.open_project(clips, cameras=True) as project:
        (incident,) = project.incidents
        subset = touchline.judge_incident(project, incident.id, [1], judge)
        assert [(one.weight, one.unused) for one in subset.views] == [(0, "left out"), (1, None)]
        assert project.incidents.verdicts_of(incident.id) == {}
        proposed = [one.view for one in touchline.propose_alignment(project, incident.id)]
        assert subset.offence == judge.verdict(proposed[1:]).offence
        whole = touchline.judge_incident(project, incident.id, model=judge)
        assert project.incidents.verdicts_of(incident.id)["fouls"]["offence"] == whole.offence
        assert project.incidents[incident.id] == incident


FREE_KICK, PENALTY, PLAY_ON = Restart.DIRECT_FREE_KICK, Restart.PENALTY, Restart.PLAY_ON
INSIDE, OUTSIDE, UNKNOWN = Facts(own_area=True), Facts(own_area=False), Facts()
GREY = FoulProperties(Offence.BETWEEN, severity="no-card-or-yellow")
DIVE = FoulProperties(action=Action.DIVE)
CHANCE = Facts(stopped="obvious-chance")


@pytest.mark.parametrize(
    ("call", "decision", "facts", "stood", "card_stood"),
    [
        (Call(FREE_KICK, Card.YELLOW), BOOKING, UNKNOWN, True, True),
        (Call(FREE_KICK, Card.SECOND_YELLOW), BOOKING, UNKNOWN, True, True),
        (Call(FREE_KICK, Card.NONE), BOOKING, UNKNOWN, True, False),
        (Call(FREE_KICK, Card.YELLOW), BOOKING, CHANCE, True, False),
        (Call(PENALTY, Card.YELLOW), BOOKING, CHANCE, True, True),
        (Call(FREE_KICK), BOOKING, INSIDE, False, None),
        (Call(PENALTY), BOOKING, OUTSIDE, False, None),
        (Call(PENALTY), BOOKING, INSIDE, True, None),
        (Call(PLAY_ON), BOOKING, UNKNOWN, False, None),
        (Call(PLAY_ON), BOOKING, Facts(advantage="played", own_area=True), True, None),
        (Call(PLAY_ON, Card.NONE), FAIR, UNKNOWN, True, True),
        (Call(FREE_KICK, Card.YELLOW), FAIR, UNKNOWN, False, False),
        (Call(PLAY_ON, Card.NONE), GREY, UNKNOWN, True, True),
        (Call(PENALTY, Card.RED), GREY, UNKNOWN, True, False),
        (Call(PENALTY, Card.NONE), DIVE, UNKNOWN, False, False),
        (Call(Restart.INDIRECT_FREE_KICK, Card.YELLOW), DIVE, UNKNOWN, True, True),
        (Call(FREE_KICK, Card.RED), FoulProperties(Offence.OFFENCE), UNKNOWN, True, None),
        (Call(FREE_KICK, Card.RED), FoulProperties(action=Action.HOLDING), UNKNOWN, None, None),
        (Call(card=Card.NONE), BOOKING, UNKNOWN, None, False),
    ],
)
def test_whether_a_call_stood(project, call, decision, facts, stood, card_stood):
    project.incidents.change("foul-60", call=call, facts=facts)
    incident = project.incidents.decide("foul-60", decision)
    assert (incident.stood, incident.card_stood) == (stood, card_stood)
