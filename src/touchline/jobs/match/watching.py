"""The one pass of `analyze` over a recording, which goes on from where it was stopped."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial

import numpy as np

from touchline.cues import find_cues
from touchline.domain.event import Cue
from touchline.domain.span import Span, clock
from touchline.events.spotter import Watchers
from touchline.media import Recording
from touchline.system.arrays import Arrays
from touchline.system.checkpoint import Checkpoint
from touchline.system.progress import on_progress, report

log = logging.getLogger(__name__)


def watch(recording: Recording, watchers: Watchers, quick: bool, checkpoint: Checkpoint) -> None:
    """Show the watchers every frame that they have not seen by the checkpoint."""

    def state(time: float) -> dict[str, Arrays]:
        damage = {
            str(number): np.array([(lost.start, lost.end) for lost in video.damaged])
            for number, video in enumerate(recording.videos)
        }
        own = {"pass": {"time": np.array(time)}, "damage": damage}
        return own | {name: watcher.state() for name, (watcher, _) in watchers.items()}

    start = 0.0
    if saved := checkpoint.load():
        start = float(saved["pass"]["time"])
        for number, video in enumerate(recording.videos):
            video.damaged = [Span(*pair) for pair in saved["damage"][str(number)].tolist()]
        for name, (watcher, _) in watchers.items():
            watcher.restore(saved[name])
        log.info("Resuming at %s", clock(start))
    times = recording.feed(list(watchers.values()), Span(start, recording.duration), quick)
    with closing(times):
        for time in times:
            checkpoint.save_when_due(partial(state, time))
            report("Analysing", time, recording.duration)


@contextmanager
def listening(recording: Recording) -> Iterator[Callable[[], list[Cue]]]:
    """Find the cues in a thread, and give what waits for them. Leaving the block stops it."""
    left = threading.Event()

    def stop_once_left(step: str, done: float, total: float) -> None:
        if left.is_set():
            raise CancelledError

    def listen() -> list[Cue]:
        with on_progress(stop_once_left):
            return find_cues(recording)

    with ThreadPoolExecutor(1) as thread:
        try:
            yield thread.submit(listen).result
        finally:
            left.set()
