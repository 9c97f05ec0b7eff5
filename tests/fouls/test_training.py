import copy
import logging
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from cued import balanced_accuracies, write_split
from made_up import kinetics_file
from PIL import Image
from support import touchline as run

import touchline
from touchline.domain.errors import TouchlineError
from touchline.domain.foul import Action, FoulProperties, Offence, Severity
from touchline.domain.incident import Incident
from touchline.domain.view import View
from touchline.formats.mvfoul import read_action, read_split, write_annotations
from touchline.fouls.judge import Judge
from touchline.training.fouls import inputs
from touchline.training.fouls.encoders import build_encoder
from touchline.training.fouls.examples import make_examples
from touchline.training.fouls.heads import POOLINGS, Heads
from touchline.training.fouls.recipe import Shape

SMALL = {"frames": 2, "size": (112, 70), "epochs": 6}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    root = tmp_path_factory.mktemp("cued")
    for seed, (split, count) in enumerate({"Train": 48, "Valid": 12, "Test": 12}.items()):
        write_split(root / split, count, seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inputs, "user_cache_path", lambda name: root / "cache")
        yield root


def losses(caplog):
    return [record.args[2] for record in caplog.records if ": loss" in record.msg]


@pytest.mark.parametrize("pooling", POOLINGS)
def test_each_pooling_beats_any_single_view(data, tmp_path, pooling):
    model = touchline.train_fouls(data, tmp_path / "model", pooling=pooling, **SMALL)
    judge, test = touchline.load_judge(model.folder), read_split(data / "Test").incidents
    together, *alone = balanced_accuracies(judge, test)
    assert together >= 0.9 and together > max(alone) + 0.1
    verdict = judge.verdict(test[-1].views)
    assert verdict.likeliest == test[-1].properties and verdict.sanction["red-card"] == 0
    assert pooling == "mean" or np.argmax([view.weight for view in verdict.views]) == 2


def test_a_damaged_clip_is_skipped_and_shifts_no_label(data, tmp_path, caplog):
    train = shutil.copytree(data / "Train", tmp_path / "Train")
    for clip in [*train.glob("action_0/*"), train / "action_5/clip_0.mp4"]:
        clip.write_bytes(clip.read_bytes()[:300])
    model = touchline.train_fouls([train, data / "Valid"], tmp_path / "model", **SMALL)
    assert caplog.text.count("Skipping") == 4 and "action_5" in caplog.text
    assert model.card.scores["sanction balanced accuracy, validation"] >= 0.9


