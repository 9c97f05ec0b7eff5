"""Makes an exported network run in 8 bits, which is several times as fast on a CPU."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx

from touchline.models.hub import without_advice
from touchline.models.network import runtime


class _Examples:
    def __init__(self, name: str, batches: Iterable[np.ndarray]) -> None:
        self._feeds = ({name: batch} for batch in batches)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def quantize(path: Path, batches: Iterable[np.ndarray]) -> None:
    """Rewrite the convolutional network at `path`, measuring its ranges on `batches`.

    The last convolution stays in floating point, so that the outputs are not coarse. Weights
    take 7 bits: with 8, the sums overflow on processors without VNNI.
    """
    runtime()
    from onnxruntime import quantization

    model = onnx.load(path)
    last = [node.name for node in model.graph.node if node.op_type == "Conv"][-1]
    with without_advice(), tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "float.onnx")
        onnx.save(model, source)
        quantization.quantize_static(
            source,
            path,
            _Examples(model.graph.input[0].name, batches),
            op_types_to_quantize=["Conv", "Add", "Relu", "MaxPool", "Resize"],
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_exclude=[last],
            extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.2},
        )
