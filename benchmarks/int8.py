"""Whether the 8-bit networks keep their scores. Needs TOUCHLINE_TEST_DATA.

Usage: python benchmarks/int8.py objects | fouls | avx2

`objects` and `fouls` score a bundled model in full precision, in 8 bits, and as the half-precision
graph that a GPU is given. The CPU runs that graph here, rounding less often than a GPU would.
`avx2` runs both networks under valgrind, whose processor has AVX2 but no VNNI.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import onnx

import touchline
from touchline.formats.tackles import read_stills
from touchline.fouls.sampling import sample_view
from touchline.media import read_image
from touchline.metrics.bootstrap import bootstrap
from touchline.metrics.fouls import balanced_accuracy
from touchline.metrics.objects import Matches
from touchline.models import Network, hub, network
from touchline.objects.cells import in_blocks
from touchline.objects.datasets import find_in, open_splits

DATA = Path(os.environ["TOUCHLINE_TEST_DATA"])
RUN = """
import os, sys
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import numpy, onnxruntime
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
for graph, given in zip(sys.argv[1::2], sys.argv[2::2]):
    session = onnxruntime.InferenceSession(graph, options)
    numpy.save(given, session.run(None, {session.get_inputs()[0].name: numpy.load(given)})[0])
"""
# Sums of two products of 255 and 127 do not fit 16 bits, which is what AVX2 adds them in.
CONTROL = f"""<ir_version: 9, opset_import: ["": 20]>
    control (uint8[4, 64] x) => (int32[4, 4] y) <int8[64, 4] w = {{{"127," * 255} 127}}>
    {{ y = MatMulInteger(x, w) }}"""


def as_for_a_gpu():
    return patch.multiple(network, _obstacle_to_cuda=lambda: None, ON_CUDA=[network.CPU])


def in_full_precision(cache):
    return patch.multiple(hub, quantise=onnx.save, user_cache_path=lambda _: cache)


def objects(folder):
    from touchline.models import NETWORK_FILE
    from touchline.objects.detector import Detector
    from touchline.training.objects.centres import CentreNetwork
    from touchline.training.objects.small import export_full
    from touchline.training.objects.weights import load_weights

    small = Detector()
    load_weights(full := CentreNetwork(small.settings.backbone, pretrained=False), "objects")
    export_full(full.eval(), folder / NETWORK_FILE, np.zeros((2, 64, 80, 12), np.uint8))
    with patch.object(type(small.model), "file", lambda _, name: folder / name):
        detectors = {"full precision": Detector(), "8 bits": small}
    with as_for_a_gpu():
        detectors["a GPU's graph"] = Detector()
    pictures = open_splits(DATA / "players", DATA)["test"].read()
    for name, detector in detectors.items():
        classes = Matches(pictures, find_in(pictures, partial(detector, min_score=0))).scores()
        player, ball = classes.classes["player"], classes.classes["ball"]
        print(
            f"{name}: player AP {player.ap:.1f}, AP50 {player.ap50:.1f}; ball AP50 {ball.ap50:.1f}"
        )


def fouls(folder):
    stills = list(read_stills(DATA / "tackles/test", {}))
    truth = np.array([one.properties.offence == "offence" for one in stills], int)
    groups = [one.origin.match for one in stills]

    def score(name):
        judge = touchline.load_judge()
        read = (judge.read([judge.see(one.views[0])]).probabilities for one in stills)
        shares = np.array([one["offence"]["offence"] for one in read])
        called = (shares > 0.5).astype(int)
        accuracy = bootstrap(lambda rows: balanced_accuracy(truth[rows], called[rows]), groups)
        print(f"{name}: balanced accuracy {accuracy:.3f}", flush=True)
        return shares

    with in_full_precision(folder):
        full = score("full precision")
    print(f"  the probability moves by {np.abs(score('8 bits') - full).mean():.3f} on average")
    with as_for_a_gpu(), patch.object(hub, "user_cache_path", lambda _: folder):
        moved = np.abs(score("a GPU's graph") - full).mean()
    print(f"  the probability moves by {moved:.3f} on average")


def avx2(folder):
    judge, detector = touchline.load_judge(), touchline.load_detector()
    encoder = hub.ready_network(judge.model.file("encoder.onnx"), judge.settings.encoder.source)
    frame = read_image(min((DATA / "players/valid/images").iterdir()))[200:584, 320:960]
    still = next(iter(read_stills(DATA / "tackles/train", {}))).views[0]
    onnx.save(onnx.parser.parse_model(CONTROL), folder / "control.onnx")
    cases = {
        "control, weights of 8 bits": (folder / "control.onnx", np.full((4, 64), 255, np.uint8)),
        "objects": (detector.model.file("network.onnx"), in_blocks(frame[None].copy())),
        "fouls": (encoder, sample_view(still, judge.sampling)),
    }
    words = []
    for name, (graph, given) in cases.items():
        np.save(folder / f"{name}.npy", given)
        words += [graph, folder / f"{name}.npy"]
    subprocess.run(["valgrind", "-q", "--tool=none", sys.executable, "-c", RUN, *words], check=True)
    for name, (graph, given) in cases.items():
        here, there = Network(graph)(given)[0].astype(float), np.load(folder / f"{name}.npy")
        share = np.linalg.norm(here - there) / np.linalg.norm(here)
        print(f"{name}: the output without VNNI differs from this processor's by {share:.2%}")
    # The encoder sets its ranges as it runs, so the last bit of a float can change many roundings.
    with in_full_precision(folder):
        exact = touchline.load_judge().see(still).features
    outputs = Network(encoder)(cases["fouls"][1])[0], np.load(folder / "fouls.npy")
    here, there = (np.linalg.norm(one - exact) / np.linalg.norm(exact) for one in outputs)
    print(f"  from full precision: {here:.2%} on this processor, {there:.2%} without VNNI")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:]:
            globals()[part](Path(scratch))
