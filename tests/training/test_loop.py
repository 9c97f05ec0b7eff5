import numpy as np
import pytest
import torch
from torch.utils.data import TensorDataset

from touchline import TouchlineError, on_progress
from touchline.models import ModelCard, Network
from touchline.training.export import export_network
from touchline.training.loop import Schedule, fit
from touchline.training.run import Run

POINTS = torch.randn(256, 4, generator=torch.Generator().manual_seed(0))
TARGETS = POINTS @ torch.tensor([[1.0], [-2.0], [0.5], [0.0]])
CARD = ModelCard(task="line", description="", labels=[], training_data=[], licence="")


def train(out, validate=None, epochs=6, **options):
    run = Run(out, "line", **options)
    network = torch.nn.Sequential(torch.nn.Dropout(0.01), torch.nn.Linear(4, 1))
    history = fit(
        network,
        TensorDataset(POINTS, TARGETS),
        lambda network, batch: (network(batch[0]) - batch[1]).square().mean(),
        validate
        or (
            lambda network: (
                -(network(POINTS.to(network[1].bias.device)).cpu() - TARGETS).square().mean()
            )
        ),
        Schedule(epochs, 16, 0.15),
        run,
    )
    model = run.finish(CARD, lambda to: export_network(network, [POINTS], to / "n.onnx", [[0]]))
    return Network(model.file("n.onnx"))(POINTS.numpy())[0], history


def interrupt(step, done, total):
    if done > 3.5:
        raise KeyboardInterrupt


def test_an_interrupted_run_ends_as_an_unbroken_one(tmp_path):
    whole, history = train(tmp_path / "whole")
    assert np.abs(whole - TARGETS.numpy()).mean() < 0.1
    with pytest.raises(KeyboardInterrupt), on_progress(interrupt):
        train(tmp_path / "broken")
    assert not (tmp_path / "broken").exists()
    with pytest.raises(TouchlineError, match="other data or settings"):
        train(tmp_path / "broken", epochs=7)
    steps = []
    with on_progress(lambda step, done, total: steps.append(done)):
        resumed, resumed_history = train(tmp_path / "broken")
    assert min(steps) > 3 and resumed_history == history and (resumed == whole).all()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]
    assert (tmp_path / "whole/network-curves.png").exists()


def test_the_best_epoch_is_kept(tmp_path):
    seen = []

    def second_is_best(network):
        seen.append(network(POINTS.to(network[1].bias.device)).cpu().numpy())
        return len(seen) == 2

    kept, _ = train(tmp_path / "model", second_is_best)
    assert kept == pytest.approx(seen[1], abs=1e-4)


def test_a_folder_of_the_users_is_never_replaced(tmp_path):
    with pytest.raises(TouchlineError, match="not a model"):
        train(tmp_path, overwrite=True)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_a_gpu_that_is_not_there_is_refused(tmp_path):
    with pytest.raises(TouchlineError, match=r"--device cuda: .*(driver|CUDA build)"):
        train(tmp_path / "model", device="cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_is_used_unasked_and_gives_a_model_for_the_cpu(tmp_path):
    devices = []

    def validate(network):
        devices.append(network[1].bias.device.type)
        return len(devices)

    found, _ = train(tmp_path / "model", validate)
    assert set(devices) == {"cuda"} and np.abs(found - TARGETS.numpy()).mean() < 0.1
