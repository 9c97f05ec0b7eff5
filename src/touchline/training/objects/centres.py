"""The small detector: a heat map of centres, with a box and a role at every cell.

It is a ResNet cut short, of plain convolutions and ReLUs only, so that it runs well in 8 bits.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval
from torch.utils.data import default_collate
from torchvision.ops import generalized_box_iou_loss

from touchline.domain.boxes import Kind, Role
from touchline.domain.errors import ModelError
from touchline.objects.cells import BOX_UNIT, OFFSET_UNIT
from touchline.training.objects.backbones import create_backbone
from touchline.training.objects.crops import Crop
from touchline.training.objects.targets import Targets, targets_for

WIDTH = 32
PRIOR = 0.01
BOX_WEIGHT, ROLE_WEIGHT = 2.0, 0.25


def _layer(inputs: int, outputs: int, kernel: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _merge(fine: Tensor, coarse: Tensor) -> Tensor:
    return fine + functional.interpolate(coarse, fine.shape[2:])


class _Stem(nn.Module):
    """A ResNet's first filters, taking bytes. They are general, and so are not learnt again."""

    weight: Tensor
    bias: Tensor

    def __init__(self, resnet: Any) -> None:
        super().__init__()
        fused = fuse_conv_bn_eval(resnet.conv1, resnet.bn1).requires_grad_(False)
        mean, spread = (torch.tensor(resnet.pretrained_cfg[key]) for key in ("mean", "std"))
        self.register_buffer("weight", fused.weight / (255 * spread.view(3, 1, 1)))
        shift = (self.weight * 255 * mean.view(3, 1, 1)).sum((1, 2, 3))
        self.register_buffer("bias", fused.bias - shift)

    def forward(self, pixels: Tensor) -> Tensor:
        return functional.conv2d(pixels.float().permute(0, 3, 1, 2), self.weight, self.bias, 2, 3)


class PackedStem(nn.Module):
    """The same filters on blocks of 2 by 2 pixels, for export.

    ONNX Runtime's fast 8-bit convolution needs a multiple of four channels. With three, this
    one layer takes a third of the whole network's time.
    """

    def __init__(self, stem: Any) -> None:
        super().__init__()
        self.filters = nn.Conv2d(12, len(stem.weight), 4)
        blocks = functional.pad(stem.weight, (1, 0, 1, 0)).reshape(-1, 3, 4, 2, 4, 2)
        weight = blocks.permute(0, 3, 5, 1, 2, 4).flatten(1, 3)
        self.filters.load_state_dict({"weight": weight, "bias": stem.bias})

    def forward(self, blocks: Tensor) -> Tensor:
        features = blocks.float().permute(0, 3, 1, 2).contiguous()
        return self.filters(functional.pad(features, (2, 1, 2, 1)))


class CentreNetwork(nn.Module):
    """Maps bytes of shape (n, height, width, 3), with sides that are multiples of 32, to cells.

    The cells have shape (n, height / 4, width / 4, 18); `touchline.objects.cells` reads them.
    """

    def __init__(self, backbone: str, pretrained: bool = True) -> None:
        super().__init__()
        resnet = create_backbone(backbone, pretrained).eval()
        if getattr(getattr(resnet, "conv1", None), "kernel_size", None) != (7, 7):
            raise ModelError(f"backbone {backbone}: the small detector needs a ResNet")
        self.stem: nn.Module = _Stem(resnet)
        context = nn.Sequential(nn.MaxPool2d(2), resnet.layer3[1])
        self.stages = nn.ModuleList([resnet.layer1[0], resnet.layer2[0], resnet.layer3[0], context])
        fine, middle, coarse = (stage["num_chs"] for stage in resnet.feature_info[1:4])
        self.from_coarse = nn.Sequential(_layer(coarse, 96), _layer(96, 64, 3))
        self.from_middle = _layer(middle, 64)
        self.mix_middle = _layer(64, WIDTH + 16, 3)
        self.from_fine = _layer(fine, WIDTH + 16)
        self.mix_fine = nn.Sequential(_layer(WIDTH + 16, WIDTH, 3), _layer(WIDTH, WIDTH, 3))
        self.head = nn.Conv2d(WIDTH, 5 * len(Kind) + len(Role), 1)
        nn.init.normal_(self.head.weight, std=0.01)
        assert self.head.bias is not None
        nn.init.zeros_(self.head.bias)
        nn.init.constant_(self.head.bias[: len(Kind)], math.log(PRIOR))
        self.train()

    def forward(self, pixels: Tensor) -> Tensor:
        features = functional.max_pool2d(self.stem(pixels).relu_(), 3, 2, 1)
        fine, middle, coarse, context = [features := stage(features) for stage in self.stages]
        features = self.from_coarse(_merge(coarse, context))
        features = self.mix_middle(_merge(self.from_middle(middle), features))
        features = self.mix_fine(_merge(self.from_fine(fine), features))
        with torch.autocast(features.device.type, enabled=False):  # half precision blurs boxes
            return self.head(features.float()).permute(0, 2, 3, 1)


def centre_loss(network: nn.Module, batch: tuple[Tensor, Targets]) -> Tensor:
    """Quality focal loss on the heat, GIoU on the boxes, and cross-entropy on the roles."""
    pixels, targets = batch
    heat, shapes, roles = network(pixels).split([len(Kind), 4 * len(Kind), len(Role)], -1)
    near = targets.share.nonzero(as_tuple=True)
    share, wanted = targets.share[near], targets.corners[near]
    shape = shapes.unflatten(-1, (len(Kind), 4))[near]
    half = BOX_UNIT * shape[:, 2:].clamp(max=4).exp() / 2
    centre = shape[:, :2] * OFFSET_UNIT
    misfit = generalized_box_iou_loss(torch.cat([centre - half, centre + half], 1), wanted)

    # A loose box is taught a lower score, which ranks the tight ones first.
    quality = torch.ones_like(heat).index_put(near, 1 - 0.6 * misfit.detach().clamp(max=1))
    goal = targets.heat * quality
    surprise = functional.binary_cross_entropy_with_logits(heat, goal, reduction="none")
    heat_loss = (surprise * (heat.sigmoid() - goal).square() * targets.weight).sum()

    role = targets.role[near[:3]].where(near[3] == Kind.PLAYER, -1)
    confusion = functional.cross_entropy(roles[near[:3]], role, ignore_index=-1, reduction="none")
    total = heat_loss + (share * (BOX_WEIGHT * misfit + ROLE_WEIGHT * confusion)).sum()
    return total / share.sum().clamp(min=len(pixels))


def collate_crops(crops: list[Crop]) -> tuple[Tensor, Targets]:
    return default_collate(
        [
            (crop.pixels, targets_for(crop.boxes, crop.ignored, crop.kinds, len(crop.pixels)))
            for crop in crops
        ]
    )
