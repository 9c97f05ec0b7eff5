"""What the benchmarks time with, and a way to make a long video of a short one."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

import av
import psutil


class Cost(NamedTuple):
    """Of a whole process. `cpu_seconds` are over all its threads."""

    seconds: float
    cpu_seconds: float
    megabytes: float


def run(*words):
    """Run Python with these arguments."""
    command = [sys.executable, "-W", "ignore", *map(str, words)]
    start, before, peak = time.perf_counter(), os.times(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    assert process.returncode == 0, command
    return Cost(time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4]), peak / 1e6)


def command(*words):
    return run("-m", "touchline", *words)


def timed(work, *arguments):
    """The seconds that a call takes."""
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def cpu_timed(work, *arguments, **options):
    """A call's result, and the processor's seconds for it."""
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def repeated(video, times, out, period=None):
    """The same packets again and again, as one long file. `period` is in seconds."""
    with av.open(out, "w") as long:
        with av.open(video) as short:
            streams = [long.add_stream_from_template(stream) for stream in short.streams]
            seconds = period or short.duration / av.time_base + 0.04
        for turn in range(times):
            with av.open(video) as short:
                for packet in (packet for packet in short.demux() if packet.size):
                    shift = round(turn * seconds / packet.time_base)
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = streams[packet.stream.index]
                    long.mux(packet)
    return out
