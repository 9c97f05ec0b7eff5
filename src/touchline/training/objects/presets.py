"""Named recipes for `touchline train objects`."""

from dataclasses import dataclass

from touchline.objects.detector import BUNDLED, Design
from touchline.training.loop import Schedule

SMALL_BACKBONE, PAPER_BACKBONE = "resnet18.a1_in1k", "resnext101_64x4d.tv_in1k"


@dataclass(frozen=True)
class Preset:
    """A design and backbone, and how they learn.

    Attributes:
        crops: The number of crops in an epoch. With 0, an epoch is each whole frame once.
        start: A model or a file of weights to start from, in place of the backbone's own.
    """

    design: Design
    backbone: str
    schedule: Schedule
    crops: int = 0
    start: str | None = None
    pretrained: bool = True


_PAPER = Schedule(epochs=12, batch_size=2, learning_rate=1e-4, weight_decay=0.05, clip_norm=35)
_ON_A_CPU = Schedule(epochs=4, batch_size=4, learning_rate=4e-4, weight_decay=0.05)

PRESETS = {
    "small": Preset("centres", SMALL_BACKBONE, Schedule(42, 16, 1.5e-3, 0.05), crops=8000),
    "fine-tune": Preset("centres", SMALL_BACKBONE, Schedule(8, 16, 2e-4), 2000, BUNDLED),
    "retinanet": Preset("retinanet", PAPER_BACKBONE, _PAPER),
    "faster-rcnn": Preset("faster-rcnn", PAPER_BACKBONE, _PAPER),
    "retinanet-small": Preset("retinanet", SMALL_BACKBONE, _ON_A_CPU, crops=800),
    "faster-rcnn-small": Preset("faster-rcnn", SMALL_BACKBONE, _ON_A_CPU, crops=800),
}
