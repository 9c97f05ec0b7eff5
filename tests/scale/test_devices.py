"""Choosing a device, and the forms that networks take on it."""

import pickle

import numpy as np
import onnx
import pytest
from support import refusal

import touchline
from touchline.domain.boxes import Kind, overlaps
from touchline.media import Video
from touchline.models import Network, hub, network
from touchline.models.half import trial_graph

HAS_GPU = network.uses_gpu()
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="needs a GPU and ONNX Runtime's CUDA build")
needs_no_gpu = pytest.mark.skipif(HAS_GPU, reason="needs a machine without a GPU")


@pytest.fixture(params=["imitated", pytest.param("real", marks=needs_gpu)])
def gpu(request, monkeypatch, tmp_path):
    """Imitated, the CPU runs the graphs and batches that a GPU would be given."""
    monkeypatch.setattr(hub, "user_cache_path", lambda name: tmp_path)
    if request.param == "imitated":
        monkeypatch.setattr(network, "_obstacle_to_cuda", lambda: None)
        monkeypatch.setattr(network, "ON_CUDA", [network.CPU])


def on_both(work):
    for device in ("cpu", "cuda"):
        with touchline.on_device(device):
            result = work()
        yield result


def test_a_gpu_finds_the_players_that_the_cpu_finds(gpu, real_data):
    video = Video(real_data / "mvfoul-sample/action_0/clip_0.mp4")
    pictures = [frame.pixels for frame in video.frames_at([1, 3])]
    cpu, cuda = on_both(touchline.load_detector)
    assert cpu.batch == 1 < cuda.batch
    for pixels, found in zip(pictures, cuda.each(pictures), strict=True):
        sure = cpu(pixels, 0.7).only(Kind.PLAYER)
        assert len(sure) > 3 and overlaps(sure.xyxy, found.xyxy).max(1).min() > 0.8


def test_a_gpu_gives_the_verdict_that_the_cpu_gives(gpu, real_data):
    still = min((real_data / "tackles/train/foul").iterdir())
    cpu, cuda = on_both(lambda: touchline.judge(still).offence)
    assert cuda != cpu and cuda == pytest.approx(cpu, abs=0.1)


@needs_no_gpu
@pytest.mark.parametrize("words", [["judge", "a.mp4"], ["analyze", "--each", "."]])
def test_a_gpu_that_is_not_there_is_refused_with_what_to_install(words, tmp_path):
    (tmp_path / "a.mp4").touch()
    assert "onnxruntime-gpu" in refusal(*words, "--device", "cuda", cwd=tmp_path)


@needs_no_gpu
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_the_cuda_build_without_a_card_works_on_the_cpu(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(network.runtime(), "get_available_providers", lambda: [network.CUDA])
    monkeypatch.setattr(network, "_obstacle_to_cuda", network._obstacle_to_cuda.__wrapped__)
    (path := tmp_path / "square.onnx").write_bytes(trial_graph())
    square = pickle.loads(pickle.dumps(Network(path)))
    assert not square.on_gpu and square(np.full((1, 1, 1, 1), 3, np.float32)) == [9]
    with touchline.on_device("cuda"), pytest.raises(touchline.TouchlineError, match="driver"):
        Network(path)
    assert capsys.readouterr().out == ""


def test_an_unknown_device_is_refused():
    assert "auto, cpu, cuda" in refusal("detect", "a.mp4", "--out", "b.json", "--device", "gpu")


def largest_weight(path):
    tensors = onnx.load(path).graph.initializer
    narrow = (onnx.numpy_helper.to_array(t) for t in tensors if t.data_type == t.INT8)
    return max((np.abs(weights.astype(int)).max() for weights in narrow), default=0)


def test_no_sum_of_8_bit_products_can_saturate_without_vnni():
    """AVX2 adds two products of a byte and a weight in 16 bits, and clips what does not fit."""
    judge = touchline.load_judge()
    graphs = [path for model in touchline.bundled_models() for path in model.folder.glob("*.onnx")]
    with touchline.on_device("cpu"):
        encoder = hub.ready_network(judge.model.file("encoder.onnx"), judge.settings.encoder.source)
    largest = [weight for weight in map(largest_weight, [*graphs, encoder]) if weight]
    assert len(largest) >= 2 and 2 * 255 * max(largest) <= np.iinfo(np.int16).max
