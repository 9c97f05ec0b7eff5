"""The frozen encoder: the bundled detector's backbone, an 8-bit ResNet that has seen football."""

from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from touchline.models import NETWORK_FILE, Network, open_model
from touchline.objects.cells import BLOCK, in_blocks
from touchline.objects.detector import BUNDLED
from touchline.system.fingerprint import fingerprint
from touchline.system.output import whole

CREDIT = "Its frozen encoder is fine-tuned from timm/resnet18.a1_in1k (Apache-2.0)"


def bundled_encoder() -> Path:
    """The detector's graph up to its coarsest features, which its first upsampling takes."""
    detector = open_model(BUNDLED).file(NETWORK_FILE)
    path = user_cache_path("touchline") / "encoders" / f"backbone-{fingerprint(detector)}.onnx"
    if not path.is_file():
        import onnx

        model = onnx.load(detector)
        coarsest = next(node.input[0] for node in model.graph.node if node.op_type == "Resize")
        kind = onnx.helper.make_tensor_value_info(coarsest, onnx.TensorProto.FLOAT, [None] * 4)
        model.graph.value_info.append(kind)
        backbone = onnx.utils.Extractor(model).extract_model(
            [model.graph.input[0].name], [coarsest]
        )
        with whole(path, overwrite=True) as draft:
            onnx.save(backbone, draft)
    return path


class Encoder:
    def __init__(self, graph: Path) -> None:
        self._network = Network(graph)

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        """Each channel's mean and its highest value, which a few small players can move."""
        height, width, _ = pixels.shape
        padded = np.pad(pixels, ((0, -height % BLOCK), (0, -width % BLOCK), (0, 0)), "edge")
        ((cells,),) = self._network(in_blocks(padded[None]))
        cells = cells.reshape(len(cells), -1)
        return np.concatenate([cells.mean(1), cells.max(1)])
