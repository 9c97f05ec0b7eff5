"""How importing and exporting grow with a list of events, and how soon one too large is refused.

The lists are generated, so this needs no data. Times are CPU seconds. It needs Linux, for the cap
on memory. `python benchmarks/exchange.py --full` also reads ten times SoccerDB's table.
"""

import logging
import random
import resource
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np
from measuring import cpu_timed

from touchline import Project, export, import_events
from touchline.domain.errors import DataError
from touchline.domain.labels import SOCCERNET_NAMES
from touchline.formats.listings import FORMATS
from touchline.formats.soccerdb_segments import read_segments
from touchline.media import Recording, VideoWriter

EVENTS, SEGMENTS, SECONDS = 2_000, 171_191, 6_000
MOST_GROWTH, SLOWEST_REFUSAL, MEMORY_CAP = 15, 5, 1 << 30
TOO_LARGE = {
    "a million rows": ("label,time\n", "goal,12\n", 1_000_000),
    "49 million empty lines": ("label,time\n", "\n", 49_000_000),
    "one line of 49 MB": ("label,time\n", ",", 49_000_000),
    "100 MB": ("label,time\n", "goal,12.5\n", 10_000_000),
    "16 million JSON lists": ('{"data":[', "[],", 16_000_000),
    "XML 16 million deep": ("", "<a>", 16_000_000),
}


def new_project(recording, folder):
    with Project.writing(project := Path(tempfile.mkdtemp(dir=folder)), recording):
        return project


def exchange_times(count, recording, folder):
    chance, labels, times = random.Random(0), list(SOCCERNET_NAMES), {}
    rows = (f"{chance.choice(labels)},{chance.uniform(0, SECONDS):.3f}\n" for _ in range(count))
    (file := folder / "list.csv").write_text("label,time\n" + "".join(rows))
    import_events(project := new_project(recording, folder), file)
    for format in (*FORMATS, "otio", "vtt"):
        out = folder / f"{count}{format}"
        times[f"export {format}"] = cpu_timed(export, project, format, out)[1]
        if format in FORMATS:
            times[f"import {format}"] = cpu_timed(
                import_events, new_project(recording, folder), out
            )[1]
    times["import again"] = cpu_timed(import_events, project, file)[1]
    return times


def segments_time(count, folder):
    with (file := folder / "seg_info.csv").open("w") as table:
        for n in range(count):
            start, end = (f"00:{n // 60 % 50 + more:02}:{n % 60:02}" for more in (0, 1))
            video = f"{n // 350:030x}"
            table.write(
                f"{video}_100_origin_{n:013},{video}.mp4,{start},{end},{start},{end},3 6,0\n"
            )
    return cpu_timed(read_segments, file)[1]


def refuse(project, file):
    try:
        import_events(project, file)
    except DataError:
        return
    sys.exit(f"{file} was not refused")


def print_refusals(project, folder):
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (used + MEMORY_CAP, limits[1]))
    for name, (head, row, count) in TOO_LARGE.items():
        (file := folder / "large").write_text(head + row * count)
        seconds = cpu_timed(refuse, project, file)[1]
        print(f"Refused {name}: {seconds:.2f} s (target: under {SLOWEST_REFUSAL} s, within 1 GB)")
    resource.setrlimit(resource.RLIMIT_AS, limits)


def main(folder):
    for name, shade in (("1.mp4", 0), ("2.mp4", 255)):
        with VideoWriter(folder / name, (32, 32), Fraction(1)) as writer:
            for _ in range(SECONDS // 2):
                writer.add_picture(np.full((32, 32, 3), shade, np.uint8))
    recording = Recording([folder / "1.mp4", folder / "2.mp4"])
    print_refusals(new_project(recording, folder), folder)
    _, usual, tenfold = (exchange_times(n, recording, folder) for n in (10, EVENTS, 10 * EVENTS))
    print(f"{'':25}{EVENTS:>8,}{10 * EVENTS:>8,} events; growth (target: under {MOST_GROWTH})")
    for step, seconds in usual.items():
        print(f"{step:25}{seconds:8.2f}{tenfold[step]:8.2f}{tenfold[step] / seconds:8.1f}")
    for count in (SEGMENTS, 10 * SEGMENTS) if "--full" in sys.argv else (SEGMENTS,):
        print(f"Read {count:,} SoccerDB segments: {segments_time(count, folder):.1f} s")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
