"""torchvision's MViTv2, rearranged so that it runs fast once exported.

Exported as it is, it spends most of its time in ONNX Runtime on transposes of many axes and on
adding relative positions to the attention matrix. Here every transpose swaps two axes, and the
positions ride along in the product of queries and keys. The weights and the result are the same.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

Grid = tuple[int, int, int]


class LeanMViT(nn.Module):
    """Maps one clip, (1, 3, frames, height, width), to what `mvit` gives for it in eval mode."""

    def __init__(self, mvit: Any) -> None:
        super().__init__()
        self.stem, self.norm, self.head = mvit.conv_proj, mvit.norm, mvit.head
        positions = mvit.pos_encoding
        self.class_token = positions.class_token
        self.blocks = nn.ModuleList()
        grid = (positions.temporal_size, *positions.spatial_size)
        for block in mvit.blocks:
            self.blocks.append(lean := _Block(block, grid, last=block is mvit.blocks[-1]))
            grid = lean.queries.grid

    def forward(self, clip: Tensor) -> Tensor:
        patches = self.stem(clip).reshape(self.stem.out_channels, -1).T
        tokens = torch.cat([self.class_token[None], patches])
        for block in self.blocks:
            tokens = block(tokens)
        return self.head(self.norm(tokens))


class _Pool(nn.Module):
    """Pools the queries, keys or values of all heads with one depthwise convolution."""

    def __init__(self, pool: Any, heads: int, grid: Grid) -> None:
        super().__init__()
        self.norm, self.heads, self.source_grid = pool.norm_act, heads, grid
        self.stride = pool.pool.stride
        self.kernel = nn.Buffer(pool.pool.weight.detach().repeat(heads, 1, 1, 1, 1))
        time, height, width = (-(-n // step) for n, step in zip(grid, self.stride, strict=True))
        self.grid = (time, height, width)

    def forward(self, summary: Tensor, patches: Tensor) -> tuple[Tensor, Tensor]:
        """(1, channels) and (channels, patches) become two of (heads, tokens, depth)."""
        channels = len(patches)
        volume = patches.reshape(1, channels, *self.source_grid)
        pooled = functional.conv3d(volume, self.kernel, None, self.stride, 1, 1, channels)
        pooled = pooled.reshape(self.heads, channels // self.heads, -1).transpose(1, 2)
        return self.norm(summary.reshape(self.heads, 1, -1)), self.norm(pooled)


class _Block(nn.Module):
    """Of the `last` block only the class token is used, so it computes no other."""

    def __init__(self, block: Any, grid: Grid, last: bool) -> None:
        super().__init__()
        attention = block.attn
        self.block, self.grid, self.last = block, grid, last
        self.queries, self.keys, self.values = (
            _Pool(pool, attention.num_heads, grid)
            for pool in (attention.pool_q, attention.pool_k, attention.pool_v)
        )
        tables = attention.rel_pos_t, attention.rel_pos_h, attention.rel_pos_w
        self.by_time, self.by_row, self.by_column = (
            nn.Buffer(_relative(table.detach(), queries, keys))
            for table, queries, keys in zip(tables, self.queries.grid, self.keys.grid, strict=True)
        )
        self.places = nn.Buffer(_places(self.keys.grid).repeat(attention.num_heads, 1, 1))

    def forward(self, tokens: Tensor) -> Tensor:
        block = self.block
        normal = block.norm1(tokens)
        skipped = block.project(normal) if block.project else tokens
        tokens = self._skip(skipped) + block.attn.project(self._attend(block.attn.qkv(normal)))
        return tokens + block.mlp(block.norm2(tokens))

    def _skip(self, tokens: Tensor) -> Tensor:
        if self.last:
            return tokens[:1]
        if self.queries.grid == self.grid:
            return tokens
        frames = tokens[1:].reshape(*self.grid, -1).permute(0, 3, 1, 2)
        pooled = functional.max_pool2d(frames, 3, 2, 1).permute(0, 2, 3, 1)
        return torch.cat([tokens[:1], pooled.flatten(0, 2)])

    def _attend(self, mixed: Tensor) -> Tensor:
        summaries, patches = mixed[:1].chunk(3, 1), mixed[1:].T.chunk(3)
        asking, queries = self.queries(summaries[0], patches[0])
        keys = torch.cat(self.keys(summaries[1], patches[1]), 1).transpose(1, 2)
        keys = keys * self.block.attn.scaler
        values = torch.cat(self.values(summaries[2], patches[2]), 1)
        summary = ((asking @ keys).softmax(-1) @ values).reshape(1, -1)
        if self.last:
            return summary
        scores = self._with_positions(queries) @ torch.cat([keys, self.places], 1)
        attended = scores.softmax(-1) @ values + queries
        return torch.cat([summary, attended.transpose(0, 1).flatten(1)])

    def _with_positions(self, queries: Tensor) -> Tensor:
        """Append each query's liking for every frame, row and column of the keys."""
        heads, count, depth = queries.shape
        time, height, width = self.queries.grid
        likings = (
            queries.reshape(heads, time, -1, depth) @ self.by_time,
            queries.reshape(-1, height, width, depth) @ self.by_row,
            (queries.reshape(-1, width, depth).transpose(0, 1) @ self.by_column).transpose(0, 1),
        )
        return torch.cat([queries, *(part.reshape(heads, count, -1) for part in likings)], 2)


def _relative(table: Tensor, queries: int, keys: int) -> Tensor:
    """The embedding of each distance along one axis, as (queries, depth, keys)."""
    rows = 2 * max(queries, keys) - 1
    table = functional.interpolate(table.T[None], rows, mode="linear")[0].T
    query_places = torch.arange(queries) * max(keys / queries, 1.0)
    key_places = (torch.arange(keys) + (1.0 - keys)) * max(queries / keys, 1.0)
    return table[(query_places[:, None] - key_places).long()].transpose(1, 2).contiguous()


def _places(grid: Grid) -> Tensor:
    """Marks each key's frame, row and column, as (marks, 1 + keys). The class token has none."""
    indices = torch.cartesian_prod(*map(torch.arange, grid)).T
    marks = torch.cat([functional.one_hot(axis).T for axis in indices]).float()
    return functional.pad(marks, (1, 0))
