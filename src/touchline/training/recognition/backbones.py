"""SlowFast (Feichtenhofer et al., 2019) and Non-local I3D (Wang et al., 2018).

Both take (batch, 3, frames, height, width), and give maps of `width` channels. The pathway that
has an ordinary ResNet's width is `main`.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from touchline.events.recognition.clips import ClipSettings
from touchline.training.recognition.resnet import Pathway, unit

SLOWER = 4  # the slow pathway sees one frame in so many
THINNEST_FAST_PATHWAY = 4


class SlowFast(nn.Module):
    def __init__(self, settings: ClipSettings) -> None:
        super().__init__()
        width, thin = settings.width, max(settings.width // 8, THINNEST_FAST_PATHWAY)
        self.main = Pathway(width, settings, 1, [[1], [1], [3], [3]], lateral=2 * thin / width)
        self.fast = Pathway(thin, settings, 5, [[3]] * 4)
        self.laterals = nn.ModuleList(
            unit(channels, 2 * channels, (7, 1, 1), (SLOWER, 1, 1))
            for channels in self.fast.widths[:-1]
        )
        self.width = self.main.widths[-1] + self.fast.widths[-1]

    def forward(self, clips: Tensor) -> Tensor:
        count = clips.shape[2]
        # From the first frame to the last, as the Kinetics weights learnt.
        few = torch.linspace(0, count - 1, count // SLOWER, device=clips.device).long()
        slow, fast = self.main.stem(clips.index_select(2, few)), self.fast.stem(clips)
        stages = zip(self.laterals, self.main.stages(), self.fast.stages(), strict=True)
        for lateral, slow_stage, fast_stage in stages:
            slow, fast = slow_stage(torch.cat([slow, lateral(fast)], 1)), fast_stage(fast)
        return torch.cat([slow, fast.unflatten(2, (-1, SLOWER)).mean(3)], 1)


class NonLocal(nn.Module):
    """Lets each place attend to every other, in every frame: the embedded Gaussian block."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.theta, self.phi, self.g = (nn.Conv3d(channels, channels // 2, 1) for _ in range(3))
        self.out, self.norm = nn.Conv3d(channels // 2, channels, 1), nn.BatchNorm3d(channels)
        nn.init.zeros_(self.norm.weight)  # so that it leaves a pretrained network as it was

    def forward(self, maps: Tensor) -> Tensor:
        fewer = functional.max_pool3d(maps, (1, 2, 2))
        query, key, value = (
            part.flatten(2).mT[:, None]
            for part in (self.theta(maps), self.phi(fewer), self.g(fewer))
        )
        attended = functional.scaled_dot_product_attention(query, key, value)
        return maps + self.norm(self.out(attended[:, 0].mT.unflatten(2, maps.shape[2:])))


class NonLocalI3D(nn.Module):
    """In the second and third stages, a non-local block follows the last and every other block."""

    def __init__(self, settings: ClipSettings) -> None:
        super().__init__()
        self.main = Pathway(settings.width, settings, 5, [[3], [3, 1], [3, 1], [1, 3]])
        self.attention = nn.ModuleDict(
            {
                f"{stage}_{block}": NonLocal(self.main.widths[stage + 1])
                for stage in (1, 2)
                for block in range(settings.blocks[stage] - 1, -1, -2)
            }
        )
        self.width = self.main.widths[-1]

    def forward(self, clips: Tensor) -> Tensor:
        maps = self.main.stem(clips)
        for stage, layers in enumerate(self.main.stages()):
            for block, layer in enumerate(layers):
                maps = layer(maps)
                if (place := f"{stage}_{block}") in self.attention:
                    maps = self.attention[place](maps)
            if stage == 0:
                maps = functional.max_pool3d(maps, (2, 1, 1))
        return maps


BACKBONES: dict[str, type[SlowFast | NonLocalI3D]] = {"slowfast": SlowFast, "nonlocal": NonLocalI3D}
