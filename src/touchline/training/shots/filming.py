"""Sets stills moving, as a camera and players would, to make shots to edit together.

Clips are (frames, 3, height, width) floats from 0 to 1, at the size of a thumbnail.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from touchline.broadcast.changes import THUMBNAIL
from touchline.training.shots.chance import chance, log_uniform, pick, uniform, wander

WIDTH, HEIGHT = THUMBNAIL
GRID = F.affine_grid(torch.eye(2, 3)[None], [1, 1, HEIGHT, WIDTH], False)
ASPECT = WIDTH / HEIGHT


def film(still: Tensor, length: int, pace: float, players: list[Tensor]) -> Tensor:
    """One shot of `still`, (3, height, width) bytes.

    Args:
        pace: How much happens between frames; 1 is play at 25 frames a second.
        players: Stills to cut moving figures from. With none, the shot is a wide one.
    """
    close = bool(players)
    zoom = log_uniform(0.35, 1.0) if close else log_uniform(0.5, 1.0)
    period = max(2.0, uniform(10, 40) / pace)
    speed = pace * (log_uniform(0.003, 0.09) if close else log_uniform(0.0005, 0.02))
    path = (wander(length, 3, period) * speed * torch.tensor([1, 0.35, 0.25])).cumsum(0)
    if chance(0.15):  # a whip pan after a long ball
        whip = (torch.arange(length) - uniform(0.3, 0.6) * length) * pace**0.5 / uniform(8, 25)
        path[:, 0] += whip.clamp(0, 1) * uniform(0.8, 2.5) * pick([-1, 1])
    path = path - path[length // 2]
    path[:, 1:] = 0.6 * torch.tanh(path[:, 1:] / 0.6)
    centre = (1 - zoom) * (2 * torch.rand(2) - 1) + zoom * path[:, :2]
    grid = GRID * (zoom * path[:, 2].exp())[:, None, None, None] + centre[:, None, None]
    grid = grid + zoom * _sway(length, period, log_uniform(0.01, 0.15) if close else 0.005)
    clip = sample(_scaled(still, zoom), grid, "reflection")
    if close and chance(0.4):
        clip = F.avg_pool2d(clip, (pick([1, 3]), pick([3, 5])), 1, 0)
        clip = F.interpolate(clip, (HEIGHT, WIDTH), mode="bilinear")
    for _ in range(pick([0, 1, 1, 2, 3]) if close else 0):
        clip = over(clip, _moving_figure(pick(players), length, pace))
    return _slowed(clip) if chance(0.2) else clip


def cross_lens(clip: Tensor, still: Tensor) -> Tensor:
    """Somebody walks right in front of the camera during all of `clip`."""
    length, size = len(clip), log_uniform(0.4, 1.5)
    across = torch.linspace(-1, 1, length) * (1 + size) * pick([-1, 1])
    grid = (GRID - torch.stack([across, torch.zeros(length)], 1)[:, None, None]) / torch.tensor(
        [size, uniform(1.2, 3)]
    )
    grid = grid + _sway(length, 4, 0.08) + torch.tensor([0, -uniform(0, 0.4)])
    cloth = sample(_scaled(still, 1), grid * uniform(0.05, 0.2), "border") * uniform(0.3, 1)
    outline = ((1 - grid.norm(dim=3)) * 8).clamp(0, 1)[:, None]
    return over(clip, torch.cat([cloth, outline], 1))


def flash(clip: Tensor) -> Tensor:
    """A flash gun or a stadium's lights, on all of the picture or on a band of it."""
    lit = (GRID[..., 1] * pick([-1, 1]) < (uniform(-0.3, 0.7) if chance(0.3) else 2)).float()
    fading = torch.linspace(1, 0.4, len(clip))[:, None, None, None] * lit
    return (clip * (1 + fading * uniform(0, 1.5)) + fading * uniform(0.05, 0.7)).clamp(0, 1)


def sample(picture: Tensor, grid: Tensor, outside: str = "zeros") -> Tensor:
    """`picture`, (channels, height, width), seen through each of the (frames, h, w, 2) grids."""
    tall = F.grid_sample(picture[None], grid.reshape(1, -1, WIDTH, 2), "bilinear", outside, False)
    return tall.view(-1, len(grid), HEIGHT, WIDTH).transpose(0, 1)


def over(clip: Tensor, layer: Tensor) -> Tensor:
    """Lay an RGBA clip over an RGB one."""
    return torch.lerp(clip, layer[:, :3], layer[:, 3:])


def _scaled(still: Tensor, zoom: float) -> Tensor:
    size = (round(1.3 * HEIGHT / zoom), round(1.3 * WIDTH / zoom))
    scaled = F.interpolate(still[None].float() / 255, size, mode="bilinear", antialias=True)[0]
    return scaled.flip(2) if chance(0.5) else scaled


def _sway(length: int, period: float, amount: float) -> Tensor:
    """A smooth, changing warp: limbs and bodies do not move as one."""
    knots = wander(length, 2 * 4 * 6, max(2.0, period / 2)).reshape(length, 2, 4, 6)
    return amount * F.interpolate(knots, (HEIGHT, WIDTH), mode="bilinear").permute(0, 2, 3, 1)


def _moving_figure(still: Tensor, length: int, pace: float) -> Tensor:
    """Whatever is not grass in the middle of a close-up, running about on its own."""
    picture = _scaled(still, 1)
    grass = (picture[1] - torch.maximum(picture[0] * 0.9, picture[2])) * 25
    middle = 1 - torch.linspace(-1, 1, picture.shape[2]).abs() / uniform(0.25, 0.6)
    figure = torch.cat([picture, ((1 - grass).clamp(0, 1) * (middle * 10).clamp(0, 1))[None]])
    period = max(2.0, uniform(12, 50) / pace)
    path = wander(length, 4, period) * torch.tensor([uniform(0.2, 1), 0.15, 0.15, 0.15])
    size = (math.log(log_uniform(0.6, 2.2)) + path[:, 2]).exp()[:, None, None, None]
    grid = (GRID - path[:, None, None, :2]) / size + _sway(length, period / 2, 0.07)
    grid[..., 0] += grid[..., 1] * path[:, 3, None, None]
    return sample(figure, grid)


def _slowed(clip: Tensor) -> Tensor:
    """Slow motion from an ordinary camera: frames are repeated, or blended."""
    position = torch.arange(len(clip)) * uniform(0.25, 0.9)
    first = position.long()
    between = (position - first)[:, None, None, None] * chance(0.5)
    return torch.lerp(clip[first], clip[(first + 1).clamp(max=len(clip) - 1)], between)
