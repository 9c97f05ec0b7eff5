import shutil
import subprocess
from concurrent.futures import CancelledError

import numbered
import pytest
from support import command, refusal

import touchline
from touchline.system.ahead import ahead
from touchline.system.each import each


def film(folder, *names, first=0):
    for number, name in enumerate(names, first):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        numbered.write(folder / name, [frame / 25 for frame in range(10)], first=number)
    return folder


def states(folder, *arguments, **options):
    outcomes = touchline.analyze_each(folder, *arguments, **options)
    return {one.videos[0].relative_to(folder).as_posix(): one.state for one in outcomes}


def projects(folder):
    found = {}
    for path in folder.rglob("*.touchline"):
        with touchline.Project(path) as project:
            found[path.relative_to(folder).as_posix()] = [p.name for p in project.sources.present()]
    return found


def test_every_recording_gets_a_project_of_its_own(tmp_path):
    halves = ["game/1_720p.mkv", "game/2_720p.mkv", "days/1.mkv", "days/2.mkv"]
    chapters = ["GH010007.MP4", "GH010008.MP4", "GH020007.MP4"]
    season = film(tmp_path / "season", "a/m.mp4", "b/m.mp4", "b/M.mov", *halves, *chapters)
    film(season, ".hidden/m.mp4", "__MACOSX/m.mp4")
    (season / "a/._m.mp4").write_bytes(b"\0\5\26\7")
    (season / "notes.txt").write_text("not a video")
    assert set(states(season, tmp_path / "out").values()) == {"analysed"}
    assert projects(season) == {}
    assert projects(tmp_path / "out") == {
        "a/m.touchline": ["m.mp4"],
        "b/m.mp4.touchline": ["m.mp4"],
        "b/M.mov.touchline": ["M.mov"],
        "game/match_720p.touchline": ["1_720p.mkv", "2_720p.mkv"],
        "days/1.touchline": ["1.mkv"],
        "days/2.touchline": ["2.mkv"],
        "GH010007.touchline": ["GH010007.MP4", "GH020007.MP4"],
        "GH010008.touchline": ["GH010008.MP4"],
    }


def test_only_what_is_new_or_changed_is_done_again(tmp_path):
    season = film(tmp_path / "season", "m.mp4", "g/1_224p.mkv")
    states(season)
    with touchline.Project(season / "m.touchline") as project:
        project.events.add("goal", 0.2)
    film(season / "m.touchline", "cache/preview.mp4")
    assert states(season) == {"m.mp4": "skipped", "g/1_224p.mkv": "skipped"}

    film(season, "m.mkv", "g/2_224p.mkv", first=5)
    assert states(season) == {"m.mkv": "analysed", "m.mp4": "skipped", "g/1_224p.mkv": "analysed"}
    assert set(projects(season)) == {"m.touchline", "m.mkv.touchline", "g/match_224p.touchline"}

    model = shutil.copytree(touchline.open_model("shots").folder, tmp_path / "own")
    assert states(season, models=[model])["m.mp4"] == "skipped"
    (model / "model.json").write_bytes((model / "model.json").read_bytes() + b" ")
    assert states(season, models=[model])["m.mp4"] == "analysed"
    assert states(season, models=[model], objects=True)["m.mp4"] == "analysed"
    with touchline.Project(season / "m.touchline") as project:
        assert [event.label for event in project.events.listed()] == ["goal"]


def test_videos_that_moved_are_relinked_and_replaced_ones_spoil_nothing(tmp_path):
    season = film(tmp_path / "season", "a.mp4", "b.mp4")
    states(season, tmp_path / "out")
    moved = season.rename(tmp_path / "archive")
    assert set(states(moved, tmp_path / "out").values()) == {"skipped"}
    assert len(projects(tmp_path / "out")) == 2
    film(moved, "b.mp4", first=9)
    _, replaced = touchline.analyze_each(moved, tmp_path / "out")
    assert replaced.state == "failed" and "other footage" in replaced.reason


def test_a_failure_stops_nothing_and_is_named_at_the_end(tmp_path):
    film(tmp_path, "z.mp4")
    (tmp_path / "broken.mp4").write_text("<html>")
    result = subprocess.run(command("analyze", "--each", tmp_path), capture_output=True, text=True)
    assert result.returncode == 1 and "1 analysed, 0 skipped, 1 failed" in result.stdout
    assert "broken.mp4: not a video" in result.stderr.splitlines()[-1]
    assert list(projects(tmp_path)) == ["z.touchline"]


def test_mistakes_are_named_once(tmp_path):
    assert "holds no videos" in refusal("analyze", "--each", tmp_path)
    assert "for fouls" in refusal("analyze", "--each", tmp_path, "--model", "fouls")
    assert "either" in refusal("analyze", "a.mp4", "--each", tmp_path)
    assert "--each" in refusal("analyze", "a.mp4", "--ray", "local")


def test_cancelling_is_not_taken_for_one_videos_failure(tmp_path):
    def cancel(step, done, total):
        if done < 1:
            raise CancelledError

    with pytest.raises(CancelledError), touchline.on_progress(cancel):
        touchline.analyze_each(film(tmp_path, "a.mp4", "b.mp4"))
    assert projects(tmp_path) == {}


@pytest.mark.parametrize("threads", [1, 3])
def test_an_error_that_no_one_foresaw_fails_one_item(threads):
    results = dict(each(lambda number: 6 // number, [2, 0, 3], "Dividing", threads=threads))
    assert (results[2], results[3]) == (3, 2) and "ZeroDivisionError" in results[0].reason


def test_reading_ahead_keeps_order_and_errors():
    seen = []
    with pytest.raises(ZeroDivisionError):
        for share in ahead(6 // number for number in (1, 2, 3, 0, 6)):
            seen.append(share)
    assert seen == [6, 3, 2]
