import itertools
import json
import random

import pytest
from PIL import Image
from sklearn.metrics import balanced_accuracy_score, confusion_matrix, top_k_accuracy_score
from support import refusal, touchline

from touchline import TouchlineError, evaluate_fouls

ACTIONS = ["Tackling", "Standing tackling", "High leg", "Holding"]
ACTIONS += ["Pushing", "Elbowing", "Challenge", "Dive"]
OFFENCES = ["Offence", "No offence", "No Offence", "Between", ""]
SEVERITIES = ["1.0", "2.0", "3.0", "4.0", "5.0", ""]
EVERY_LABEL = list(itertools.product([*ACTIONS, "Dont know", ""], OFFENCES, SEVERITIES))
PAIRS = [("No offence", ""), ("Offence", "1.0"), ("Offence", "3.0"), ("Offence", "5.0")]
SANCTIONS = ["no-offence", "no-card", "yellow-card", "red-card"]
TACKLE, HOLD = ("Tackling", "Offence", "3.0"), ("Holding", "Offence", "1.0")


def write_answers(path, answers, split="test", extra=None):
    keys = ("Action class", "Offence", "Severity")
    pairs = answers.items() if isinstance(answers, dict) else enumerate(answers)
    actions = {
        str(id): dict(zip(keys, answer, strict=True)) | (extra[id] if extra else {})
        for id, answer in pairs
    }
    path.write_text(json.dumps({"Set": split, "Actions": actions}))
    return path


def answer_sets():
    chance = random.Random(0)
    yield EVERY_LABEL
    for action, pair in zip(ACTIONS[::-2], PAIRS, strict=True):
        yield [(action, *pair)] * len(EVERY_LABEL)
    illegal = [*PAIRS, ("Offence", 3.0), ("No offence", "1.0"), ("Between", "1.0"), ("", "1.0")]
    some = chance.sample(range(len(EVERY_LABEL) + 20), 250)
    yield {id: (chance.choice([*ACTIONS, "dive"]), *chance.choice(illegal)) for id in some}


@pytest.mark.parametrize("answers", list(answer_sets()))
def test_scores_equal_the_challenges_on_every_combination(tmp_path, make_split, answers):
    official = pytest.importorskip("SoccerNet.Evaluation.MV_FoulRecognition")
    split = make_split(tmp_path / "Test", EVERY_LABEL, views=0)
    file = write_answers(tmp_path / "answers.json", answers)
    theirs = official.evaluate(split / "annotations.json", file)
    ours = evaluate_fouls(split, predictions=file).as_json()
    assert {key: ours[key] for key in theirs} == pytest.approx(theirs)


def test_top_two_confusion_and_intervals(tmp_path, make_split):
    chance = random.Random(1)
    truth = chance.choices(range(4), [21, 157, 68, 5], k=251)
    scores = [[chance.random() + 0.3 * (k == true) for k in range(4)] for true in truth]
    said = [row.index(max(row)) for row in scores]
    split = make_split(tmp_path / "Test", [("Holding", *PAIRS[k]) for k in truth], views=0)
    extra = [{"Sanction scores": dict(zip(SANCTIONS, row, strict=True))} for row in scores]
    file = write_answers(tmp_path / "p.json", [("Dive", *PAIRS[k]) for k in said], extra=extra)
    tasks = evaluate_fouls(split, predictions=file).scores.tasks
    sanction = tasks["sanction"]
    assert sanction.top_2.value == pytest.approx(100 * top_k_accuracy_score(truth, scores))
    assert sanction.balanced_accuracy.value == pytest.approx(
        100 * balanced_accuracy_score(truth, said)
    )
    assert sanction.confusion == confusion_matrix(truth, said).tolist()
    assert tasks["action"].top_2 is None
    accuracy, balanced = sanction.accuracy, sanction.balanced_accuracy
    binomial = 2 * 1.96 * (accuracy.value * (100 - accuracy.value) / 251) ** 0.5
    assert accuracy.high - accuracy.low == pytest.approx(binomial, rel=0.15)
    assert balanced.high - balanced.low > 1.5 * binomial
    assert (sanction.baseline.guess, sanction.baseline.balanced_accuracy) == ("no-card", 25)
    assert sanction.baseline.accuracy == pytest.approx(100 * truth.count(1) / 251)


def test_absent_classes_are_named_and_left_out(tmp_path, make_split):
    split = make_split(tmp_path / "Test", [TACKLE, TACKLE, HOLD], views=0)
    file = write_answers(tmp_path / "p.json", [TACKLE, TACKLE])
    words = ["evaluate", "fouls", split, "--predictions", file]
    result = json.loads(touchline(*words, "--json"))
    assert result["leaderboard_value"] == 50
    assert result["scores"]["tasks"]["sanction"]["absent"] == ["no-offence", "red-card"]
    text = touchline(*words, "--plot", tmp_path / "confusion.png")
    assert "omits the absent: no-offence, red-card" in text
    assert "counted as wrong: 1" in text
    with Image.open(tmp_path / "confusion.png") as plot:
        assert (8, 69, 148) in {colour for _, colour in plot.getcolors(100_000)}
    assert "already exists" in refusal(*words, "--plot", tmp_path / "confusion.png")


def test_a_misspelt_answer_is_wrong_and_pointed_out(tmp_path, make_split, caplog):
    split = make_split(tmp_path / "Test", [TACKLE], views=0)
    file = write_answers(tmp_path / "p.json", [("Tackling", "Offence", 3.0)])
    assert evaluate_fouls(split, predictions=file).scores.leaderboard.value == 50
    assert "('Offence', 3.0) for action 0 is no answer" in caplog.text


def test_a_file_is_scored_on_the_split_that_it_names(tmp_path, make_split):
    make_split(tmp_path / "data/Test", [HOLD], views=0)
    make_split(tmp_path / "data/Valid", [TACKLE], views=0, name="valid")
    file = write_answers(tmp_path / "p.json", [TACKLE], "valid")
    result = evaluate_fouls(tmp_path / "data", predictions=file)
    assert (result.split, result.scores.leaderboard.value) == ("valid", 100)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ('{"Actions": {"0": {"Offence": "Offence"}}}', {}, "Actions.0.Action class"),
        ('{"Actions": {}}', {}, "predicts none"),
        ("id,action", {}, "not valid JSON"),
        ('{"Actions": {}}', {"split": "valid"}, "has no valid split"),
        ('{"Actions": {}}', {"model": "fouls"}, "either --model or --predictions"),
        ('{"Actions": {}}', {"studies": ["views"]}, "need --model"),
    ],
)
def test_mistakes_are_named(tmp_path, make_split, text, options, cause):
    split = make_split(tmp_path / "Test", [TACKLE], views=0)
    (tmp_path / "p.json").write_text(text)
    with pytest.raises(TouchlineError, match=cause):
        evaluate_fouls(split, predictions=tmp_path / "p.json", **options)
