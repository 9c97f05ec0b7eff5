"""Training detectors. That the paper's two learn real frames is shown by a benchmark."""

import json

import numpy as np
import pytest
import torch
import torchvision
from PIL import Image, ImageDraw
from support import touchline

from touchline import TouchlineError, evaluate_objects, load_detector, train_objects
from touchline.domain.boxes import Boxes, Kind
from touchline.objects.detector import DetectorSettings
from touchline.training.objects.centres import centre_loss, collate_crops
from touchline.training.objects.crops import Crop
from touchline.training.objects.paper import build_paper, collate_pictures
from touchline.training.objects.presets import PRESETS
from touchline.training.objects.weights import load_weights

PLAYER = Boxes.of([20, 10, 40, 55])


@pytest.fixture
def strips(tmp_path):
    """A YOLO set of three low pictures, which stay cheap at the paper's width."""
    folder = tmp_path / "strips"
    folder.mkdir()
    (folder / "classes.txt").write_text("player")
    for index in range(3):
        picture = Image.new("RGB", (1333, 40), (60, 130, 50))
        ImageDraw.Draw(picture).rectangle((657, 4, 677, 36), "red")
        picture.save(folder / f"{index}.png")
        (folder / f"{index}.txt").write_text("0 0.5 0.5 0.015 0.8")
    return folder


def test_fine_tuning_gives_a_model_that_detect_runs(real_data, tmp_path):
    data, model = tmp_path / "few", tmp_path / "mine"
    data.mkdir()
    (data / "classes.txt").write_text("football\ngoalkeeper\nplayer\nreferee")
    for picture in sorted((real_data / "players/train/images").iterdir())[::50]:
        labels = real_data / "players/train/labels" / f"{picture.stem}.txt"
        for file in (picture, labels):
            (data / file.name).write_bytes(file.read_bytes())
    options = "--preset", "fine-tune", "--epochs", 1, "--crops", 64
    assert "touchline detect" in touchline("train", "objects", data, "--out", model, *options)
    card = json.loads((model / "model.json").read_text())
    assert card["labels"] == ["player", "ball"]
    assert card["training_data"] == ["few", "Started from the weights of objects"]
    assert evaluate_objects(data, model=model).classes["player"].ap > 55


@pytest.mark.parametrize("preset", ["retinanet", "faster-rcnn"])
def test_the_papers_presets_train_save_and_run_on_any_backbone(preset, strips, tmp_path):
    options = {"backbone": "test_resnet", "pretrained": False, "epochs": 1}
    model = train_objects(strips, tmp_path / "model", preset=preset, **options)
    detector = load_detector(model.folder)
    assert (detector.settings.design, detector.kinds) == (preset, [Kind.PLAYER])
    boxes = detector(np.zeros((20, 666, 3), np.uint8), 0)
    assert (boxes.xyxy <= (666, 20, 666, 20)).all()


def crop(kinds):
    pixels = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
    return Crop(pixels, PLAYER, Boxes.of(), frozenset(kinds))


@pytest.mark.parametrize("name", ["retinanet", "faster-rcnn"])
def test_the_full_size_networks_learn_but_not_what_is_unlabelled(name):
    preset = PRESETS[name]
    settings = DetectorSettings(design=preset.design, backbone=preset.backbone, whole_frames=True)
    network = build_paper(settings, pretrained=False)
    sum(network.losses(*collate_pictures([crop([Kind.PLAYER])])).values()).backward()
    assert network.backbone.body.conv1.weight.grad.abs().sum() > 0
    if name == "retinanet":
        _, player, ball, goal = network.head.classification_head.cls_logits.bias.grad.view(-1, 4).T
        assert player.any() and not ball.any() and not goal.any()
    else:  # what is not labelled rises and falls with the background
        background, player, ball, goal = network.roi_heads.box_predictor.cls_score.bias.grad
        assert player > 0 > max(background, ball, goal)


@pytest.mark.parametrize("design", ["retinanet", "faster-rcnn"])
def test_a_picture_is_seen_at_the_same_size_in_training_and_in_use(design):
    network = build_paper(DetectorSettings(design=design, backbone="test_resnet"), pretrained=False)
    pictures, _ = collate_pictures([crop(Kind)])
    sizes = [network.train(mode).transform(pictures)[0].image_sizes for mode in (True, False)]
    assert sizes == [[(64, 64)]] * 2


def test_the_small_network_learns_no_background_for_what_is_unlabelled():
    cells = torch.zeros(1, 16, 16, 18, requires_grad=True)
    centre_loss(lambda _: cells, collate_crops([crop([Kind.PLAYER, Kind.BALL])])).backward()
    assert [bool(cells.grad[..., kind].any()) for kind in Kind] == [True, True, False]


def test_torchvisions_coco_weights_load_but_for_the_classes(tmp_path):
    theirs = torchvision.models.detection.retinanet_resnet50_fpn(weights_backbone=None)
    torch.save(theirs.state_dict(), tmp_path / "coco.pth")
    settings = DetectorSettings(design="retinanet", backbone="resnet50", whole_frames=True)
    ours = build_paper(settings, pretrained=False)
    load_weights(ours, str(tmp_path / "coco.pth"))
    stored = theirs.state_dict()
    fresh = [name for name, own in ours.state_dict().items() if not own.equal(stored[name])]
    assert [name.rsplit(".", 2)[1] for name in fresh] == ["cls_logits"] * 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"preset": "yolo"}, "choose from small, fine-tune"),
        ({"preset": "retinanet", "backbone": "nonesuch"}, "nonesuch"),
        ({"backbone": "test_efficientnet", "pretrained": False}, "needs a ResNet"),
        ({"preset": "retinanet-small", "weights": "objects"}, "another design"),
        ({"weights": __file__}, "not a checkpoint"),
    ],
)
def test_a_mistake_is_named_before_training(options, cause, strips, tmp_path):
    with pytest.raises(TouchlineError, match=cause):
        train_objects(strips, tmp_path / "model", **options)
    assert not (tmp_path / "model").exists()
