"""BMN and SoccerDB's measures: speed, size, and scores on unseen generated matches.

Usage: python benchmarks/proposals.py [matching] [metrics] [file] [train] [accuracy] [full]
`train` makes the models for the parts after it; `full` needs PyTorchVideo. Times are CPU times.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from inputs import ffmpeg
from measuring import cpu_timed
from reedits import CACHE, DATA

import touchline
from touchline.cli.reports.event_scores import print_evaluation
from touchline.domain.event import Event
from touchline.events.proposals.boundaries import Proposer
from touchline.events.proposals.window_features import Features
from touchline.formats import soccerdb_segments as table
from touchline.metrics.localisation import score_detections, score_proposals
from touchline.metrics.recognition import mean_average_precision
from touchline.training.proposals.matching import BoundaryMatching
from touchline.training.proposals.network import BMN, Sizes

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from dense_matching import dense_mask, dense_matching
from tagged import broadcasts, tagged_project, write_soccerdb

FOLDER = CACHE / "proposals"
RECOGNISER, NARROW = FOLDER / "sf-32-narrow", FOLDER / "bmn-narrow"
UNSEEN = range(100, 104)
VALIDATION_SEGMENTS, WITH_EVENTS = 31_371, 4_756  # SoccerDB's


def forward_and_backward(layer, inputs, repeats=3):
    """The output, its gradients, and the least seconds for each."""
    times = []
    for _ in range(repeats):
        output, forward = cpu_timed(layer, inputs[0])
        upstream = torch.empty_like(output).copy_(torch.linspace(0, 1, output.shape[-1]))
        gradients, backward = cpu_timed(torch.autograd.grad, output, inputs, upstream)
        times.append((forward, backward))
    return [output.detach(), *gradients], np.min(times, 0)


def matching():
    torch.manual_seed(0)
    torch.set_num_threads(1)
    layer, mask = BoundaryMatching(128, 512, 100, 32), dense_mask(100, 32)
    inputs = [torch.randn(2, 128, 100, requires_grad=True), *layer.parameters()]
    ours, our_times = forward_and_backward(layer, inputs)
    _, product_times = forward_and_backward(lambda sequence: sequence @ mask, inputs[:1])
    dense, dense_times = forward_and_backward(
        lambda sequence: dense_matching(sequence, mask, layer.convolution), inputs, 2
    )
    print("Matching and its convolution, batch of 2: {:.3f} s and {:.3f} s".format(*our_times))
    for name, times in (("alone", product_times), ("with its convolution", dense_times)):
        ratios = "{:.1f} times as long forward, {:.1f} backward".format(*times / our_times)
        print(f"  The dense mask product {name}: {times.round(2)} s, {ratios} (target: 2)")
    error = max((a - b).abs().max() / b.abs().max() for a, b in zip(ours, dense, strict=True))
    print(f"  Values and gradients differ by {error:.0e} of their largest")
    for features in (400, 2304):
        count = sum(weight.numel() for weight in BMN(features, Sizes()).parameters())
        print(f"BMN on {features} features: {count:,} parameters (the authors' on 400: 2,782,980)")


def metrics():
    random = np.random.default_rng(0)

    def spans(count, labels):
        starts = random.uniform(0, 15, (WITH_EVENTS, count))
        parts = np.stack([starts, starts + random.uniform(2, 15, starts.shape), starts / 15], -1)
        return [
            [Event(a, b, str(random.integers(labels)), a, score) for a, b, score in clip]
            for clip in parts.tolist()
        ]

    truth, shape = spans(2, 10), (VALIDATION_SEGMENTS, 11)
    for name, work, arguments in (
        ("Table 6", mean_average_precision, (random.random(shape) < 0.1, random.random(shape))),
        ("Table 7, 100 proposals a segment", score_proposals, (truth, spans(100, 1))),
        ("Detection, 10 a segment", score_detections, (truth, spans(10, 10))),
    ):
        print(
            f"{name}, at the size of SoccerDB's validation: {cpu_timed(work, *arguments)[1]:.2f} s"
        )
    answer = [random.normal(size=shape).astype("f4") for shape in ((1, 2, 100), (1, 3, 100, 100))]
    rows, match = Features(0, 0.2, np.zeros((27_000, 2304), "f2")), Event(0, 5400, "", 0)
    _, seconds = cpu_timed(Proposer(lambda _: answer, 100, 30).in_match, rows, match)
    print(f"Rescaling, blending and soft NMS over 90 minutes: {seconds:.1f} s")


def file():
    """A hundred proposals for each segment of an event, against a table of SoccerDB's size."""
    rows = [f"{n},{n // 500}.mp4,0:00:00,0:00:20,0:00:05,0:00:15,3,0" for n in range(171_191)]
    chances = np.random.default_rng(0).random((WITH_EVENTS, 100)).tolist()
    lines = (f"{n},{9 * p:.2f},{9 + 9 * p:.2f},{p}" for n, own in enumerate(chances) for p in own)
    with tempfile.TemporaryDirectory() as name:
        (Path(name) / "seg_info.csv").write_text("\n".join(rows))
        (Path(name) / "val_seg_key.csv").write_text("\n".join(map(str, range(WITH_EVENTS))))
        (path := Path(name, "p.csv")).write_text("\n".join(["seg_id,start,end,score", *lines]))
        _, seconds = cpu_timed(touchline.evaluate_proposals, name, predictions=path, split="valid")
    print(f"Reading and scoring {100 * WITH_EVENTS:,} proposals: {seconds:.0f} s")


