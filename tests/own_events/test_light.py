"""The default event model, from an analyst's tags to the next match's timeline."""

import json
import random
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support import refusal
from support import touchline as run
from tabletop import LABELS, Tabletop
from tagged import tagged_project

import touchline
from touchline import Project
from touchline.cli.reports.project import print_project
from touchline.demo import GeneratedMatch
from touchline.domain.analysis import Analysis, FootageKind
from touchline.domain.event import Event, Replay
from touchline.events.joining import join
from touchline.events.light.features import Features
from touchline.events.light.spotter import filming_of
from touchline.events.spotter import Findings
from touchline.jobs.events.spotting import spot
from touchline.media import Video
from touchline.metrics.localisation import match_detections, score_detections
from touchline.system import checkpoint

WITHOUT_TORCH = """
import sys, touchline
touchline.analyze(sys.argv[1], sys.argv[2], models=[sys.argv[3]]).close()
assert "torch" not in sys.modules
"""


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    """Three matches, one of them tagged only in part, with a rare label and a meaningless one."""
    folder, chance = tmp_path_factory.mktemp("club"), random.Random(0)
    for seed, until in enumerate((240, 240, 150)):
        match = Tabletop(seed, 240)
        events = [event for event in match.events if event.end < until]
        for label in ["pot luck"] * 4 + ["streaker"] * (seed == 0):
            time = chance.uniform(10, until - 10)
            events.append(Event(time - 2, time + 2, label, time))
        video = match.write(folder / f"{seed}.mp4")
        tagged_project(folder / f"{seed}.touchline", video, events, [(0, until)])
    printed = run(
        "train", "events", folder, "--out", folder / "model", "--no-objects", "--epochs", 4
    )
    (folder / "printed.txt").write_text(printed, "utf-8")
    return folder


@pytest.fixture(scope="module")
def unseen(club, tmp_path_factory):
    folder, match = tmp_path_factory.mktemp("unseen"), Tabletop(10, 300)
    words = match.write(folder / "next.mp4"), folder / "next.touchline", club / "model"
    subprocess.run([sys.executable, "-c", WITHOUT_TORCH, *words], check=True)
    return match, *words[:2]


def test_the_next_match_arrives_tagged(unseen):
    match, _, folder = unseen
    with Project(folder) as project:
        shown, everything = list(project.events), project.analysis().all_events
    scores = score_detections([match.events], [everything])
    assert scores.mean > 80
    assert min(scores.labels[label].average_precision for label in LABELS) > 50
    (right,) = match_detections([match.events], [shown], [0.3])
    assert right.mean() > 0.75 and right.sum() > 0.75 * len(match.events)


def test_scores_are_about_as_sure_as_they_are_right(unseen):
    match, _, folder = unseen
    with Project(folder) as project:
        everything = project.analysis().all_events
    (right,) = match_detections([match.events], [everything], [0.3])
    assert sum(event.score for event in everything) == pytest.approx(right.sum(), rel=0.3)
    assert all(event.score < 0.5 for event in everything if event.label == "pot luck")


def test_spans_keep_a_set_lead_and_lag_and_otherwise_follow_the_play(unseen):
    with Project(unseen[2]) as project:
        shown = [event for event in project.events if 10 < event.time < 290]
    for event in (event for event in shown if event.label == "whistle"):
        assert (event.time - event.start, event.end - event.time) == pytest.approx((5, 3), abs=0.02)
    assert np.ptp([event.duration for event in shown if event.label == "High press"]) > 2


def test_a_rare_label_is_reported_and_not_learnt(club):
    card = touchline.open_model(club / "model").card
    assert card.settings["too_few"] == {"streaker": 1}
    assert set(card.labels) == {*LABELS, "pot luck"}
    lines = (club / "printed.txt").read_text("utf-8").splitlines()
    assert [line.split() for line in lines if "streaker" in line] == [["streaker", "1"]]
    assert "detection mAP, cross-validated by match" in card.scores


