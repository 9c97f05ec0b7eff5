"""The full-size networks, against PyTorchVideo and timm."""

import numpy as np
import pytest
import timm
import torch
from pytorchvideo.layers.nonlocal_net import create_nonlocal
from pytorchvideo.models.hub import i3d_r50, slowfast_r50
from torch.nn import functional

import touchline
from touchline.domain.errors import ModelError
from touchline.events.recognition.clips import read_masks, read_pictures
from touchline.events.recognition.recogniser import Recogniser
from touchline.media import Video
from touchline.models import Network
from touchline.models.hub import weights_file
from touchline.training.device import mixed_precision
from touchline.training.recognition import weights
from touchline.training.recognition.network import ClipNetwork
from touchline.training.recognition.presets import PRESETS


def unsettled(network):
    """Batch normalisation as after training: no scale of 0 or 1 hides a mistake."""
    torch.manual_seed(0)
    for name, layer in network.named_modules():
        if isinstance(layer, torch.nn.BatchNorm3d):
            layer.weight.data.uniform_(*((0.1, 0.4) if name.endswith("norm_c") else (0.7, 1.3)))
            layer.bias.data.normal_(0, 0.1)
            layer.running_mean.normal_(0, 0.1)
            layer.running_var.uniform_(0.7, 1.3)
    return network.eval()


def as_kinetics(clip):
    return ((torch.as_tensor(clip) / 255 - 0.45) / 0.225).permute(3, 0, 1, 2)[None]


@pytest.fixture(scope="module")
def kinetics(tmp_path_factory):
    """PyTorchVideo's SlowFast with random weights, saved as its published checkpoint is."""
    theirs, path = unsettled(slowfast_r50()), tmp_path_factory.mktemp("kinetics") / "SLOWFAST.pyth"
    torch.save({"model_state": theirs.state_dict()}, path)
    return theirs, path


@pytest.fixture(scope="module")
def real_clip(real_data):
    return Video(sorted((real_data / "clips/wide").glob("*.mp4"))[0])


@pytest.mark.parametrize(
    ("preset", "millions", "digits"), [("sf-32", 34.57, 2), ("sf-64", 34.57, 2), ("nl-32", 35.4, 1)]
)
def test_parameter_counts_are_the_published_ones(preset, millions, digits):
    with torch.device("meta"):
        network = ClipNetwork(PRESETS[preset], 400)
    assert round(sum(each.numel() for each in network.parameters()) / 1e6, digits) == millions


def test_imported_slowfast_gives_pytorchvideos_logits_on_a_real_clip(kinetics, real_clip, tmp_path):
    theirs, path = kinetics
    model = touchline.import_model(path, tmp_path / "model")
    clip = read_pictures(real_clip, PRESETS["sf-32"].times(real_clip.span), 224)
    fast = as_kinetics(clip)
    with torch.no_grad():
        wanted = theirs([fast[:, :, torch.linspace(0, 31, 8).long()], fast]).numpy()
    network = Network(model.file("network.onnx"))
    features, logits = network(clip[None])
    assert features.shape == (1, 2304) and abs(logits - wanted).max() < 1e-4
    assert abs(network(255 - clip[None])[1] - wanted).max() > 1e-3  # they depend on the clip

    assert Recogniser(model).labels == []
    with pytest.raises(ModelError, match="knows no events"):
        touchline.analyze(real_clip.path, tmp_path / "project", models=[model.folder])


