"""Times the player in Chromium without a GPU: frame steps in four views, play, and a long match.

Usage: python benchmarks/playback.py [sample] [long-gop] [hevc] [match] [server]
`sample` is an incident of the MVFoul sample. The other inputs are a real clip, encoded once into
TOUCHLINE_BENCH_CACHE. Every run starts with an empty playback cache.
"""

import itertools
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import av
import psutil
from measuring import repeated
from reedits import CACHE, DATA

from touchline.media import Video
from touchline.media.copying import copied_piece
from touchline.media.encoding import PieceEncoder
from touchline.system.output import whole

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browser import launch, new_page
from screening import screening

STEP_TARGET_MS, STEPS, STEPS_A_SECOND = 100, 75, 6
X264 = {"preset": "veryfast", "x264-params": "keyint=250:scenecut=0"}
X265 = {"preset": "ultrafast", "x265-params": "keyint=50:log-level=none"}

# From the call until the browser has painted.
STEP = """async ([frames, count, every]) => {
  const taken = [];
  while (taken.length < count) {
    const [start, turn] = [performance.now(), new Promise((done) => setTimeout(done, every))];
    await g.step(frames);
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    taken.push(performance.now() - start);
    await turn;
  }
  return taken;
}"""
PLAY = """async () => {
  await g.seek(-2);
  const [start, shown] = [performance.now(), new Set()];
  g.addEventListener("time", () => shown.add(g.lead.frameTime));
  g.playClip({start: -2, end: 1});
  await next(g, "ended");
  return [(performance.now() - start) / 1000, shown.size, 3 * g.lead.info.rate / g.lead.speed];
}"""


def encoded(name, size, codec, options, pixel_format="yuv420p"):
    """Ten seconds of a wide shot at 25 frames a second."""
    path = CACHE / f"playback-{name}"
    if path.exists():
        return path
    clip = Video(DATA / "clips/wide/wide0.mp4")
    frames = itertools.chain.from_iterable(clip.frames(size=size) for _ in itertools.count())
    with whole(path) as draft, av.open(draft, "w") as file:
        stream = file.add_stream(codec, 25, options)
        context = stream.codec_context
        context.width, context.height, context.pix_fmt = *size, pixel_format
        for frame in itertools.islice(frames, 250):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame.pixels)))
        file.mux(stream.encode())
    return path


def match():
    """A hundred minutes at 360p: its index, of 150,000 frames, is what makes it slow to open."""
    path = CACHE / "playback-match.mp4"
    if path.exists():
        return path
    part = encoded("part.mp4", (640, 360), "libx264", X264 | {"crf": "30"})
    with whole(path) as draft:
        repeated(part, 600, draft, period=10)
    return path


def long_gop():
    return encoded("1080p.mp4", (1920, 1080), "libx264", X264)


def hevc():
    return encoded("1080p-hevc.mkv", (1920, 1080), "libx265", X265, "yuv420p10le")


def processor_seconds():
    """Of the server and the browser together."""
    server = psutil.Process()
    return sum(sum(one.cpu_times()[:2]) for one in [server, *server.children(recursive=True)])


def server():
    plain, other, encoder = Video(long_gop()), Video(hevc()), PieceEncoder()
    start = time.process_time()
    piece = copied_piece(plain, 0)
    copying = (time.process_time() - start) / (piece.end - piece.start)
    start = time.process_time()
    pieces = [encoder.piece(other, second) for second in range(10)]
    encoding = (time.process_time() - start) / len(pieces)
    print(f"  CPU seconds a second of 1080p25: copied {copying:.3f}, encoded {encoding:.2f}")


def four_names(path, folder):
    """So that no view gains from what was encoded for another."""
    return [shutil.copy(path, folder / f"{index}{path.suffix}") for index in range(4)]


def incident(room, paths, contact):
    views = [(Video(path), {"contact": contact}) for path in paths]
    start = time.perf_counter()
    room.group(*views)
    print(f"  four views on screen after {time.perf_counter() - start:.2f} s")
    for name, frames in ("back", -1), ("forwards", 1):
        before = processor_seconds()
        taken = sorted(room.run(STEP, [frames, STEPS, 1000 / STEPS_A_SECOND]))
        print(
            f"  step {name}: median {statistics.median(taken):.0f} ms, "
            f"95th percentile {taken[len(taken) * 95 // 100]:.0f}, worst {taken[-1]:.0f} "
            f"(target: under {STEP_TARGET_MS}); "
            f"{1000 * (processor_seconds() - before) / STEPS:.0f} ms of CPU a step in all"
        )
    seconds, shown, frames = room.run(PLAY)
    print(f"  3 s play in {seconds:.2f} s, with {shown} of {frames:.0f} frames shown")


def long_match(room):
    path = match()
    start = time.perf_counter()
    room.player(Video(path))
    print(f"  first picture after {time.perf_counter() - start:.2f} s (target: under 1)")
    taken = []
    for goal in range(5987, 0, -593):
        start = time.perf_counter()
        room.run(f"g.seek({goal})")
        taken.append(time.perf_counter() - start)
    print(f"  seek: median {statistics.median(taken):.2f} s, worst {max(taken):.2f}")


def measure(name, room, folder):
    if name == "match":
        long_match(room)
    elif name == "sample":
        clips = sorted(DATA.glob("mvfoul-sample/action_[01]/*.mp4"))
        incident(room, clips[:4], contact=3.0)
    elif name == "server":
        server()
    else:
        path = {"long-gop": long_gop, "hevc": hevc}[name]()
        incident(room, four_names(path, folder), contact=7.0)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["sample", "long-gop", "hevc", "match", "server"]:
        print(name, flush=True)
        with (
            tempfile.TemporaryDirectory() as folder,
            launch() as browser,
            new_page(browser) as page,
            screening(page, Path(folder, "cache"), box=(640, 360)) as room,
        ):
            measure(name, room, Path(folder))
