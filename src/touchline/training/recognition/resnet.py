"""A ResNet over time and space. Its weights are named as timm names those of the flat one."""

from collections.abc import Sequence

from torch import Tensor, nn

from touchline.events.recognition.clips import ClipSettings

EXPANSION = 4
Triple = tuple[int, int, int]


def convolution(inputs: int, outputs: int, kernel: Triple, stride: Triple = (1, 1, 1)) -> nn.Conv3d:
    frames, height, width = kernel
    padding = frames // 2, height // 2, width // 2
    layer = nn.Conv3d(inputs, outputs, kernel, stride, padding, bias=False)
    nn.init.kaiming_normal_(layer.weight, mode="fan_out", nonlinearity="relu")
    return layer


def unit(inputs: int, outputs: int, kernel: Triple, stride: Triple = (1, 1, 1)) -> nn.Sequential:
    """A convolution, normalised and rectified."""
    layer = convolution(inputs, outputs, kernel, stride)
    return nn.Sequential(layer, nn.BatchNorm3d(outputs), nn.ReLU(inplace=True))


class Bottleneck(nn.Module):
    """Its first convolution looks across `frames` frames, and its second within each."""

    def __init__(self, inputs: int, inner: int, frames: int, stride: int) -> None:
        super().__init__()
        outputs, strides = inner * EXPANSION, (1, stride, stride)
        self.conv1, self.bn1, _ = unit(inputs, inner, (frames, 1, 1))
        self.conv2, self.bn2, _ = unit(inner, inner, (1, 3, 3), strides)
        self.conv3, self.bn3 = convolution(inner, outputs, (1, 1, 1)), nn.BatchNorm3d(outputs)
        if same := inputs == outputs and stride == 1:
            nn.init.zeros_(self.bn3.weight)  # so that a new block passes its input on
        self.downsample = nn.Identity() if same else unit(inputs, outputs, (1, 1, 1), strides)[:2]

    def forward(self, maps: Tensor) -> Tensor:
        inner = self.bn2(self.conv2(self.bn1(self.conv1(maps)).relu_())).relu_()
        return (self.bn3(self.conv3(inner)) + self.downsample(maps)).relu_()


class Pathway(nn.Module):
    """A stem and four stages, which its owner runs one by one.

    Args:
        stem_frames: How many frames the first convolution takes in.
        stage_frames: The same for each stage's blocks, as a pattern that they repeat.
        lateral: What another pathway adds to each stage's input, as a share of its channels.
    """

    def __init__(
        self,
        width: int,
        settings: ClipSettings,
        stem_frames: int,
        stage_frames: Sequence[Sequence[int]],
        lateral: float = 0.0,
    ) -> None:
        super().__init__()
        blocks, kernel = settings.blocks, (stem_frames, settings.stem, settings.stem)
        self.conv1, self.bn1, _ = unit(3, width, kernel, (1, 2, 2))
        self.pool = nn.MaxPool3d((1, 3, 3), (1, 2, 2), (0, 1, 1))
        self.widths = [width, *(width * EXPANSION << stage for stage in range(len(blocks)))]
        for stage, (count, pattern) in enumerate(zip(blocks, stage_frames, strict=True)):
            inputs, inner = round(self.widths[stage] * (1 + lateral)), width << stage
            layers = [Bottleneck(inputs, inner, pattern[0], 2 if stage else 1)]
            layers += [
                Bottleneck(inner * EXPANSION, inner, pattern[block % len(pattern)], 1)
                for block in range(1, count)
            ]
            self.add_module(f"layer{stage + 1}", nn.Sequential(*layers))

    def stem(self, clips: Tensor) -> Tensor:
        return self.pool(self.bn1(self.conv1(clips)).relu_())

    def stages(self) -> list[nn.Sequential]:
        return [layer for layer in self.children() if isinstance(layer, nn.Sequential)]
