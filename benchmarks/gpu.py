"""Training throughput on one card: Touchline beside the reference VARS method.

Usage: python benchmarks/gpu.py [--device cuda] [--batch 8] [--steps 120] [--workers N]
To try it on a CPU: python benchmarks/gpu.py --device cpu --side 32 --batch 2 --steps 2

The reference is rebuilt here from its description: MViTv2-S in full precision on two views an
incident, each decoded whole to RGB at every step, then cut to 16 frames, scaled and cropped to a
square. Both sides get the same real clips, batch and number of loading processes, start from random
weights, and do without augmentation.
"""

import argparse
import itertools
import os
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset
from torchvision.models.video import mvit_v2_s
from torchvision.transforms import functional

import touchline
from touchline.formats.mvfoul import read_split
from touchline.fouls.settings import Sampling
from touchline.training.device import loading_workers, torch_device
from touchline.training.fouls.encoders import MViT
from touchline.training.fouls.examples import find_classes, make_examples
from touchline.training.fouls.inputs import Pictures
from touchline.training.fouls.learner import FEWEST_STEPS, Learner
from touchline.training.fouls.recipe import PRESETS
from touchline.training.run import Run

FRAMES = [63, 65, 66, 68, 69, 71, 72, 74, 75, 77, 78, 80, 81, 83, 84, 86]
VIEWS, LOGITS, TARGET = 2, 400, 2.0


class Timed(Exception):
    """Ends a run once enough steps have been timed."""


class Stopwatch:
    """Call it after each step. It leaves out a first quarter more, in which kernels are chosen."""

    def __init__(self, options):
        self.options, self.marks, self.steps = options, [], itertools.count(1)
        self.first = options.steps // 4 + 1
        self.last = self.first + options.steps

    def __call__(self, *_):
        if (step := next(self.steps)) in (self.first, self.last):
            if torch_device(self.options.device).type == "cuda":
                torch.cuda.synchronize()
            self.marks.append(time.perf_counter())
        if step == self.last:
            raise Timed

    def views_a_second(self):
        return self.options.steps * self.options.batch * VIEWS / (self.marks[1] - self.marks[0])


class WholeClips(Dataset):
    def __init__(self, examples, side):
        self.examples, self.side = examples, side

    def __len__(self):
        return len(self.examples)

    def __getitem__(self, index):
        return torch.stack([self.clip(view.source) for view in self.examples[index].views])

    def clip(self, path):
        with av.open(path) as file:
            whole = np.stack([frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)])
        frames = torch.from_numpy(whole[FRAMES]).permute(0, 3, 1, 2)
        frames = functional.resize(frames, [self.side * 8 // 7], antialias=False)
        return ((functional.center_crop(frames, [self.side]) / 255 - 0.45) / 0.225).transpose(0, 1)


def reference(examples, options, stopwatch):
    device, encoder = torch_device(options.device), mvit_v2_s()
    encoder.pos_encoding.spatial_size = (options.side // 4,) * 2
    trunk, *heads = (
        nn.Sequential(nn.LayerNorm(LOGITS), nn.Linear(LOGITS, LOGITS), nn.Linear(LOGITS, width))
        for width in (LOGITS, 4, 8)
    )
    network = nn.ModuleList([encoder, trunk, *heads]).to(device).train()
    optimizer = torch.optim.AdamW(network.parameters(), 1e-4, eps=1e-7, weight_decay=1e-3)
    clips = WholeClips(examples, options.side)
    pinned = device.type == "cuda"
    for batch in DataLoader(clips, options.batch, num_workers=options.workers, pin_memory=pinned):
        views = encoder(batch.to(device).flatten(0, 1)).unflatten(0, batch.shape[:2])
        pooled, classes = trunk(views.amax(1)), torch.zeros(len(batch), device=device).long()
        optimizer.zero_grad()
        sum(nn.functional.cross_entropy(head(pooled), classes) for head in heads).backward()
        optimizer.step()
        stopwatch()


def ours(examples, options, stopwatch, width):
    """The `paper` preset, through the code that `train fouls` runs."""
    recipe, size = PRESETS["paper"], (width, options.side)
    recipe = replace(recipe, schedule=replace(recipe.schedule, batch_size=options.batch))
    network = mvit_v2_s()
    network.head = nn.Identity()
    inputs = Pictures(Sampling.even(recipe.frames, recipe.seconds, size, False), None, False)
    classes = find_classes(examples, list(recipe.tasks))
    with tempfile.TemporaryDirectory() as folder, touchline.on_progress(stopwatch):
        run = Run(Path(folder, "model"), device=options.device, workers=options.workers)
        learner = Learner(recipe, classes, inputs, MViT(network, size, recipe.frames), run)
        learner.fit(examples, [], "network")


def throughput(method, options, *arguments):
    sample = read_split(Path(os.environ["TOUCHLINE_TEST_DATA"], "mvfoul-sample")).incidents
    known = make_examples(sample, list(PRESETS["paper"].tasks), soft=True)
    pairs = itertools.cycle(replace(one, views=one.views[:VIEWS]) for one in known)
    stopwatch = Stopwatch(options)
    examples = list(itertools.islice(pairs, max(stopwatch.last, FEWEST_STEPS) * options.batch))
    with suppress(Timed):
        method(examples, options, stopwatch, *arguments)
    return stopwatch.views_a_second()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--device", default="cuda")
    for name, default in {"batch": 8, "steps": 120, "side": 224, "workers": None}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    options.workers = loading_workers(options.workers, options.device)
    on_gpu = torch_device(options.device).type == "cuda"
    print(torch.cuda.get_device_name() if on_gpu else "On the CPU: this says nothing of a GPU")
    theirs = throughput(reference, options)
    print(f"The reference method: {theirs:.1f} views a second")
    same = throughput(ours, options, options.side)
    print(f"Touchline, as many pixels: {same:.1f}, {same / theirs:.2f} times (target {TARGET})")
    wide = throughput(ours, options, options.side * 398 // 224)
    print(f"Touchline, the preset's uncropped frames: {wide:.1f}, {wide / theirs:.2f} times")


if __name__ == "__main__":
    try:
        main()
    except touchline.TouchlineError as error:
        raise SystemExit(error) from None