def test_the_cache_spares_the_encoder_and_may_be_damaged(club, unseen, tmp_path, monkeypatch):
    _, video, folder = unseen
    shutil.copytree(folder, copy := tmp_path / "copy")
    with Project(folder) as project:
        first = project.analysis().all_events
    with monkeypatch.context() as patch:
        patch.delattr("touchline.events.light.features.Encoder")
        with touchline.analyze(video, copy, models=[club / "model"]) as project:
            again = project.analysis().all_events
    assert [(e.label, e.time) for e in again] == [(e.label, e.time) for e in first]
    # The last digit depends on how many threads NumPy has.
    assert [e.score for e in again] == pytest.approx([e.score for e in first], abs=1e-4)
    (file,) = (copy / "cache").glob("play-*")
    file.write_bytes(file.read_bytes()[:5000])
    with touchline.analyze(video, copy, models=[club / "model"]) as project:
        assert [e.time for e in project.analysis().all_events] == [e.time for e in first]


def test_reading_that_was_stopped_goes_on_to_the_same_features(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(checkpoint, "WORK_FOR_EACH_SAVE", 0)
    video = Tabletop(20, 12).write(tmp_path / "short.mp4")

    def stop(step, done, total):
        if done > 6:
            raise KeyboardInterrupt

    with touchline.on_progress(stop), pytest.raises(KeyboardInterrupt):
        touchline.cache_features(video, objects=False, cache=tmp_path / "resumed")
    with caplog.at_level("INFO"):
        folders = [
            touchline.cache_features(video, objects=False, cache=tmp_path / name)
            for name in ("resumed", "unbroken")
        ]
    assert caplog.text.count("Resuming at 0:06") == 1
    for part, frames in (("play", 24), ("look", 12)):
        resumed, unbroken = (np.load(*folder.glob(f"{part}-*")) for folder in folders)
        assert len(unbroken["times"]) == frames
        assert all(np.array_equal(resumed[name], unbroken[name]) for name in unbroken)


def test_footage_unlike_its_own_is_named_as_that(club, tmp_path, caplog):
    for seconds, said in ((62, "learnt from no match without sound"), (5, "needs a minute")):
        silent = GeneratedMatch(seconds, edited=False, size=(64, 36))
        video = silent.write(tmp_path / f"{seconds}.mp4", 2, sound=False)
        with touchline.analyze(video, tmp_path / f"{seconds}", models=[club / "model"]) as project:
            assert said in caplog.text
            assert seconds > 60 or not project.analysis().all_events


def test_sound_is_no_surprise_to_a_model_that_does_not_listen(club, unseen, tmp_path, caplog):
    model = shutil.copytree(club / "model", tmp_path / "model")
    card = json.loads((model / "model.json").read_bytes())
    card["settings"]["filming"] = ["from one camera", "without sound"]
    (model / "model.json").write_text(json.dumps(card))
    copy = shutil.copytree(unseen[2], tmp_path / "copy")
    assert spot(touchline.read_labelled(copy)[0], touchline.open_model(model)).events
    assert "learnt from no match" not in caplog.text


def test_the_summary_names_the_model_that_proposed_the_events(unseen, tmp_path, capsys):
    print_project(folder := shutil.copytree(unseen[2], tmp_path / "copy"))
    assert "Events are proposals, from model.\n" in capsys.readouterr().out
    for changes, said in (
        ({"footage": FootageKind.BROADCAST}, "from model or else from its editing"),
        ({"footage": FootageKind.UNEDITED, "events": ()}, "model finds no likely event"),
    ):
        with Project(folder) as project:
            project.save_analysis(replace(project.analysis(), **changes))
        print_project(folder)
        assert said in capsys.readouterr().out


def test_people_who_pass_the_lens_do_not_make_a_broadcast():
    def filming(*ends):
        shots = np.array([(end, number % 2 == 0, 0) for number, end in enumerate(ends)], float)
        return filming_of(Features({"shots": shots, "sound": np.zeros(1)}, {}))[0]

    assert filming(*range(5, 80, 5), 720) == "from one camera"
    assert filming(*range(20, 721, 20)) == "edited as a broadcast"


def test_one_match_with_objects_is_enough_to_train_on(tmp_path, caplog):
    match = GeneratedMatch(62, edited=False, script=["corner"], pace=0.3, size=(480, 270))
    video = match.write(tmp_path / "match.mp4", 1, sound=False)
    late = [Event(time - 0.5, time + 0.5, "late", time) for time in (60, 61)]
    folder = tagged_project(tmp_path / "match.touchline", video, match.events + late, [(0, 59)])
    model = touchline.train_events(folder, tmp_path / "model", min_examples=2, epochs=1)
    assert "'late' gets no score" in caplog.text
    assert "detection mAP, within the one match" in model.card.scores
    (boxes,) = map(np.load, (folder / "cache").glob("boxes-*"))
    assert len(boxes["times"]) == Video(video).duration and np.median(boxes["counts"]) > 10
    with touchline.analyze(video, folder, models=[model.folder]) as project:
        assert score_detections([match.events], [project.analysis().all_events]).mean > 50
        assert sum(event.score is None for event in project.events) == len(match.events + late)


def test_mistakes_get_one_line(club, unseen, tmp_path):
    out = "--out", tmp_path / "out"
    assert "unknown preset 'big'" in refusal("train", "events", club, *out, "--preset", "big")
    assert "not a project" in refusal("train", "events", unseen[1], *out)
    model = shutil.copytree(club / "model", tmp_path / "model")
    (model / "scaling.npz").write_text("damaged")
    assert "scaling.npz is damaged" in refusal("analyze", unseen[1], *out, "--model", model)
    card = json.loads((model / "model.json").read_bytes())
    (model / "model.json").write_text(json.dumps(card | {"settings": {"architecture": "os:abort"}}))
    assert "not a model that finds" in refusal("analyze", unseen[1], *out, "--model", model)
    assert not out[1].exists()


def test_a_model_answers_for_its_labels_and_the_director_for_the_rest():
    def at(time, label):
        return Event(time - 2, time + 2, label, time, 0.8)

    directed = at(10, "shot-on-target"), at(100, "foul"), at(200, "shot-off-target")
    replays = Replay(20, 30, 0.9, 10), Replay(110, 120, 0.9, 100), Replay(210, 220, 0.9, 200)
    read = Analysis(FootageKind.BROADCAST, replays=replays, events=directed)
    shots = Findings([at(12, "Shot")], labels=["Shot"])
    joined = join(read, [shots])
    assert joined.events == (at(12, "Shot"), at(100, "foul"))
    assert [replay.live_time for replay in joined.replays] == [12, 100, None]
    again = Findings([at(13, "Shot")], replays=[Replay(40, 45, 0.7), Replay(112, 118, 0.7)])
    joined = join(read, [shots, again])
    assert joined.events == (at(13, "Shot"), at(100, "foul"))
    assert [(replay.start, replay.live_time) for replay in joined.replays] == [(40, 13), (112, 100)]


def test_reading_does_not_go_on_from_another_detectors_boxes(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    video = Tabletop(2, 12).write(tmp_path / "short.mp4")
    other = shutil.copytree(touchline.open_model("objects").folder, tmp_path / "other")
    card = json.loads((other / "model.json").read_text("utf-8")) | {"labels": ["ball"]}
    (other / "model.json").write_text(json.dumps(card))

    def stop(step, done, total):
        raise KeyboardInterrupt

    with touchline.on_progress(stop), pytest.raises(KeyboardInterrupt):
        touchline.cache_features(video)
    with caplog.at_level("INFO"):
        touchline.cache_features(video, detector=other, cache=tmp_path / "features")
        assert "Resuming" not in caplog.text
        touchline.cache_features(video)
        assert "Resuming" in caplog.text
