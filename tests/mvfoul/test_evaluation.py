"""`evaluate fouls --model`, with a network whose answers are known: it reads the clips' colours."""

import json
from fractions import Fraction

import numpy as np
import onnx
import pytest
from support import refusal, touchline

from touchline import TouchlineError, evaluate_fouls
from touchline.fouls.settings import EncoderSettings, FoulSettings, Head, Sampling
from touchline.media import VideoWriter
from touchline.models import ModelCard, save_model

RED, GREEN, GREY = (150, 130, 140), (130, 150, 140), (140, 140, 140)
HOLD, DIVE = ("Holding", "Offence", "5.0"), ("Dive", "Offence", "1.0")
PREAMBLE = '<ir_version: 9, opset_import: ["" : 17]>'
ENCODER = """encoder (uint8[T, H, W, 3] pictures) => (float[T, 3] colours) {
    floats = Cast <to = 1> (pictures)
    colours = ReduceMean <axes = [1, 2], keepdims = 0> (floats)
}"""
HEADS = """heads (float[1, V, T, 3] colours, float[1, V] replay, float[1, V] mask)
    => (float[1, V] weights, float[1, V] likeness, float[1, 2] action, float[1, 2] sanction)
    <float[3, 2] red_or_green = {1, 0, 0, 1, 0, 0}> {
    weights = Softmax (mask)
    likeness = Identity (mask)
    colour = ReduceMean <axes = [1, 2], keepdims = 0> (colours)
    action = MatMul (colour, red_or_green)
    sanction = Identity (action)
}"""


@pytest.fixture
def model(tmp_path):
    heads = {"action": ("holding", "dive"), "sanction": ("red-card", "no-card")}
    settings = FoulSettings(
        sampling=Sampling.even(16, 1.0, (64, 36)),
        encoder=EncoderSettings(name="colour", per_frame=True),
        heads={task: Head(labels=labels, least=1.0) for task, labels in heads.items()},
    )
    texts = {"task": "fouls", "description": "Red is a holding", "licence": "none"}
    card = ModelCard(**texts, labels=[], training_data=[], settings=settings.model_dump())
    with save_model(tmp_path / "model", card) as folder:
        for name, graph in (("encoder", ENCODER), ("heads", HEADS)):
            onnx.save(onnx.parser.parse_model(PREAMBLE + graph), folder / f"{name}.onnx")
    return tmp_path / "model"


def paint(path, near, far):
    """The colour goes smoothly from `near`, at the contact, to `far`, 0.8 s from it."""
    with VideoWriter(path, (64, 36), Fraction(25)) as writer:
        for frame in range(125):
            share = min(1, abs(frame - 75) / 20)
            colour = np.multiply(near, 1 - share) + np.multiply(far, share)
            writer.add_picture(np.full((36, 64, 3), colour, np.uint8))


@pytest.fixture
def data(tmp_path, make_split):
    """Only the replays show the right colour, and only near the contact."""
    split = make_split(tmp_path / "data/Test", [HOLD, DIVE, ("Dont know", "Offence", "1.0")], 3)
    for action, (right, wrong) in enumerate([(RED, GREEN), (GREEN, RED)]):
        paint(split / f"action_{action}/clip_0.mp4", GREY, wrong)
        for replay in (1, 2):
            paint(split / f"action_{action}/clip_{replay}.mp4", right, wrong)
    return split.parent


def test_a_models_predictions_score_the_same_from_their_file(data, model, tmp_path):
    out = tmp_path / "predictions.json"
    scores = evaluate_fouls(data, model=model, out=out).scores
    assert (scores.scored, scores.leaderboard.value) == (2, 100)
    assert evaluate_fouls(data, predictions=out).scores == scores
    answers = json.loads(out.read_text())["Actions"]
    assert list(answers) == ["0", "1", "2"]
    assert tuple(answers["0"][key] for key in ("Action class", "Offence", "Severity")) == HOLD


def test_the_studies_by_view_and_by_context(data, model):
    words = ["evaluate", "fouls", data, "--model", model, "--study", "views", "--study", "context"]
    studies = json.loads(touchline(*words, "--json"))["studies"]
    views, context = (
        {setting: scores["leaderboard"]["value"] for setting, scores in study.items()}
        for study in studies.values()
    )
    assert (views["L"], views["R1"], views["R1+R2"], views["L+R1+R2"]) == (0, 100, 100, 100)
    assert (context["3.2 s"], context["2.0 s"], context["1.0 s"]) == (0, 0, 100)
    assert ["L+R1+R2", "action", "top-2", "100.0"] in [
        line.split()[:4] for line in touchline(*words[:-2]).splitlines()
    ]


def test_damaged_clips_are_reported_and_shift_nothing(data, model, caplog):
    for clip in (data / "Test/action_0").iterdir():
        clip.write_bytes(clip.read_bytes()[:300])
    (data / "Test/action_1/clip_0.mp4").write_bytes(b"")
    scores = evaluate_fouls(data, model=model).scores
    assert (scores.unanswered, scores.tasks["action"].accuracy.value) == (1, 50)
    assert scores.tasks["action"].confusion[7][7] == 1
    assert caplog.text.count("Skipped a clip") == 4


def test_a_submission_for_the_unlabelled_challenge(data, model, tmp_path):
    (data / "Test/annotations.json").unlink()
    (data / "Test").rename(data / "Chall")
    words = ["evaluate", "fouls", data, "--model", model, "--split", "challenge"]
    assert "no labels to score" in refusal(*words)
    touchline(*words, "--out", tmp_path / "submission.json")
    submission = json.loads((tmp_path / "submission.json").read_text())
    assert [one["Action class"] for one in submission["Actions"].values()][:2] == [
        "Holding",
        "Dive",
    ]


def test_the_labels_are_never_overwritten(data, model):
    with pytest.raises(TouchlineError, match="a split's labels"):
        evaluate_fouls(data, model=model, out=data / "Test/annotations.json", overwrite=True)
