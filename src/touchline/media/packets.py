"""A file's packets, read on past damage, and the places where some went missing."""

from collections import deque
from collections.abc import Iterator

import av
from av.container import InputContainer

MOST_FAILED_READS = 10_000  # in a row; each steps over some of the damage
SHORTEST_HOLE_SECONDS, SHORTEST_HOLE_FRAMES = 0.4, 6  # B-frames make smaller jumps
MOST_FRAMING_BYTES = 256


def read_packets(container: InputContainer, *streams: av.stream.Stream) -> Iterator[av.Packet]:
    """The remaining packets that hold data, of `streams` or of all."""
    failures = 0
    while failures < MOST_FAILED_READS:
        try:
            for packet in container.demux(*streams):
                failures = 0
                if packet.size:
                    yield packet
            return
        except av.FFmpegError:
            failures += 1


class PicturePackets:
    """One track's packets. MPEG streams and Matroska step over damage without a word.

    A jump in an MPEG stream's stamps is a loss. In Matroska it may be a picture that stands still,
    so it is a loss only where bytes were passed over too.
    """

    def __init__(self, container: InputContainer, stream: av.VideoStream, rate: float) -> None:
        self._container, self._stream = container, stream
        self._hole = max(SHORTEST_HOLE_SECONDS, SHORTEST_HOLE_FRAMES / rate)
        self._losses: deque[int] = deque()

    def __iter__(self) -> Iterator[av.Packet]:
        latest: int | None = None
        for packet, suspect in self._with_suspicion():
            if packet.pts is not None:
                latest = packet.pts if latest is None else latest
                if suspect and (packet.pts - latest) * float(packet.time_base) > self._hole:
                    self._losses.append(latest)
                latest = max(latest, packet.pts)
            yield packet

    def lost_before(self, stamp: int) -> bool:
        """Whether the picture of this stamp is the first after a loss. Ask in order."""
        lost = False
        while self._losses and self._losses[0] < stamp:
            self._losses.popleft()
            lost = True
        return lost

    def _with_suspicion(self) -> Iterator[tuple[av.Packet, bool]]:
        name = self._container.format.name
        if not name.startswith("matroska"):
            packets = read_packets(self._container, self._stream)
            yield from ((packet, name.startswith("mpeg")) for packet in packets)
            return
        end, passed_over = 0, False
        for packet in read_packets(self._container):
            start = max(end, packet.pos or 0)
            passed_over |= start - end > MOST_FRAMING_BYTES
            end = start + packet.size
            if packet.stream_index == self._stream.index:
                yield packet, passed_over
                passed_over = False
