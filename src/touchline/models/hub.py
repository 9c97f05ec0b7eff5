"""Networks built on others' pretrained weights, without shipping those weights.

A model keeps only the graph. At first use the graph is filled from the safetensors file on the
Hugging Face hub, quantised and cached. After that nothing is fetched.
"""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from platformdirs import user_cache_path
from pydantic import BaseModel

from touchline.domain.errors import ModelError
from touchline.models.network import runtime, uses_gpu
from touchline.system.output import whole

if TYPE_CHECKING:
    import onnx

log = logging.getLogger(__name__)

WEIGHTS_FILE = "model.safetensors"
FOLDER_VARIABLE = "TOUCHLINE_PRETRAINED"
# Raise it when `quantise` changes, so that older networks in the cache are not used.
CACHE_FORMAT = 1


class HubSource(BaseModel, frozen=True):
    """A repository on the hub, at one commit."""

    repository: str
    revision: str


def keep_hub_quiet() -> None:
    """Call before importing the hub's client, which reads its switches once."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


def ready_network(graph: Path, source: HubSource | None) -> Path:
    """The file to run: `graph` itself, or with a `source`, a filled copy for the chosen device."""
    if source is None:
        return graph
    digest = hashlib.sha256(graph.read_bytes()).hexdigest()[:20]
    narrow, kind = (_halve, "-half") if uses_gpu() else (quantise, "")
    path = user_cache_path("touchline") / "networks" / f"{digest}-{CACHE_FORMAT}{kind}.onnx"
    if not path.is_file():
        from filelock import FileLock

        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.is_file():
                log.info("Preparing %s; this happens once", source.repository)
                filled = _fill(graph, weights_file(source))
                with whole(path) as draft:
                    try:
                        narrow(filled, draft)
                    except Exception as error:  # ONNX's errors share no narrower base.
                        raise ModelError(f"{graph}: cannot be prepared: {error}") from error
    return path


def weights_file(source: HubSource) -> Path:
    """The weights, from the folder that the user names or else from the hub."""
    if folder := os.environ.get(FOLDER_VARIABLE):
        places = [Path(folder, source.repository, WEIGHTS_FILE), Path(folder, WEIGHTS_FILE)]
        if found := next(filter(Path.is_file, places), None):
            return found
        raise ModelError(f"{places[1]}: no such file; it should be that of {source.repository}")
    keep_hub_quiet()
    import huggingface_hub as client

    file, revision = (source.repository, WEIGHTS_FILE), source.revision
    try:
        if not client.try_to_load_from_cache(*file, revision=revision):
            # Without a connection the download would try again and again for half a minute.
            client.get_hf_file_metadata(client.hf_hub_url(*file, revision=revision), timeout=60)
        return Path(client.hf_hub_download(*file, revision=revision))
    except Exception as error:  # The client's and its transport's errors share no narrower base.
        raise ModelError(
            f"{source.repository}: cannot be fetched from the Hugging Face hub; connect once, or "
            f"put its {WEIGHTS_FILE} (of revision {revision[:7]}) in a folder and set "
            f"{FOLDER_VARIABLE} to that folder"
        ) from error


def strip_weights(graph: Path, source: HubSource) -> None:
    """Replace each tensor that `source` holds with its name there and a checksum.

    Tensors are matched by content, because exporters rename and transpose them.
    """
    import onnx

    names = {
        _checksum(layout): name
        for name, tensor in _read_weights(weights_file(source)).items()
        for layout in _layouts(tensor)
    }
    model = onnx.load(graph)
    for tensor in model.graph.initializer:
        checksum = _checksum(onnx.numpy_helper.to_array(tensor))
        if checksum in names:
            tensor.ClearField("raw_data")
            tensor.metadata_props.add(key="name", value=names[checksum])
            tensor.metadata_props.add(key="checksum", value=checksum)
    onnx.save(model, graph)


def quantise(model: "onnx.ModelProto", path: Path) -> None:
    """Save `model` with its dense layers in 8-bit integers, which run about twice as fast."""
    runtime()
    from onnxruntime.quantization import quantize_dynamic

    stacks = {tensor.name for tensor in model.graph.initializer if len(tensor.dims) > 2}
    not_dense = [node.name for node in model.graph.node if stacks.intersection(node.input)]
    with without_advice():
        # A reduced range cannot overflow on processors without VNNI, so all give the same answer.
        quantize_dynamic(
            model, path, ["MatMul"], per_channel=True, reduce_range=True, nodes_to_exclude=not_dense
        )


@contextmanager
def without_advice() -> Iterator[None]:
    """The quantiser advises through the root logger, which would then set up a handler for good."""
    logging.root.addHandler(silence := logging.NullHandler())
    try:
        yield
    finally:
        logging.root.removeHandler(silence)


def _halve(model: "onnx.ModelProto", path: Path) -> None:
    from touchline.models.half import in_half_precision

    path.write_bytes(in_half_precision(model).SerializeToString())


def _fill(graph: Path, weights: Path) -> "onnx.ModelProto":
    import onnx
    from google.protobuf.message import DecodeError

    try:
        model = onnx.load(graph, load_external_data=False)
    except DecodeError as error:
        raise ModelError(f"{graph}: the network cannot be loaded: {error}") from error
    stored = _read_weights(weights)
    for tensor in model.graph.initializer:
        if wanted := {entry.key: entry.value for entry in tensor.metadata_props}:
            layouts = _layouts(stored[wanted["name"]]) if wanted["name"] in stored else []
            matches = [layout for layout in layouts if _checksum(layout) == wanted["checksum"]]
            if not matches:
                raise ModelError(f"{weights}: not the weights that this model was trained with")
            tensor.raw_data = matches[0].tobytes()
    return model


def _read_weights(path: Path) -> dict[str, np.ndarray]:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        return load_file(path)
    except (SafetensorError, TypeError) as error:
        raise ModelError(f"{path}: cannot be read as safetensors: {error}") from error


def _layouts(tensor: np.ndarray) -> list[np.ndarray]:
    tensor = tensor.astype(np.float32, copy=False)
    return [tensor, tensor.T] if tensor.ndim == 2 else [tensor]


def _checksum(tensor: np.ndarray) -> str:
    return hashlib.sha256(tensor.tobytes()).hexdigest()[:16]