def test_labels_that_the_pictures_do_not_explain_give_no_verdict(data, tmp_path):
    train = shutil.copytree(data / "Train", tmp_path / "Train")
    incidents = read_split(train).incidents
    (train / "annotations.json").unlink()
    contact = [FoulProperties(action=[Action.DIVE, Action.PUSHING][n // 12 % 2]) for n in range(48)]
    relabelled = [replace(i, properties=p) for i, p in zip(incidents, contact, strict=True)]
    write_annotations(train, relabelled, "train")
    model = touchline.train_fouls(train, tmp_path / "model", **SMALL | {"epochs": 2})
    verdict = touchline.judge(data / "Test/action_0", model=model.folder)
    assert verdict.unclear and "stands out" in verdict.reasons["action"]
    assert "not learnt" in verdict.reasons["sanction"]


def test_stills_teach_only_the_types_that_are_told_apart(data, tmp_path):
    random, rows = np.random.default_rng(0), ["group,type"]
    for number in range(42):
        pixels = random.integers(60, size=(70, 112, 3), dtype=np.uint8)
        kind = "High leg" if number >= 40 else ["tackling", "holding"][number // 2 % 2]
        pixels[..., 0] += 150 * (number % 2)
        pixels[:: 7 if number // 2 % 2 else 70, :, 1] = 255
        folder = tmp_path / "stills" / ["Clean", "Foul"][number % 2]
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / f"g{number}_0.png")
        rows.append(f"g{number}, {kind}")
    (types := tmp_path / "types.csv").write_text("\r\n".join([*rows, ",", ""]), "utf-8-sig")
    options = SMALL | {"epochs": 3, "copies": 3}
    model = touchline.train_fouls(tmp_path / "stills", tmp_path / "model", types=types, **options)
    assert touchline.load_judge(model.folder).heads["action"] == ["tackling", "holding"]
    assert model.card.scores["offence balanced accuracy, cross-validated"] > 0.9


def test_the_papers_recipe_fine_tunes_and_exports_the_encoder(data, tmp_path, caplog):
    caplog.set_level(logging.INFO, "touchline")
    options = {"encoder": "resnet", "frames": 2, "size": (96, 64), "epochs": 3, "copies": 2}
    model = touchline.train_fouls(data, tmp_path / "model", preset="paper", **options)
    assert losses(caplog)[-1] < losses(caplog)[0]
    valid = read_split(data / "Valid").incidents
    exported, *_ = balanced_accuracies(touchline.load_judge(model.folder), valid)
    assert exported == pytest.approx(
        np.mean([v for k, v in model.card.scores.items() if "validation" in k])
    )


@pytest.mark.parametrize("name", ["dinov2", "xclip", "r2plus1d", "mvit"])
def test_an_encoder_keeps_clips_apart_in_a_batch_and_as_exported(name, tmp_path):
    weights = kinetics_file(name, tmp_path / "k.pth") if name in ("r2plus1d", "mvit") else None
    encoder = build_encoder(name, (112, 64), 4, weights).eval()
    clips = torch.randint(256, (2, 4, 64, 112, 3), dtype=torch.uint8)
    with torch.no_grad():
        together, alone = encoder(clips), copy.deepcopy(encoder).for_export()(clips[1:])
    assert torch.allclose(together[1:], alone, atol=1e-3) and not together[0].equal(together[1])


@pytest.mark.parametrize("pooling", POOLINGS)
def test_padding_changes_no_answer(pooling):
    heads = Heads(6, [3], Shape(pooling=pooling)).eval()
    torch.nn.init.normal_(heads.interest)
    features, present = torch.randn(1, 4, 2, 6), torch.tensor([[1.0, 1, 0, 0]])
    weights, _, padded = heads(features, present, present)
    assert torch.allclose(padded, heads(features[:, :2], present[:, :2], present[:, :2])[2])
    assert weights[0, 2:].sum() == 0


def test_borderline_labels_are_soft_targets_that_the_paper_drops(tmp_path):
    foul = FoulProperties(Offence.BETWEEN, Action.HOLDING, Severity.NO_CARD_OR_YELLOW, contact=True)
    incidents = [Incident("0", (View(tmp_path / "clip.mp4", 3.0),), foul)]
    (example,) = make_examples(incidents, ["sanction", "contact"], soft=True)
    shares = {"no-offence": 0.5, "no-card": 0.25, "yellow-card": 0.25}
    assert example.targets == {"sanction": shares, "contact": {"yes": 1}}
    assert make_examples(incidents, ["sanction"], soft=False) == []


@pytest.mark.parametrize(
    ("split", "options", "cause"),
    [
        ("Test", {}, "never trained on"),
        ("Train", {"preset": "best"}, "choose from default, paper, stills"),
        ("Train", {"encoder": "s3d"}, "unknown encoder"),
        ("Train", {"pooling": "sum"}, "unknown pooling"),
        ("Train", {"tasks": ["cards"]}, "unknown task"),
        ("Train", {"tasks": ["handball"]}, "nothing to learn"),
        ("Train", {"seconds": 0}, "above 0"),
        ("Train", {"encoder": "mvit", "weights": "missing.pth"}, "no such file"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(data, tmp_path, split, options, cause):
    with pytest.raises(TouchlineError, match=cause):
        touchline.train_fouls(data / split, tmp_path / "model", **options)
    assert not list(tmp_path.iterdir())


def test_the_command_trains_one_task_on_crops_that_follow_the_incident(sample, tmp_path):
    action, out = sample / "action_0", tmp_path / "model"
    split = shutil.copytree(sample, tmp_path / "train")
    options = ["--task", "action=2", "--follow", "--frames", 2, "--size", 112, 70, "--epochs", 1]
    assert f"--model {out}" in run("train", "fouls", split, "--out", out, *options)
    judge, wide = touchline.load_judge(out), read_action(action).views[0]
    whole = Judge(judge.model)
    assert list(judge.heads) == ["action"]
    assert not np.allclose(judge.see(wide).features, whole.see(wide).features, atol=1)
