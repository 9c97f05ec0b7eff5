"""Decodes a track into whole pictures with rising stamps, and notes the damage between them."""

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

import av
from av.container import InputContainer

from touchline.domain.errors import MediaError
from touchline.domain.span import Span, clock
from touchline.media.container import lacks_display_stamps, picture_stream
from touchline.media.filters import FilterChain
from touchline.media.packets import PicturePackets
from touchline.media.probe import VideoInfo

# After damage, pictures are smeared until the next key frame. Some streams never send one.
LONGEST_WAIT_FOR_A_KEY_FRAME = 12.0
CLOCK_SLACK = 2.0

QUICK_THREADS = 10


class PictureReader:
    """Reads on from where `container` stands.

    Args:
        note_damage: Gets each stretch that is left out, before the picture that follows it.
    """

    def __init__(
        self,
        container: InputContainer,
        path: Path,
        info: VideoInfo,
        note_damage: Callable[[Span], None],
    ) -> None:
        self._path, self._info, self._note_damage = path, info, note_damage
        self.stream = picture_stream(container, path)
        self._packets = PicturePackets(container, self.stream, float(info.rate))
        self._restamp = lacks_display_stamps(container)
        self._step = 1 / float(info.rate)

    def time_of(self, picture: av.VideoFrame) -> float:
        return round((picture.time or 0.0) - self._info.origin, 6)

    def read(self, quick: bool, from_start: bool) -> Iterator[av.VideoFrame]:
        context = self.stream.codec_context
        context.thread_type = "AUTO"
        if quick and not self._restamp:
            context.skip_frame = "NONREF"
            # Skipped frames use up threads' turns, so it takes more threads to keep cores busy.
            context.thread_count = QUICK_THREADS
            context.options = {**context.options, "skip_loop_filter": "all"}
        pictures = self._undamaged(from_start)
        return _one_field(pictures) if quick else _deinterlaced(pictures)

    def _undamaged(self, from_start: bool) -> Iterator[av.VideoFrame]:
        """A file's first picture is always given, so that there is one to hold on screen."""
        whole_until: float | None = 0.0 if from_start else None
        broken, opening = False, from_start
        for picture in self._in_order():
            if picture is None:
                broken = True
                continue
            time = self.time_of(picture)
            waited = whole_until is not None and time - whole_until > LONGEST_WAIT_FOR_A_KEY_FRAME
            sound = not picture.is_corrupt and (not broken or picture.key_frame or waited)
            if not (sound or opening):
                broken = True
                continue
            if broken and whole_until is not None and time > whole_until + self._step / 2:
                self._note_damage(Span(whole_until, time))
            whole_until, broken, opening = round(time + self._step, 6), not sound, False
            yield picture
        if broken and whole_until is not None:
            end = self._info.duration
            self._note_damage(Span(min(whole_until, end - self._step), end))

    def _in_order(self) -> Iterator[av.VideoFrame | None]:
        """Pictures with rising stamps, and None where something was lost."""
        last: float | None = None
        tick = self.stream.time_base
        for picture in self._decoded():
            if picture is None:
                yield None
                continue
            picture.time_base = tick
            stamp = picture.dts if self._restamp else picture.pts
            if stamp is None:
                due = 0.0 if last is None else last + self._step
                stamp = round((self._info.origin + due) / float(tick or 1))
            picture.pts = stamp
            time = self.time_of(picture)
            if last is not None:
                self._check_clock(time, last)
                if time <= last:
                    continue
            if self._packets.lost_before(stamp):
                yield None
            last = time
            yield picture

    def _decoded(self) -> Iterator[av.VideoFrame | None]:
        for packet in itertools.chain(self._packets, [None]):
            try:
                yield from self.stream.codec_context.decode(packet)
            except av.FFmpegError:
                yield None

    def _check_clock(self, time: float, last: float) -> None:
        """Pictures past the end show that the file's last part has a clock of its own."""
        if time < last - CLOCK_SLACK or time > self._info.duration + CLOCK_SLACK + self._step:
            raise MediaError(
                f"{self._path}: its clock starts again at or after {clock(last)}, as in files "
                "that were joined byte by byte; give the parts as separate videos"
            )


def _deinterlaced(pictures: Iterator[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    """A broadcast may turn interlaced at any picture."""
    for picture in pictures:
        if picture.interlaced_frame:
            chain: FilterChain[av.VideoFrame] = FilterChain(
                ["bwdif=mode=send_frame:deint=interlaced"]
            )
            for each in itertools.chain([picture], pictures):
                yield from chain.push(each)
            yield from chain.flush()
            return
        yield picture


def _one_field(pictures: Iterator[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    chain: FilterChain[av.VideoFrame] = FilterChain(["field", "setfield=prog"])
    for picture in pictures:
        yield from chain.push(picture) if picture.interlaced_frame else [picture]
