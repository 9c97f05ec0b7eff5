"""RetinaNet and Faster R-CNN on a timm backbone with a feature pyramid, from torchvision's parts.

Two things are added to them. What a picture's data set does not label is not background. And
only the convolutions run in half precision, which cannot hold a box's corners.
"""

from collections import OrderedDict
from typing import Any

import torch
from torch import Tensor, nn
from torchvision.models.detection import FasterRCNN, RetinaNet
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.roi_heads import fastrcnn_loss
from torchvision.models.detection.transform import GeneralizedRCNNTransform
from torchvision.ops import FeaturePyramidNetwork, box_iou
from torchvision.ops.feature_pyramid_network import LastLevelMaxPool, LastLevelP6P7

from touchline.domain.boxes import Kind
from touchline.objects.detector import LOWEST_RAW_SCORE
from touchline.training.objects.backbones import create_backbone

Target = dict[str, Tensor]
"""`boxes` and `labels`; `ignored` and `ignored_labels`; `unlabelled`, a flag for each kind.

A label is a kind plus one, as 0 is the background's.
"""

NEVER = -30.0  # a logit that is neither an answer nor a loss
_SHAPES = ((0.5, 1.0, 2.0),) * 5


class Pyramid(nn.Module):
    """The layers are named as torchvision's, so that its COCO weights load."""

    def __init__(
        self, name: str, pretrained: bool, levels: int, width: int, extra: nn.Module
    ) -> None:
        super().__init__()
        stages = tuple(range(-levels, 0))
        self.body = create_backbone(name, pretrained, features_only=True, out_indices=stages)
        self.fpn = FeaturePyramidNetwork(self.body.feature_info.channels(), width, extra)
        self.out_channels = width

    def forward(self, images: Tensor) -> dict[str, Tensor]:
        stages = self.body(images)
        if getattr(self.body, "output_fmt", "NCHW") == "NHWC":
            stages = [stage.permute(0, 3, 1, 2) for stage in stages]
        return self.fpn(OrderedDict((str(level), stage) for level, stage in enumerate(stages)))


def _unknown(boxes: Tensor, target: Target) -> Tensor:
    """For each box and kind: whether the labels leave open that it is one."""
    unknown = target["unlabelled"].repeat(len(boxes), 1)
    labelled = nn.functional.pad(box_iou(boxes, target["boxes"]), (0, 1)).amax(1)
    near = box_iou(boxes, target["ignored"]) > labelled.clamp(min=0.3)[:, None]
    of_kind = nn.functional.one_hot(target["ignored_labels"] - 1, len(Kind)).bool()
    return unknown | (near[..., None] & of_kind).any(1)


class _AtOwnSize(GeneralizedRCNNTransform):
    """Normalises and pads. Pictures arrive at the size that they are to be seen at."""

    def __init__(self, backbone: Any) -> None:
        config = backbone.body.pretrained_cfg
        super().__init__(0, 0, config["mean"], config["std"])

    def resize(self, image: Tensor, target: Target | None = None) -> tuple[Tensor, Target | None]:
        return image, target


class Retina(RetinaNet):
    """`anchor` is the side of the smallest anchors, and `width` the pyramid's channels."""

    def __init__(self, name: str, pretrained: bool, width: int, anchor: int) -> None:
        backbone = Pyramid(name, pretrained, 3, width, LastLevelP6P7(width, width))
        sizes = [[int(anchor * 2 ** (level + step / 3)) for step in range(3)] for level in range(5)]
        super().__init__(
            backbone,
            len(Kind) + 1,
            anchor_generator=AnchorGenerator(tuple(map(tuple, sizes)), _SHAPES),
            score_thresh=LOWEST_RAW_SCORE,
            detections_per_img=100,
        )
        self.transform = _AtOwnSize(backbone)
        # torchvision's small start takes thousands of steps to let a signal through four layers.
        for tower in (self.head.classification_head.conv, self.head.regression_head.conv):
            for convolution, _ in tower:
                nn.init.kaiming_normal_(convolution.weight)

    def losses(self, pictures: list[Tensor], targets: list[Target]) -> dict[str, Tensor]:
        images, _ = self.transform(pictures)
        features = list(self.backbone(images.tensors).values())
        outputs = {name: output.float() for name, output in self.head(features).items()}
        with torch.autocast(images.tensors.device.type, enabled=False):
            anchors = self.anchor_generator(images, [level.float() for level in features])
            unknown = torch.stack(list(map(_unknown, anchors, targets)))
            hidden = nn.functional.pad(unknown, (1, 0))
            outputs["cls_logits"] = outputs["cls_logits"].masked_fill(hidden, NEVER)
            return self.compute_loss(targets, outputs, anchors)


class Faster(FasterRCNN):
    """As `Retina`. A narrow one also looks at fewer regions, which is what takes a CPU's time."""

    def __init__(self, name: str, pretrained: bool, width: int, anchor: int) -> None:
        backbone = Pyramid(name, pretrained, 4, width, LastLevelMaxPool())
        sizes = tuple((anchor * 2**level,) for level in range(5))
        super().__init__(
            backbone,
            len(Kind) + 1,
            rpn_anchor_generator=AnchorGenerator(sizes, _SHAPES),
            rpn_pre_nms_top_n_train=8 * width,
            rpn_post_nms_top_n_train=8 * width,
            rpn_post_nms_top_n_test=4 * width,
            box_batch_size_per_image=width**2 // 128,
            box_score_thresh=LOWEST_RAW_SCORE,
        )
        self.transform = _AtOwnSize(backbone)

    def losses(self, pictures: list[Tensor], targets: list[Target]) -> dict[str, Tensor]:
        images, _ = self.transform(pictures)
        features = {name: level.float() for name, level in self.backbone(images.tensors).items()}
        heads = self.roi_heads
        with torch.autocast(images.tensors.device.type, enabled=False):
            regions, losses = self.rpn(images, features, targets)
            regions, _, labels, moves = heads.select_training_samples(regions, targets)
            pooled = heads.box_roi_pool(features, regions, images.image_sizes)
            logits, predicted = heads.box_predictor(heads.box_head(pooled))
            # A kind that is not known shares the background's probability.
            unknown = torch.cat(list(map(_unknown, regions, targets)))
            shared = nn.functional.pad(unknown, (1, 0), value=True)
            background = logits.masked_fill(~shared, NEVER).logsumexp(1, keepdim=True)
            logits = torch.cat([background, logits[:, 1:].masked_fill(unknown, NEVER)], 1)
            kind, box = fastrcnn_loss(logits, predicted, labels, moves)
        return losses | {"kind": kind, "box": box}
