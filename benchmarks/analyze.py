"""Times `analyze` beside decoding alone and PySceneDetect, and measures its peak memory.

Usage: python benchmarks/analyze.py [speed] [memory]
Each figure is of a whole process, start-up included. Run it on a quiet machine.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from measuring import command, repeated, run
from reedits import SPEED

DECODE = """
import av, sys
container = av.open(sys.argv[1])
container.streams.video[0].thread_type = "AUTO"
for frame in container.decode(video=0): pass
"""
PEER = "import sys, scenedetect as s; s.detect(sys.argv[1], s.AdaptiveDetector())"
ROUNDS = 3


def analyze(video, folder):
    return command("analyze", video, "--out", folder / f"{video.stem}.touchline")


def speed(folder):
    video = SPEED.video()
    rounds = [
        (run("-c", DECODE, video), run("-c", PEER, video), analyze(video, folder))
        for _ in range(ROUNDS)
    ]
    decoding, peer, ours = (
        statistics.median(cost.seconds for cost in own) for own in zip(*rounds, strict=True)
    )
    print(f"10 minutes of 720p: decoding {decoding:.1f} s, PySceneDetect {peer:.1f} s")
    print(f"analyze {ours:.1f} s: {ours / decoding:.2f} of decoding (target 1.3 at most), ", end="")
    print(f"{peer / ours:.2f} times as fast as PySceneDetect (target above 1)")


def memory(folder):
    _, _, short = analyze(SPEED.video(), folder)
    seconds, _, long = analyze(repeated(SPEED.video(), 10, folder / "long.mp4"), folder)
    print(f"Peak memory: {short:.0f} MB on 10 minutes, {long:.0f} MB on 100 (in {seconds:.0f} s)")
    print(f"That is {long / short - 1:+.0%} (target: under 600 MB, and within 15%)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for step in (speed, memory):
            if step.__name__ in sys.argv or len(sys.argv) == 1:
                step(Path(scratch))
