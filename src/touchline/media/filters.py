"""FFmpeg's filters, as a chain that follows a stream through changes of format."""

from collections.abc import Sequence
from typing import Generic, TypeVar

import av
from av.filter import Graph

AnyFrame = TypeVar("AnyFrame", av.VideoFrame, av.AudioFrame)


class FilterChain(Generic[AnyFrame]):
    """Runs frames through `steps`, each written `name=arguments`."""

    def __init__(self, steps: Sequence[str]) -> None:
        self._steps = steps
        self._graph: Graph | None = None
        self._form: tuple = ()

    def push(self, *frames: AnyFrame) -> list[AnyFrame]:
        """The frames that are ready once these are in."""
        ready = []
        for frame in frames:
            if (form := _form_of(frame)) != self._form or self._graph is None:
                ready += self.flush()
                self._graph, self._form = self._build(frame), form
            self._graph.push(frame)
        return ready + self._pull(self._graph) if self._graph else ready

    def flush(self) -> list[AnyFrame]:
        graph, self._graph = self._graph, None
        if graph is None:
            return []
        graph.push(None)
        return self._pull(graph)

    def _pull(self, graph: Graph) -> list[AnyFrame]:
        ready: list = []
        try:
            while True:
                ready.append(graph.pull())
        except (av.BlockingIOError, av.EOFError):
            return ready

    def _build(self, frame: AnyFrame) -> Graph:
        graph = Graph()
        graph.threads = 1
        tick = frame.time_base or av.time_base
        base = f"time_base={tick.numerator}/{tick.denominator}"
        if isinstance(frame, av.VideoFrame):
            source = "buffer=video_size={}x{}:pix_fmt={}:colorspace={}:range={}:pixel_aspect=1"
            sink = "buffersink"
        else:
            source, sink = "abuffer=sample_rate={}:sample_fmt={}:channel_layout={}", "abuffersink"
        steps = [f"{source.format(*_form_of(frame))}:{base}", *self._steps, sink]
        graph.link_nodes(*(graph.add(*step.split("=", 1)) for step in steps)).configure()
        return graph


def _form_of(frame: av.VideoFrame | av.AudioFrame) -> tuple:
    if isinstance(frame, av.VideoFrame):
        return frame.width, frame.height, frame.format.name, frame.colorspace, frame.color_range
    return frame.sample_rate, frame.format.name, frame.layout.name
