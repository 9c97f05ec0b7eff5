"""An incident's views side by side in one video, on the clock that their contacts and speeds give.

It plays twice: at true speed, at which force is judged, then slowly, which shows the contact.
"""

import math
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from touchline.domain.errors import MediaError
from touchline.domain.reel import Chapter
from touchline.domain.size import Size, scaled, size_of
from touchline.domain.span import Span
from touchline.domain.view import View
from touchline.media import SAMPLE_RATE, Video, VideoWriter, is_image, read_image, resize
from touchline.media.footage import STAMP_TOLERANCE, Converter, on_screen
from touchline.system.progress import report

# The title, the play around the contact, and the seconds of play in a second of video.
PASSES = (("True speed", Span(-3.0, 2.0), 1.0), ("Quarter speed", Span(-0.8, 0.8), 0.25))
WIDEST, WIDEST_TILE, NARROWEST_TILE = 1920, 1280, 320
SLOWEST_RATE, FASTEST_RATE, USUAL_RATE = 20, 30, Fraction(25)
BACKGROUND, INK, FAINT, ACCENT = (14, 17, 22), (232, 236, 241), (148, 163, 184), (250, 204, 21)


class Angle:
    """One view, open for reading. A still shows for ever."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.footage = read_image(view.source) if is_image(view.source) else Video(view.source)
        self.video = self.footage if isinstance(self.footage, Video) else None

    @property
    def size(self) -> Size:
        return self.footage.size if isinstance(self.footage, Video) else size_of(self.footage)

    @property
    def span(self) -> Span:
        """The stretch of its file that shows the incident."""
        whole = self.video.span if self.video else Span(-math.inf, math.inf)
        return (self.view.span or whole).within(whole)

    def shows(self, after_contact: float) -> bool:
        time = self.view.time_at(after_contact) + STAMP_TOLERANCE
        return after_contact == 0 or self.span.holds(time)

    def fitted(self, box: Size) -> Size:
        width, height = self.size
        return scaled(self.size, min(box[0] / width, box[1] / height))

    def still(self, box: Size) -> np.ndarray:
        """The contact, no larger than `box` or than it was filmed."""
        size = min(self.size, self.fitted(box))
        with closing(self.pictures([0.0], size)) as pictures:
            return next(pictures)

    def pictures(self, moments: Sequence[float], size: Size) -> Generator[np.ndarray, None, None]:
        """One for each time after the contact, in order. No cut is crossed: its frame is held."""
        if not isinstance(self.footage, Video):
            yield from [resize(self.footage, size)] * len(moments)
            return
        first, last = self.span.start, self.span.end - 2 * STAMP_TOLERANCE
        times = [max(0.0, min(max(self.view.time_at(moment), first), last)) for moment in moments]
        read = Span(times[0], times[-1] + 2 * STAMP_TOLERANCE)
        convert, frame = Converter(self.footage, size), None
        with closing(self.footage.decode(read, quick=False)) as decoded:
            for shown in on_screen(decoded, times):
                if frame is None or frame.time != shown.time:
                    frame = convert.to_frame(shown)
                yield frame.pixels
        if frame is None:
            raise MediaError(f"{self.view.source}: has no picture at {times[0]:.2f} s")


@dataclass(frozen=True)
class Pass(Chapter):
    """One playing of the incident, in seconds of the montage."""

    contact: float
    moments: tuple[float, ...]


class _Grid:
    """Tiles in rows, each under a caption, above a bar that tells the time."""

    def __init__(self, angles: Sequence[Angle], captions: Sequence[str]) -> None:
        columns = math.ceil(math.sqrt(len(angles)))
        rows = math.ceil(len(angles) / columns)
        aspect = max(width / height for width, height in (angle.size for angle in angles))
        most = min(WIDEST / columns, WIDEST_TILE, WIDEST_TILE * aspect / rows)
        width = 2 * round(max(NARROWEST_TILE, min(most, max(a.size[0] for a in angles))) / 2)
        self.tile = width, 2 * round(width / aspect / 2)
        self.bar = 2 * max(12, round(width * columns / 96))
        self.size = width * columns, (self.tile[1] + self.bar) * rows + self.bar
        self._font = ImageFont.load_default(min(self.bar * 0.55, width / 24))
        self._blank = Image.new("RGB", self.size, BACKGROUND)
        self._corners = []
        for number, caption in enumerate(captions):
            row, column = divmod(number, columns)
            indent = max(0, columns * (row + 1) - len(angles)) * width // 2
            left, top = indent + column * width, row * (self.tile[1] + self.bar)
            self._write(self._blank, (left + self.bar / 3, top), caption, INK, "lm")
            self._corners.append((left, top + self.bar))

    def picture(self, tiles: Sequence[np.ndarray], title: str, moment: float) -> np.ndarray:
        canvas, (width, height) = self._blank.copy(), self.tile
        for (left, top), tile in zip(self._corners, tiles, strict=True):
            corner = left + (width - tile.shape[1]) // 2, top + (height - tile.shape[0]) // 2
            canvas.paste(Image.fromarray(tile), corner)
        top, margin = self.size[1] - self.bar, self.bar / 3
        time, colour = (f"{moment:+.2f} s", FAINT) if moment else ("Contact", ACCENT)
        self._write(canvas, (margin, top), title, FAINT, "lm")
        self._write(canvas, (self.size[0] - margin, top), time, colour, "rm")
        return np.asarray(canvas)

    def _write(
        self, on: Image.Image, at: tuple[float, int], text: str, ink: tuple[int, ...], anchor: str
    ) -> None:
        ImageDraw.Draw(on).text((at[0], at[1] + self.bar / 2), text, ink, self._font, anchor)


class Montage:
    """The captions are drawn in a font that has Latin letters only."""

    def __init__(self, views: Sequence[View], captions: Sequence[str]) -> None:
        self.angles = [Angle(view) for view in views]
        self._grid = _Grid(self.angles, captions)
        self.size = self._grid.size
        rate = next((angle.video.rate for angle in self.angles if angle.video), USUAL_RATE)
        rate /= math.ceil(rate / FASTEST_RATE)
        self.rate = rate if rate >= SLOWEST_RATE else USUAL_RATE
        self.passes: list[Pass] = []
        for title, play, pace in PASSES:
            self.passes.append(self._plan(title, play, pace))

    def _plan(self, title: str, play: Span, pace: float) -> Pass:
        """One frame falls on the contact itself. Play that no video shows is left out."""
        step, start = pace / float(self.rate), self.passes[-1].end if self.passes else 0.0
        ticks = range(round(play.start / step), round(play.end / step))
        moving = [angle for angle in self.angles if angle.video] or self.angles
        moments = tuple(n * step for n in ticks if any(angle.shows(n * step) for angle in moving))
        end, contact = (start + float(n / self.rate) for n in (len(moments), moments.index(0)))
        return Pass(start, end, title, contact, moments)

    def write(self, path: Path) -> None:
        sound = self._sound()
        with VideoWriter(path, self.size, self.rate, sound is not None, self.passes) as writer:
            if sound is not None:
                writer.add_sound(sound)
            for one in self.passes:
                self._write_pass(writer, one)
        for angle in self.angles:
            if angle.video:
                angle.video.warn_of_damage()

    def _write_pass(self, writer: VideoWriter, one: Pass) -> None:
        with ExitStack() as stack:
            streams = [
                stack.enter_context(closing(a.pictures(one.moments, a.fitted(self._grid.tile))))
                for a in self.angles
            ]
            for count, moment in enumerate(one.moments, 1):
                pairs = zip(self.angles, map(next, streams), strict=True)
                tiles = [tile if angle.shows(moment) else tile // 3 for angle, tile in pairs]
                writer.add_picture(self._grid.picture(tiles, one.title, moment))
                done = one.start + float(count / self.rate)
                report("Putting the views side by side", done, self.passes[-1].end)

    def _sound(self) -> np.ndarray | None:
        """That of the first view at true speed, during the first pass."""
        heard = (a for a in self.angles if a.video and a.video.has_sound and a.view.speed == 1)
        if not ((angle := next(heard, None)) and angle.video):
            return None
        first = self.passes[0]
        start = angle.view.time_at(first.moments[0])
        span = Span(start, start + first.duration).within(angle.span)
        sound = np.zeros((2, round(self.passes[-1].end * SAMPLE_RATE)), np.float32)
        at = round(max(0.0, span.start - start) * SAMPLE_RATE)
        for block in angle.video.sound(span, SAMPLE_RATE, 2):
            room = sound[:, at : at + block.shape[1]]
            room[:] = block[:, : room.shape[1]]
            at += block.shape[1]
        return sound
