"""`train broadcast`, and the labels that it reads."""

import json
import shutil

import pytest
from directed import SPLITS, row, write_json, write_labels
from support import touchline

from touchline import TouchlineError, evaluate_broadcast, open_model, train_broadcast
from touchline.formats.soccernet import SoccerNet


def test_a_model_learns_made_up_matches_without_reading_the_test_ones(tmp_path):
    data = write_labels(tmp_path / "soccernet")
    for match in SPLITS["test"]:
        (data / match / "Labels-cameras.json").write_text("unreadable")
    out = tmp_path / "model"
    printed = touchline("train", "broadcast", data, "--out", out, "--preset", "quick")
    assert f"touchline analyze match.mp4 --model {out}" in printed
    assert "4 matches, and 2 more" in open_model(out).card.training_data[0]

    score = evaluate_broadcast(write_labels(data), model=out)
    assert score.spotting.labels["goal"].loose > 80
    assert score.replays.average_precision > 90
    assert score.replays.link_precision > 80
    assert "goal" in score.shown
    assert "penalty" not in score.shown


def test_training_needs_matches_to_validate_on(tmp_path):
    data = write_labels(tmp_path / "soccernet")
    write_json(data / "splits.json", SPLITS | {"valid": []})
    with pytest.raises(TouchlineError, match="no valid match with every shot labelled"):
        train_broadcast(data, tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_an_annotation_describes_the_shot_that_ends_at_its_time(tmp_path):
    data, match = write_labels(tmp_path), SPLITS["train"][0]
    rows = json.loads((data / match / "Labels-cameras.json").read_bytes())["annotations"]
    write_json(data / match / "Labels-cameras.json", {"annotations": rows[::-1]})
    first = SoccerNet(data).halves(match)[0]
    assert (first.shots[0].start, first.shots[0].view) == (0, "wide")
    assert first.shots[0].end == int(rows[0]["position"]) / 1000
    assert {replay.live_time for replay in first.replays} <= {e.time for e in first.events}


def test_stray_spaces_in_a_label_are_ignored_and_an_unknown_one_is_named(tmp_path):
    data, match = write_labels(tmp_path), SPLITS["train"][0]
    write_json(data / match / "Labels-v2.json", {"annotations": [row(2, 61, "Red\xa0card ")]})
    assert [event.label for event in SoccerNet(data).events(match)[1]] == ["red-card"]
    write_json(data / match / "Labels-v2.json", {"annotations": [row(2, 61, "Tor")]})
    with pytest.raises(TouchlineError, match="'Tor' is not one of"):
        SoccerNet(data).events(match)


def test_a_plain_download_gets_the_official_splits(soccernet, tmp_path):
    """Also, which matches have every shot labelled is then told from their shots."""
    pytest.importorskip("SoccerNet", reason="needs: pip install --no-deps SoccerNet")
    plain = shutil.copytree(soccernet / "england_epl", tmp_path / "download/england_epl").parent
    for whole in (False, True):
        listed = SoccerNet(soccernet).matches("test", every_shot_labelled=whole)
        found = SoccerNet(plain).matches("test", every_shot_labelled=whole)
        assert set(found) == {match for match in listed if match.startswith("england_epl")}