def train():
    if not (data := FOLDER / "soccerdb").exists():
        write_soccerdb(data, broadcasts())
    if not RECOGNISER.exists():
        touchline.train_events(data, RECOGNISER, preset="sf-32-narrow")
    options = {"model": RECOGNISER, "preset": "bmn-narrow", "overwrite": True}
    _, seconds = cpu_timed(touchline.train_proposals, data, NARROW, **options)
    print(f"Training bmn-narrow on three matches of 5 minutes: {seconds:.0f} s")


def accuracy():
    """Beside spans that are drawn at random."""
    if not (data := FOLDER / "unseen").exists():
        # Named apart from the training matches, which are numbered from 0 too.
        write_soccerdb(data, broadcasts(UNSEEN.stop)[UNSEEN.start :], valid=len(UNSEEN))
        (data / "train_seg_key.csv").unlink()
        rows = table.read_segments(data / "seg_info.csv")
        for name in {row.video for row in rows}:
            (data / "videos" / name).rename(data / "videos" / f"unseen-{name}")
        rows = [row._replace(video=f"unseen-{row.video}") for row in rows]
        (data / "seg_info.csv").write_text(table.write_segments(rows))
    print_evaluation(touchline.evaluate_proposals(data, model=NARROW, predictions=guesses(data)))
    print_evaluation(touchline.evaluate_proposals(data, model=NARROW, whole=True, live=True))


def guesses(data):
    random, lines = np.random.default_rng(0), ["seg_id,label,start,end,score"]
    for row in table.read_segments(data / "seg_info.csv"):
        for label in ["goal", "shot", "foul", "corner", *[""] * 100]:
            start, end = sorted(random.uniform(row.span.start, row.span.end, 2))
            lines.append(f"{row.id},{label},{start},{end},{random.random()}")
    (path := FOLDER / "random.csv").write_text("\n".join(lines))
    return path


def full():
    """The paper's sizes, end to end. SlowFast's weights are random, so nothing is scored."""
    from pytorchvideo.models.hub import slowfast_r50

    with tempfile.TemporaryDirectory() as name:
        folder, os.environ["XDG_CACHE_HOME"] = Path(name), name
        ffmpeg("-i", DATA / "clips/wide/wide0.mp4", "-t", 3, clip := folder / "clip.mp4")
        torch.save({"model_state": slowfast_r50().state_dict()}, folder / "slowfast.pyth")
        features = touchline.import_model(folder / "slowfast.pyth", folder / "slowfast").folder
        project = tagged_project(folder / "tagged", clip, [Event(0.5, 2.5, "foul", 1.5)])
        options = {"model": RECOGNISER, "features": features, "min_examples": 1, "epochs": 1}
        model = touchline.train_proposals(project, folder / "bmn", **options)
        analysed, seconds = cpu_timed(
            touchline.analyze, clip, folder / "new", models=[model.folder]
        )
        analysed.close()
    print(f"3 s of real video take {seconds:.0f} s to analyse")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (matching, metrics, file, train, accuracy, full)}
    for name in sys.argv[1:] or parts:
        parts[name]()
