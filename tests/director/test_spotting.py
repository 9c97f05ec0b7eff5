"""`evaluate spotting`, against SoccerNet's own evaluator."""

import json
import random
import shutil

import numpy as np
import pytest
from directed import SPLITS, row, write_json, write_labels
from sklearn.metrics import average_precision_score
from support import refusal, touchline

from touchline import TouchlineError, evaluate_spotting
from touchline.domain.event import Replay
from touchline.domain.labels import SOCCERNET_NAMES
from touchline.metrics.average_precision import average_precision
from touchline.metrics.replays import score_replays

MATCH = SPLITS["test"][0]


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    """Only the test matches, as the official evaluator scores all that it finds."""
    folder = write_labels(tmp_path_factory.mktemp("labels") / "soccernet")
    for match in SPLITS["train"] + SPLITS["valid"]:
        shutil.rmtree(folder / match)
    return folder


@pytest.fixture(scope="module")
def predictions(labels, tmp_path_factory):
    """Near misses, rivals for one bin, tied scores and false alarms, in no order."""
    folder, chance = tmp_path_factory.mktemp("predictions"), random.Random(0)
    for match in SPLITS["test"]:
        rows = []
        for event in json.loads((labels / match / "Labels-v2.json").read_bytes())["annotations"]:
            for spread in (0.3, 0.3, 4, 30):
                time = abs(chance.gauss(int(event["position"]) / 1000, spread))
                label = chance.choice([event["label"]] * 3 + list(SOCCERNET_NAMES.values())[:3])
                half, score = event["gameTime"][0], round(chance.random(), chance.choice([1, 4]))
                rows.append(row(half, time, label, half=half, confidence=str(score)))
        chance.shuffle(rows)
        write_json(folder / match / "results_spotting.json", {"predictions": rows})
    return folder


def score_officially(labels, predictions, metric, folder):
    events = shutil.copytree(labels, folder / metric, ignore=shutil.ignore_patterns("splits.json"))
    official = pytest.importorskip(
        "SoccerNet.Evaluation.ActionSpotting", reason="needs: pip install --no-deps SoccerNet"
    )
    return official.evaluate(
        str(events),
        str(predictions),
        metric=metric,
        dataset=None,
        EVENT_DICTIONARY={name: index for index, name in enumerate(SOCCERNET_NAMES.values())},
    )


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("metric", ["loose", "tight"])
def test_every_figure_is_the_official_evaluators(labels, predictions, metric, tmp_path):
    theirs = score_officially(labels, predictions, metric, tmp_path)
    ours = json.loads(
        touchline("evaluate", "spotting", labels, "--predictions", predictions, "--json")
    )
    assert ours[metric] > 5
    assert ours[metric] == pytest.approx(100 * theirs["a_mAP"])
    each = [label[metric] / 100 for label in ours["labels"].values()]
    assert each == pytest.approx(theirs["a_mAP_per_class"])
    for part in ("visible", "unshown"):
        assert ours["visibility"][f"{metric}_{part}"] == pytest.approx(
            100 * theirs[f"a_mAP_{part}"]
        )


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_official_evaluator_reads_a_models_saved_predictions(labels, tmp_path):
    saved = tmp_path / "results.zip"
    ours = evaluate_spotting(labels, model="broadcast", save=saved)
    assert ours.labels["goal"].loose > 80
    theirs = score_officially(labels, saved, "loose", tmp_path)
    assert ours.loose == pytest.approx(100 * theirs["a_mAP"], abs=0.01)
    with pytest.raises(TouchlineError, match="already exists"):
        evaluate_spotting(labels, model="broadcast", save=saved)


def test_netvlad_gets_its_known_scores(real_data):
    folder = real_data / "soccernet"
    report = evaluate_spotting(folder, predictions=folder / "netvlad-test-predictions.zip")
    assert (report.matches, round(report.loose, 3), round(report.tight, 3)) == (100, 31.383, 4.222)
    assert report.interval.low < report.loose < report.interval.high


@pytest.mark.parametrize("kind", ["zip", "xztar"])
def test_archives_score_as_folders_do(labels, predictions, kind, tmp_path):
    packed = [
        shutil.make_archive(tmp_path / folder.name, kind, folder.parent, folder.name)
        for folder in (labels, predictions)
    ]
    report = evaluate_spotting(packed[0], predictions=packed[1], splits=labels / "splits.json")
    assert report == evaluate_spotting(labels, predictions=predictions)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_predictions_saved_on_windows_score_the_same(labels, predictions, encoding, tmp_path):
    copy = shutil.copytree(predictions, tmp_path / "copy")
    for path in copy.rglob("*.json"):
        path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    assert evaluate_spotting(labels, predictions=copy) == evaluate_spotting(
        labels, predictions=predictions
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "has no results_spotting.json for the match"),
        ('{"predictions": [', "not valid JSON"),
        ('{"predictions": [{"label": "Goal", "half": 1, "position": 5}]}', "confidence"),
        (
            '{"predictions": [{"label": "Goal", "half": 1, "position": 5, "confidence": "nan"}]}',
            "finite",
        ),
    ],
)
def test_bad_predictions_are_named(labels, predictions, text, cause, tmp_path):
    path = shutil.copytree(predictions, tmp_path / "copy") / MATCH / "results_spotting.json"
    path.write_text(text) if text else path.unlink()
    with pytest.raises(TouchlineError, match=cause) as raised:
        evaluate_spotting(labels, predictions=tmp_path / "copy")
    assert MATCH in str(raised.value)


def test_a_users_mistake_gets_one_line(labels, tmp_path):
    assert "either --model or --predictions" in refusal("evaluate", "spotting", labels)
    assert "holds no league" in refusal("evaluate", "spotting", tmp_path, "--model", "broadcast")
    assert "missing" in refusal("evaluate", "spotting", labels, "--predictions", "missing.zip")


def test_a_match_in_two_splits_is_refused(labels, predictions, tmp_path):
    write_json(tmp_path / "leak.json", SPLITS | {"train": [MATCH]})
    with pytest.raises(TouchlineError, match="in two splits"):
        evaluate_spotting(labels, predictions=predictions, splits=tmp_path / "leak.json")


def test_average_precision_is_scikit_learns():
    random = np.random.default_rng(0)
    truth = random.random(500) < 0.2
    scores = (truth + random.normal(0, 1, 500)).round(1)
    assert average_precision(truth, scores) == pytest.approx(average_precision_score(truth, scores))


def test_replays_are_scored_by_the_second_and_links_by_the_replay():
    truth = [Replay(20, 30, 1, 10), Replay(60, 70, 1, 50), Replay(90, 95, 1, 80)]
    found = [Replay(20, 30, 0.9, 12), Replay(60, 70, 0.8, 30)]
    score = score_replays([truth], [found], [found], [100])
    assert (score.precision, score.recall) == (100, 80)
    assert (score.link_precision, score.link_recall) == pytest.approx((50, 100 / 3))
