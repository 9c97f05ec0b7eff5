"""Fetching, caching and distrusting models. The hub is a server of the test's own, on loopback."""

import hashlib
import http.server
import json
import os
import pickle
import shutil
import socket
import threading

import child
import numpy as np
import onnx
import pytest
from safetensors.numpy import save, save_file

import touchline
from touchline.domain.errors import ModelError
from touchline.models import hub

SOURCE = hub.HubSource(repository="example/encoder", revision="1" * 40)


def tensors(graph):
    model = onnx.load(graph)
    return model, {tensor.name: tensor for tensor in model.graph.initializer}


@pytest.fixture
def weights(kept, tmp_path, monkeypatch):
    """Takes the projection out of the kept model's encoder, and gives it as the hub's file."""
    graph, card = kept / "model/encoder.onnx", kept / "model/model.json"
    stored = {"weight": onnx.numpy_helper.to_array(tensors(graph)[1]["projection"])}
    save_file(stored, tmp_path / hub.WEIGHTS_FILE)
    monkeypatch.setenv(hub.FOLDER_VARIABLE, str(tmp_path))
    hub.strip_weights(graph, SOURCE)
    described = json.loads(card.read_text())
    described["settings"]["encoder"]["source"] = SOURCE.model_dump()
    card.write_text(json.dumps(described))
    return save(stored)


@pytest.fixture
def point_hub_at(weights, tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.upper().startswith(("HF_", "HUGGING")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    monkeypatch.delenv(hub.FOLDER_VARIABLE)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    return lambda port: monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{port}")


@pytest.fixture
def downloads(weights, point_hub_at):
    """Serves the weights, and lists each download of them."""
    asked = []

    class Hub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if self.path.endswith(hub.WEIGHTS_FILE) else 404)
            self.send_header("X-Repo-Commit", SOURCE.revision)
            self.send_header("ETag", hashlib.sha256(weights).hexdigest())
            self.send_header("Content-Length", len(weights))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(weights)
            asked.extend([self.path] * self.path.endswith(hub.WEIGHTS_FILE))

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        point_hub_at(server.server_port)
        yield asked
        server.shutdown()


def judging(kept):
    return "judge", kept / "match.mp4", "--contact", 20, "--speed", 1, "--model", kept / "model"


def test_two_processes_fetch_once_and_then_none_connects(kept, downloads, cache):
    waits = [child.start(*judging(kept), "--json") for _ in range(2)]
    first, second = (wait() for wait in waits)
    assert (first.error, second.error) == (None, None) and first.printed == second.printed
    assert json.loads(first.printed)["offence"] == pytest.approx(0.555, abs=0.01)
    assert len(downloads) == len(list(cache.rglob("*.onnx"))) == 1
    assert set(first.addresses + second.addresses) == {"127.0.0.1"}
    again = child.run(*judging(kept), "--json")
    assert (again.printed, again.addresses) == (first.printed, [])


@pytest.mark.parametrize(
    "words",
    [
        "analyze {0}/match.mp4 --out {0}/new",
        "highlights {0}/project --minutes 0.2 --out {0}/reel.mp4",
        "detect {0}/match.mp4 --rate 0.01 --out {0}/boxes.json",
        "judge {0}/project --model {0}/model",
        "export {0}/project --out {0}/all.json",
        "inspect {0}/match.mp4",
        "models list",
    ],
)
def test_no_command_opens_a_connection(kept, words):
    outcome = child.run(*(word.format(kept) for word in words.split()))
    assert (outcome.error, outcome.addresses) == (None, [])


def test_without_the_hub_judge_says_what_to_fetch_and_where_to_put_it(
    kept, weights, point_hub_at, tmp_path, monkeypatch
):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        point_hub_at(closed.getsockname()[1])
        outcome = child.run(*judging(kept))
    for word in (SOURCE.repository, hub.WEIGHTS_FILE, hub.FOLDER_VARIABLE):
        assert word in outcome.error
    assert len(outcome.logged.splitlines()) <= 1, outcome.logged
    (tmp_path / "fetched").mkdir()
    (tmp_path / "fetched" / hub.WEIGHTS_FILE).write_bytes(weights)
    monkeypatch.setenv(hub.FOLDER_VARIABLE, str(tmp_path / "fetched"))
    outcome = child.run(*judging(kept))
    assert (outcome.error, outcome.addresses) == (None, [])


def offence(kept):
    return touchline.judge(kept / "match.mp4", [20], [1], kept / "model").offence


def test_the_cache_notices_a_changed_network(kept, weights):
    before = offence(kept)
    model = onnx.load(kept / "model/encoder.onnx")
    next(node for node in model.graph.node if node.op_type == "Sub").op_type = "Mul"
    onnx.save(model, kept / "model/encoder.onnx")
    assert abs(offence(kept) - before) > 0.02


def test_a_network_that_is_a_link_out_of_its_folder_is_refused(kept):
    (kept / "model/heads.onnx").symlink_to(shutil.move(kept / "model/heads.onnx", kept))
    with pytest.raises(ModelError, match=r"no file heads\.onnx"):
        offence(kept)


@pytest.mark.parametrize("filled", [False, True])
@pytest.mark.parametrize("relative", [False, True])
def test_a_network_neither_reads_nor_writes_outside_its_folder(kept, request, filled, relative):
    if filled:
        request.getfixturevalue("weights")
    outside = kept / "outside.bin"
    outside.write_bytes(content := np.float32(110).tobytes())
    model, named = tensors(kept / "model/encoder.onnx")
    named["grey"].data_location = onnx.TensorProto.EXTERNAL
    named["grey"].ClearField("raw_data")
    place = "../outside.bin" if relative else str(outside)
    for key, value in (("location", place), ("length", "4")):
        named["grey"].external_data.add(key=key, value=value)
    (kept / "model/encoder.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(ModelError):
        offence(kept)
    assert outside.read_bytes() == content


class Marker:
    """Unpickling it makes a folder."""

    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize("name", ["model/heads.onnx", "model/model.json", "../model.safetensors"])
def test_a_pickle_in_the_place_of_any_file_is_not_run(kept, weights, name):
    (kept / name).write_bytes(pickle.dumps(Marker(kept / "ran")))
    with pytest.raises(ModelError):
        offence(kept)
    assert not (kept / "ran").exists()


def test_a_network_that_does_not_fit_its_card_is_named(kept):
    card = json.loads((kept / "model/model.json").read_text())
    card["settings"]["sampling"]["size"] = [32, 32]
    (kept / "model/model.json").write_text(json.dumps(card))
    with pytest.raises(ModelError, match=r"encoder\.onnx: the network cannot be run"):
        offence(kept)
