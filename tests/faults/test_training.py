"""Training is killed in forks of one process of its own, so that torch is imported once."""

import os
import random
import subprocess
import sys
from pathlib import Path

import child


def test_training_outlasts_kills_and_a_full_disk_and_its_cache_notices_a_changed_clip(kept):
    paths = os.pathsep.join([str(Path(child.__file__).parent), os.environ.get("PYTHONPATH", "")])
    environment = os.environ | {"PYTHONPATH": paths, "CUDA_VISIBLE_DEVICES": ""}
    subprocess.run([sys.executable, __file__, kept], env=environment, check=True)


def train(out):
    run = Run(out, "line", device="cpu")
    network, points = torch.nn.Linear(4, 1), torch.randn(32, 4)
    examples = torch.utils.data.TensorDataset(points)
    fit(network, examples, lambda net, x: net(x[0]).square().mean(), None, Schedule(3, 8, 0.1), run)
    card = ModelCard(task="line", description="", labels=[], training_data=[], licence="")
    run.finish(card, lambda folder: (folder / "weights").write_text(str(network.weight.tolist())))


def weights(model):
    return open_model(model).file("weights").read_text()


def in_a_fork(prepare, out):
    process = multiprocessing.get_context("fork").Process(target=lambda: (prepare(), train(out)))
    process.start()
    process.join()
    return process.exitcode


def check_kills(folder):
    child.kill_at_line(-1, counted := child.Outcome())
    train(folder / "unbroken")
    sys.settrace(None)
    out, chance, kills = folder / "broken", random.Random(0), 0
    while not out.exists():
        line = chance.randrange(1, counted.lines // 2)
        code = in_a_fork(partial(child.kill_at_line, line, child.Outcome()), out)
        assert code in (0, -signal.SIGKILL)
        kills += code != 0
    assert kills > 1 and weights(out) == weights(folder / "unbroken")


def check_a_full_disk(folder):
    out, (_, most) = folder / "starved", resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, most))
    try:
        with pytest.raises(TouchlineError, match="not written"):
            train(out)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
    assert not out.exists()
    train(out)
    assert weights(out) == weights(folder / "unbroken")


def check_features(folder):
    model, found = open_model(folder / "model"), []
    settings, view = model.settings(FoulSettings), View(folder / "clip.mp4", 1.0)
    for first in (0, 0, 100):
        if len(found) != 1:
            numbered.write(view.source, first=first)
        features = Features(
            model.file("encoder.onnx"), settings.encoder, settings.sampling, None, 1
        )
        features.prepare(view)
        found.append(features(view, False).tolist())
    assert found[0] == found[1] != found[2]


if __name__ == "__main__":
    import multiprocessing
    import resource
    import signal
    from functools import partial

    import numbered
    import pytest
    import torch

    from touchline import TouchlineError
    from touchline.domain.view import View
    from touchline.fouls.settings import FoulSettings
    from touchline.models import ModelCard, open_model
    from touchline.training.fouls.inputs import Features
    from touchline.training.loop import Schedule, fit
    from touchline.training.run import Run

    torch.set_num_threads(1)
    for check in (check_kills, check_a_full_disk, check_features):
        check(Path(sys.argv[1]))
