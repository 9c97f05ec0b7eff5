"""Networks that run in 8 bits on a CPU, as half-precision ones for a GPU.

ONNX Runtime's CUDA provider has no 8-bit convolution. It would round every layer's output only to
widen it again, and send the 8-bit dense layers back to the CPU.
"""

import logging
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from touchline.models.network import runtime


def for_gpu(path: Path) -> Path | bytes:
    """What a GPU should run. A network in full precision stays so, as its range is not known."""
    model = onnx.load(path, load_external_data=False)
    if not any(node.op_type == "QuantizeLinear" for node in model.graph.node):
        return path
    dequantise(model.graph)
    return in_half_precision(model).SerializeToString()


def in_half_precision(model: onnx.ModelProto) -> onnx.ModelProto:
    """Inputs, outputs and the steps that need it stay in full precision."""
    runtime()
    from onnxruntime.transformers.float16 import convert_float_to_float16

    logging.getLogger(convert_float_to_float16.__module__).setLevel(logging.ERROR)
    return convert_float_to_float16(model, keep_io_types=True)


def dequantise(graph: onnx.GraphProto) -> None:
    """Widen the weights, and replace each rounding by its limits, which may stand for a ReLU."""
    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    nodes = []
    for node in graph.node:
        source, result = node.input[:1], node.output[0]
        if node.op_type == "QuantizeLinear":
            steps = np.iinfo(arrays[node.input[2]].dtype)
            limits = [f"{result}.least", f"{result}.most"]
            for name, step in zip(limits, (steps.min, steps.max), strict=True):
                arrays[name] = _widened(np.array(step), node, arrays)
            nodes.append(helper.make_node("Clip", [*source, *limits], [result], result))
        elif node.op_type != "DequantizeLinear":
            nodes.append(node)
        elif source[0] in arrays:
            arrays[result] = _widened(arrays[source[0]], node, arrays)
        else:
            nodes.append(helper.make_node("Identity", source, [result], result))
    used = {name for node in nodes for name in node.input}
    tensors = [numpy_helper.from_array(arrays[name], name) for name in arrays if name in used]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, tensors))


def _widened(steps: np.ndarray, node: onnx.NodeProto, arrays: dict[str, np.ndarray]) -> np.ndarray:
    axis = next((attribute.i for attribute in node.attribute if attribute.name == "axis"), 1)
    shape = [-1 if number == axis else 1 for number in range(steps.ndim)]
    scale, *zero = (arrays[name].reshape(shape) for name in node.input[1:])
    return np.asarray((steps.astype(np.float64) - sum(zero)) * scale, np.float32)


def trial_graph() -> bytes:
    """The smallest network that needs cuDNN."""
    text = """<ir_version: 9, opset_import: ["": 20]>
        trial (float[1, 1, 1, 1] x) => (float[1, 1, 1, 1] y) { y = Conv(x, x) }"""
    return onnx.parser.parse_model(text).SerializeToString()
