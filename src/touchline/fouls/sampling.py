"""Takes a view's pictures around its contact, at the pace of the play and within one shot."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from touchline.domain.errors import MediaError
from touchline.domain.size import Size
from touchline.domain.span import Span, between
from touchline.domain.view import View
from touchline.fouls.align_edits import uncut_runs
from touchline.fouls.align_pictures import HEIGHT, RATE, WIDTH
from touchline.fouls.settings import Sampling
from touchline.media import Frame, Video, is_image, read_image, resize

# Takes full-size pictures of one shot and the time of the contact, and gives crops of them.
Follow = Callable[[Sequence[Frame], float], list[np.ndarray]]

# Pictures read beyond each end of the window, so that a dissolve there is seen whole.
MARGIN = 3
BAR_COLOUR = (124, 116, 104)
# A 4:3 picture still fills a 16:9 one: bars would cost it more detail than the stretch does.
MOST_STRETCH = 1.35


def sample_view(view: View, sampling: Sampling, follow: Follow | None = None) -> np.ndarray:
    """The pictures as (frames, height, width, 3) bytes. A still gives one frame.

    Where the window reaches past a cut, the view's span or the file, the nearest picture of the
    contact's own shot is repeated.

    Raises:
        MediaError: The file cannot be read, or does not show the contact.
    """
    if is_image(view.source):
        frames = [Frame(view.contact, read_image(view.source))]
    else:
        video = Video(view.source)
        frames = _uncut_frames(video, view, sampling)
        if follow:
            frames = video.frames_at([frame.time for frame in frames])
    pictures = follow(frames, view.contact) if follow else [frame.pixels for frame in frames]
    return np.stack([fit_picture(picture, sampling.size) for picture in pictures])


def fit_picture(picture: np.ndarray, size: Size) -> np.ndarray:
    """Scale the whole picture into `size`, with bars where its shape is far from that."""
    width, height = inner_size(picture.shape[1], picture.shape[0], size)
    fitted = np.full((size[1], size[0], 3), BAR_COLOUR, np.uint8)
    left, top = (size[0] - width) // 2, (size[1] - height) // 2
    fitted[top : top + height, left : left + width] = resize(picture, (width, height))
    return fitted


def inner_size(width: int, height: int, size: Size) -> Size:
    wider = width / height / (size[0] / size[1])
    across, down = min(1, wider * MOST_STRETCH), min(1, MOST_STRETCH / wider)
    return max(1, round(size[0] * across)), max(1, round(size[1] * down))


def _uncut_frames(video: Video, view: View, sampling: Sampling) -> list[Frame]:
    """One pass over the window gives both the cuts and the pictures."""
    steps = np.rint(np.array(sampling.offsets) / view.speed * RATE).astype(int)
    window, contact = _window(video, view, int(steps[0]) - MARGIN, int(steps[-1]) + MARGIN)
    size = inner_size(video.width, video.height, sampling.size)
    frames = list(video.frames(window, size, RATE))
    lost = [span for span in video.damaged if span.overlap(window)]
    if lost or not frames:
        raise MediaError(
            f"{video.path}: damaged around the contact at {view.contact:.2f} s, "
            f"from {between(lost[0] if lost else window)}"
        )
    thumbnails = np.stack([resize(frame.pixels, (WIDTH, HEIGHT)) for frame in frames])
    contact = min(contact, len(frames) - 1)
    run = _run_nearest(uncut_runs(thumbnails), contact)
    return [frames[index] for index in np.clip(contact + steps, run[0], run[-1])]


def _window(video: Video, view: View, first: int, last: int) -> tuple[Span, int]:
    """From step `first` to step `last`, as far as the view goes, and the contact's step in that."""
    bounds = (view.span or video.span).within(video.span)
    if not (bounds.duration and bounds.start <= view.contact <= bounds.end):
        raise MediaError(
            f"{video.path}: the contact at {view.contact:.2f} s is outside the view, "
            f"{bounds.start:.2f} to {bounds.end:.2f} s"
        )
    contact = max(bounds.start, min(view.contact, bounds.end - 0.5 / RATE))
    before = min(-first, math.floor((contact - bounds.start) * RATE + 1e-6))
    return Span(contact - before / RATE, min(contact + (last + 1) / RATE, bounds.end)), before


def _run_nearest(runs: list[range], contact: int) -> range:
    """A contact in the middle of an edit belongs to no run; it then stands alone."""
    near = (run for run in runs if run.start - 1 <= contact <= run.stop)
    alone = range(contact, contact + 1)
    return min(near, key=lambda run: contact not in run, default=alone)
