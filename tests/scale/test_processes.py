"""Two processes train together through Accelerate, beside one that caches its features on Ray.

This file is also the script that they run. Each starts once, as importing torch is slow.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from cued import write_split

import touchline
from touchline.formats.mvfoul import read_split

FOULS = "--encoder", "resnet", "--frames", "2", "--size", "64", "64", "--epochs", "3"


def start(folder, name, *words, **variables):
    from huggingface_hub.constants import HF_HOME

    environment = os.environ | variables | {"HF_HOME": HF_HOME, "OMP_NUM_THREADS": "1"}
    environment |= {"XDG_CACHE_HOME": str(folder / f"{name}-cache")}
    environment |= {"PYTHONPATH": os.pathsep.join(sys.path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    words = [sys.executable, __file__, name, *words]
    return subprocess.Popen(words, cwd=folder, env=environment, **pipes)


def on_loopback():
    interface = "lo0" if sys.platform == "darwin" else "lo"
    return {"MASTER_ADDR": "127.0.0.1", "GLOO_SOCKET_IFNAME": interface}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The folder, and what the lone process and each of the pair printed."""
    folder, pair = tmp_path_factory.mktemp("processes"), on_loopback() | {"WORLD_SIZE": "2"}
    write_split(folder / "data/Train", 8, 0)
    write_split(folder / "data/Valid", 4, 1)
    processes = [
        start(folder, "one", "--ray", "local", RAY_OVERRIDE_RESOURCES='{"CPU": 1}'),
        *(start(folder, "two", RANK=rank, LOCAL_RANK=rank, **pair) for rank in "01"),
    ]
    try:
        printed = [process.communicate(timeout=900)[0] for process in processes]
    finally:
        for process in processes:
            process.kill()
    assert [process.returncode for process in processes] == [0, 0, 0], "\n".join(printed)
    return folder, printed


def test_two_processes_take_the_steps_that_one_takes_and_resume_them(trained):
    one, two = (json.loads((trained[0] / f"{name}.json").read_bytes()) for name in ("one", "two"))
    assert one["losses"][-1] < one["losses"][0] / 2
    assert two["losses"] == pytest.approx(one["losses"], rel=0.01)
    assert two["weights"] == pytest.approx(one["weights"], abs=0.005)
    assert (one["seen"], two["seen"]) == (64, 32)


def test_a_recipe_gives_one_model_and_one_report(trained):
    folder, (_, first, second) = trained
    assert "Saved two" in first and "Saved" not in second and "epoch" not in second
    assert not list(folder.glob("*.training")) and not list(folder.glob(".*"))
    views = read_split(folder / "data/Valid").incidents[0].views
    judges = [touchline.load_judge(folder / name) for name in ("one", "two")]
    assert judges[0].heads == judges[1].heads and judges[1].verdict(views).views


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME keeps the caches apart")
def test_features_cached_on_ray_are_those_cached_without(trained):
    on_ray, without = (
        {path.name: np.load(path).tolist() for path in trained[0].glob(f"{name}-cache/**/*.npy")}
        for name in ("one", "two")
    )
    assert len(on_ray) == 36 and on_ray == without


def meet_in_a_file():
    """A launcher's meeting place listens on every interface, and looks up its peers' names."""
    import torch

    place, rank = Path("meeting").absolute().as_uri(), int(os.environ["RANK"])
    torch.distributed.init_process_group("gloo", place, world_size=2, rank=rank)


def fit_line(name):
    """A few small steps, so that another order or size of batch would end elsewhere."""
    import torch

    from touchline.training.loop import Schedule, fit
    from touchline.training.run import Run

    def loss(network, batch):
        seen.append(len(batch[0]))
        return (network(batch[0]) - batch[1]).square().mean()

    def stop_the_pair(step, done, total):
        if name == "two" and 3 < done < 4 and not stopped:
            stopped.append(done)
            raise KeyboardInterrupt

    stopped = []
    for _ in range(2):
        run, network, seen = Run(Path(f"{name}-line"), device="cpu"), torch.nn.Linear(4, 1), []
        network.unused = torch.nn.Parameter(torch.zeros(1))
        points = torch.randn(64, 4)
        examples = torch.utils.data.TensorDataset(points, points @ torch.rand(4, 1))
        with suppress(KeyboardInterrupt), touchline.on_progress(stop_the_pair):
            history = fit(network, examples, loss, None, Schedule(4, 16, 0.1), run)
            break
    if run.processes.is_main_process:
        result = {"losses": [epoch.loss for epoch in history], "seen": sum(seen[-4:])}
        Path(f"{name}.json").write_text(
            json.dumps(result | {"weights": network.weight[0].tolist()})
        )
        shutil.rmtree(run.folder)


if __name__ == "__main__":
    from touchline.cli import main

    _, name, *options = sys.argv
    if name == "two":
        meet_in_a_file()
    fit_line(name)
    sys.argv[1:] = "train", "fouls", "data", "--out", name, "--device", "cpu", *FOULS, *options
    main()