def test_non_local_i3d_is_pytorchvideos_i3d_with_its_non_local_blocks(tmp_path):
    theirs, ours = unsettled(i3d_r50()), ClipNetwork(PRESETS["nl-32"], 1).eval()
    torch.save({"model_state": theirs.state_dict()}, tmp_path / "I3D.pyth")
    weights.take_backbone(ours, weights.read_kinetics(tmp_path / "I3D.pyth"), "does not fit")
    for stage, block, width in [(1, 3, 512), (1, 1, 512), *((2, n, 1024) for n in (5, 3, 1))]:
        added = unsettled(create_nonlocal(dim_in=width, dim_inner=width // 2, pool_size=(1, 2, 2)))
        theirs.blocks[stage + 2].res_blocks.insert(block + 1, added)
        own = {name.removeprefix("conv_"): each for name, each in added.state_dict().items()}
        ours.streams[0].attention[f"{stage}_{block}"].load_state_dict(own)
    clip = torch.randint(256, (8, 64, 64, 3), dtype=torch.uint8)
    with torch.no_grad():
        wanted = torch.nn.Sequential(*theirs.blocks[:-1])(as_kinetics(clip)).mean((2, 3, 4))
        torch.testing.assert_close(ours(clip[None])[0], wanted, atol=1e-3, rtol=1e-3)


def test_inflated_slowfast_starts_as_timms_resnet_on_each_frame():
    ours = ClipNetwork(PRESETS["sf-32"], 1).eval()
    weights.inflate_imagenet(ours)
    flat = timm.create_model("resnet50.a1_in1k", checkpoint_path=weights_file(weights.IMAGENET))
    mean, deviation = (torch.tensor(flat.pretrained_cfg[key]) for key in ("mean", "std"))
    clip = torch.randint(256, (8, 64, 64, 3), dtype=torch.uint8)
    with torch.no_grad():
        frames = ((clip[[0, 7]] / 255 - mean) / deviation).permute(0, 3, 1, 2)
        wanted = flat.eval().forward_features(frames).mean((0, 2, 3))
        torch.testing.assert_close(ours(clip[None])[0][0, :2048], wanted, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize(
    ("preset", "method"), [("sf-64", "mt-hl-branch"), ("nl-32", None), ("mrts", None)]
)
def test_a_full_size_network_takes_a_step_on_a_real_clip(preset, method, real_clip):
    """At 64 pixels, to be quick. benchmarks/recognition.py takes each preset's at 224."""
    settings = PRESETS[preset].model_copy(update={"side": 64, "method": method})
    times = settings.times(real_clip.span)
    clip = read_pictures(real_clip, times, settings.side)
    if settings.masks:
        masks = read_masks(real_clip, times[::8], settings.side, touchline.load_detector())
        assert 0.005 < masks[..., 0].mean() < 0.3
        clip = np.concatenate([clip, masks.repeat(8, 0)], -1)
    network = ClipNetwork(settings, 11).to(memory_format=torch.channels_last_3d)
    network.dropout.eval()
    weights.inflate_imagenet(network)

    def loss():
        with mixed_precision(torch.device("cpu")):
            logits = network(torch.from_numpy(clip)[None])[1].float()
        return functional.binary_cross_entropy_with_logits(logits, torch.ones_like(logits))

    (before := loss()).backward()
    assert all(each.grad.isfinite().all() for each in network.parameters())
    assert all(stream.main.conv1.weight.grad.any() for stream in network.streams)
    torch.optim.AdamW(network.parameters(), 1e-4, fused=True).step()
    with torch.no_grad():
        assert loss() < before


def test_weights_of_another_network_are_refused(kinetics, soccerdb, tmp_path):
    torch.save({"conv1.weight": torch.zeros(1)}, tmp_path / "flat.pth")
    (tmp_path / "cut.pyth").write_bytes(kinetics[1].read_bytes()[:5000])
    for file, cause in [
        (kinetics[1], r"does not fit sf-32-narrow: main.conv1.weight has the shape \(64,"),
        (tmp_path / "flat.pth", "not in PyTorchVideo's layout"),
        (tmp_path / "cut.pyth", "not a checkpoint, or cut off"),
        (tmp_path / "absent.pyth", "no such file"),
    ]:
        with pytest.raises(ModelError, match=cause):
            touchline.train_events(soccerdb, tmp_path / "new", preset="sf-32-narrow", weights=file)
    assert not list(tmp_path.glob("new*"))
