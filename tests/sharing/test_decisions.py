import csv

import numbered
import pytest
from support import touchline as run

import touchline
from touchline import Call, FoulProperties, TouchlineError
from touchline.domain.foul import Action, Offence, Severity, Touch
from touchline.domain.laws import Card, Restart
from touchline.jobs.fouls.data import read_foul_data
from touchline.media import Video

GREY = FoulProperties(Offence.BETWEEN, Action.HOLDING, Severity.NO_CARD_OR_YELLOW, True)


def test_only_decided_incidents_become_a_data_set(project, id, tmp_path):
    out, decision = tmp_path / "mine", FoulProperties(**vars(GREY) | {"touch_ball": Touch.MAYBE})
    project.incidents.change(project.incidents.add(1.0).id, draft=GREY)
    with pytest.raises(TouchlineError, match="no decided incident"):
        touchline.export(project, "mvfoul", out)
    project.incidents.decide(id, decision)
    touchline.export(project, "mvfoul", out)
    (incident,) = read_foul_data([out])["train"]
    assert incident.properties == decision
    frames = [Video(view.source).frames_at([3.0, 3.2]) for view in incident.views]
    shown = [[numbered.number_of(frame.pixels) for frame in pair] for pair in frames]
    assert shown == [[100, 105], [200, 210], [30, 36]]
    assert '"id": "train-0"' in touchline.export(out)


def test_the_summary_counts_the_calls_that_stood_by_type(project, tmp_path):
    kick, tackle = Restart.DIRECT_FREE_KICK, Action.TACKLING
    reviews = [
        (Call(kick, Card.YELLOW), FoulProperties(Offence.OFFENCE, tackle, Severity.YELLOW_CARD)),
        (Call(kick, Card.YELLOW), FoulProperties(Offence.OFFENCE, tackle, Severity.RED_CARD)),
        (Call(kick), FoulProperties(Offence.NO_OFFENCE, tackle)),
        (None, FoulProperties(Offence.OFFENCE, tackle)),
        (Call(Restart.PLAY_ON, Card.NONE), GREY),
        (Call(Restart.PLAY_ON), FoulProperties(handball_offence=True)),
    ]
    for time, (call, decision) in enumerate(reviews):
        id = project.incidents.decide(project.incidents.add(time).id, decision).id
        project.incidents.change(id, call=call, note="<b>late</b>")
    rows = list(csv.reader(run("export", project.folder, "--format", "summary").splitlines()))
    assert rows[1:] == [
        ["tackling", "4", "3", "2", "2", "1", "0.667", "0.500", "0.000", "0.500", "0.500"],
        ["holding", "1", "1", "1", "1", "1", "1.000", "1.000", "0.500", "0.500", "0.000"],
        ["handball", "1", "1", "0", "0", "0", "0.000", "", "", "", ""],
        ["all", "6", "5", "3", "3", "2", "0.600", "0.667", "0.167", "0.500", "0.333"],
    ]
    page = touchline.export(project, "summary", tmp_path / "summary.html")
    assert "The call stood in 3 of 5 (60%)" in page and "<b>" not in page
    with touchline.create_project(project.sources.present(), tmp_path / "next") as other:
        assert "No incident has both" in touchline.export(other, "summary", tmp_path / "none.html")
        other.incidents.change(other.incidents.add(1).id, call=Call(kick), draft=GREY)
        other.incidents.decide(next(iter(other.incidents)).id, GREY)
    season = touchline.summarise_calls([project, other.folder, project.folder])
    assert (season.total.stood, season.total.called, season.undecided) == (4, 6, 1)
