"""Turns a torch network into an ONNX file that the plain install runs."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from touchline.domain.errors import ModelError
from touchline.models import Network
from touchline.system.device import on_device


def export_network(
    network: nn.Module, example: Sequence[Tensor], path: Path, free_axes: Sequence[Sequence[int]]
) -> None:
    """Export `network`, and check that ONNX Runtime gives torch's answer on `example`.

    Args:
        example: One tensor for each input, at least 2 long on every free axis.
        free_axes: For each input, the axes whose length may vary.
    """
    network.eval()
    shapes = tuple(dict.fromkeys(axes, torch.export.Dim.DYNAMIC) for axes in free_axes)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(network, tuple(example), dynamic_shapes=shapes, verbose=False)
    assert program is not None
    model = program.model_proto
    _drop_traces(model)
    onnx.save(model, path)
    with torch.no_grad():
        wanted = network(*example)
    with on_device("cpu"):
        outputs = Network(path)(*(tensor.numpy() for tensor in example))
    for ours, theirs in zip(outputs, [wanted] if torch.is_tensor(wanted) else wanted, strict=True):
        if not np.allclose(ours, theirs.numpy(), rtol=1e-2, atol=1e-2):
            raise ModelError(f"{path.name}: the exported network disagrees with the trained one")


def _drop_traces(model: onnx.ModelProto) -> None:
    """The exporter records stack traces, which would put the trainer's paths in the model."""
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
    del graph.value_info[:]
