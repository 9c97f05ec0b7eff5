"""Times `analyze` beside decoding alone and PySceneDetect, and measures its peak memory.

Usage: python benchmarks/analyze.py [speed] [memory]
Each figure is of a whole process, start-up included. Run it on a quiet machine.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import psutil
from reedits import SPEED

DECODE = """
import av, sys
container = av.open(sys.argv[1])
container.streams.video[0].thread_type = "AUTO"
for frame in container.decode(video=0): pass
"""
PEER = "import sys, scenedetect as s; s.detect(sys.argv[1], s.AdaptiveDetector())"
ROUNDS = 3


def run(*words):
    """The seconds and the peak megabytes of a Python command."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-W", "ignore", *words], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 1e6


def analyze(video, folder):
    return run("-m", "touchline", "analyze", video, "--out", folder / f"{video.stem}.touchline")


def speed(folder):
    video = SPEED.video()
    rounds = [
        (run("-c", DECODE, video)[0], run("-c", PEER, video)[0], analyze(video, folder)[0])
        for _ in range(ROUNDS)
    ]
    decoding, peer, ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"10 minutes of 720p: decoding {decoding:.1f} s, PySceneDetect {peer:.1f} s")
    print(f"analyze {ours:.1f} s: {ours / decoding:.2f} of decoding (target 1.3 at most), ", end="")
    print(f"{peer / ours:.2f} times as fast as PySceneDetect (target above 1)")


def repeated(video, times, out):
    """The same packets again and again, as one long file."""
    with av.open(out, "w") as long:
        with av.open(video) as short:
            streams = [long.add_stream_from_template(stream) for stream in short.streams]
            seconds = short.duration / av.time_base + 0.04
        for turn in range(times):
            with av.open(video) as short:
                for packet in (packet for packet in short.demux() if packet.size):
                    shift = round(turn * seconds / packet.time_base)
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = streams[packet.stream.index]
                    long.mux(packet)
    return out


def memory(folder):
    _, short = analyze(SPEED.video(), folder)
    seconds, long = analyze(repeated(SPEED.video(), 10, folder / "long.mp4"), folder)
    print(f"Peak memory: {short:.0f} MB on 10 minutes, {long:.0f} MB on 100 (in {seconds:.0f} s)")
    print(f"That is {long / short - 1:+.0%} (target: under 600 MB, and within 15%)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for step in (speed, memory):
            if step.__name__ in sys.argv or len(sys.argv) == 1:
                step(Path(scratch))
