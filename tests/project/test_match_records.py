import json
import shutil
from fractions import Fraction

import numbered
import pytest

import touchline
from touchline import Category, TouchlineError
from touchline.domain.reel import Clip
from touchline.media import Video


def test_videos_are_tagged_first_and_analysed_later(video):
    with touchline.open_project(video) as project:
        assert (project.folder.parent, project.name) == (video.parent, "Spiel #1 ü")
        assert not project.analysed
        tagged = project.events.tag("goal", 50)
        touchline.analyze(project.sources.present(), project.folder).close()
        assert project.analysed
    with touchline.open_project([video]) as again:
        assert list(again.events) == [tagged]


def test_other_footage_of_the_same_name_gets_a_project_of_its_own(video):
    with touchline.create_project(video) as first:
        first.events.add("goal", 50)
    numbered.write(video)
    with touchline.create_project(video) as second:
        assert (second.name, list(second.events)) == ("Spiel #1 ü-2", [])


def test_recent_projects_are_listed_with_the_last_first(project, tmp_path):
    touchline.open_project(numbered.write(tmp_path / "other.mp4")).close()
    touchline.open_project(project.folder / "project.sqlite").close()
    shutil.rmtree(tmp_path / "other.touchline")
    listed = [(one.name, one.missing) for one in touchline.recent_projects()]
    assert listed == [("Spiel #1 ü", False), ("other", True)]
    touchline.forget_recent(tmp_path / "other.touchline")
    assert [one.folder for one in touchline.recent_projects()] == [project.folder]


def test_a_tag_has_its_categorys_lead_and_lag_and_the_list_is_a_template(project, tmp_path):
    project.categories.save([Category(" High press ", "P", 20, 1, "#FF0000")])
    event = project.events.tag("high press", 50)
    assert (event.label, event.start, event.end) == ("High press", 30, 51)
    with touchline.create_project(numbered.write(tmp_path / "next.mp4")) as other:
        assert other.categories.named("goal").key == "1"
        project.categories.keep_as_template()
        assert list(other.categories) == [Category("High press", "p", 20, 1, "#ff0000")]


@pytest.mark.parametrize(
    ("category", "cause"),
    [
        (Category("Goal"), "two categories"),
        (Category("b", "G"), "share the key"),
        (Category(" "), "needs a label"),
        (Category("b", "F1"), "one character"),
        (Category("b", lead=float("nan")), "lead and lag"),
        (Category("b", lag=-1), "lead and lag"),
        (Category("b", colour="red;x"), "colour"),
    ],
)
def test_an_impossible_category_is_refused(project, category, cause):
    with pytest.raises(TouchlineError, match=cause):
        project.categories.save([Category("goal", "g"), category])


def test_the_match_clock_runs_from_the_kickoffs(project):
    project.set_half_minutes(1)
    project.set_kickoff(2, 80)
    project.set_kickoff(1, 5)
    readings = [project.clock().reading(time) for time in (4, 20, 77, 90)]
    assert readings == [None, "0:15", "1:00 +0:12", "1:10"]
    for half, time in ((2, 4), (5, 90), (3, 100), (1, float("nan"))):
        with pytest.raises(TouchlineError):
            project.set_kickoff(half, time)


def test_marked_kickoffs_are_the_default_of_export_and_import(project, tmp_path):
    def times(**options):
        labels = json.loads(touchline.export(project, "soccernet", **options))["annotations"]
        return [label["gameTime"] for label in labels]

    project.set_kickoff(2, 50)
    assert times() == ["1 - 00:10", "1 - 00:30", "2 - 00:10"]
    project.set_kickoff(1, 4)
    assert times() == ["1 - 00:06", "1 - 00:26", "2 - 00:10"]
    assert times(half_starts=[0, 20]) == ["1 - 00:10", "2 - 00:10", "2 - 00:40"]
    (tmp_path / "tags.csv").write_text("label,half,time\npress,2,0:30\n")
    touchline.import_events(project, tmp_path / "tags.csv")
    assert [event.time for event in project.events if event.label == "press"] == [80]


def test_the_reel_plays_the_picked_clips_in_their_order(project, tmp_path):
    with pytest.raises(TouchlineError, match="no clip has been picked"):
        touchline.render_reel(project, tmp_path / "reel.mp4")
    project.reel.save([Clip(97, 500, "The end")])
    project.reel.add("goal@10.00")
    project.reel.add("corner@30.00")
    project.reel.move(2, 0)
    touchline.render_reel(project, tmp_path / "reel.mp4")
    shown = [numbered.number_of(frame.pixels) for frame in Video(tmp_path / "reel.mp4").frames()]
    assert shown == [28, 29, 30, 31, 97, 98, 99, 8, 9, 10, 11]
    for edit in (lambda: project.reel.remove(3), lambda: project.reel.save([Clip(5, 5, "")])):
        with pytest.raises(TouchlineError):
            edit()


def test_two_files_keep_their_halves_where_only_one_kickoff_is_marked(video, tmp_path):
    second = numbered.write(tmp_path / "second.mp4", range(50), rate=Fraction(1), first=100)
    with touchline.create_project([video, second]) as project:
        project.set_kickoff(1, 7)
        assert [span.start for span in project.halves().values()] == [7, 100]
        (view,) = project.incidents.add(120).views
        assert (view.source, view.contact) == (second, 20)
