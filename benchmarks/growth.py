"""Checks that time and memory grow in step with the input, at ten times the usual size.

Usage: python benchmarks/growth.py [import] [export] [analyze] [highlights] [judge]
Inputs are generated. Each figure is of a whole process; time is the processor's, over all threads.
"""

import os
import subprocess
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path

import av
import psutil

import touchline
from touchline.demo import GeneratedMatch
from touchline.media import Recording, VideoWriter

MOST_TIME, MOST_MEMORY = 12, 10  # times the usual size's


def measure(*words):
    """The processor's seconds and the peak megabytes of a command."""
    command = [sys.executable, "-m", "touchline", *map(str, words)]
    before, peak = os.times(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    assert process.returncode == 0, command
    return sum(os.times()[2:4]) - sum(before[2:4]), peak / 1e6


def match(folder, minutes):
    """A generated broadcast at 160x90 and one frame a second, as only its length counts."""
    part, path = folder / "part.mp4", folder / f"{minutes}.mp4"
    if not part.exists():
        generated = GeneratedMatch(180, size=(160, 90))
        with VideoWriter(part, generated.size, Fraction(1)) as writer:
            for second in range(180):
                writer.add_picture(generated.picture(second))
    with av.open(part) as short, av.open(path, "w") as long:
        stream = long.add_stream_from_template(short.streams.video[0])
        for turn in range(minutes // 3):
            short.seek(0)
            for packet in (packet for packet in short.demux() if packet.size):
                shift = round(180 * turn / packet.time_base)
                packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                packet.stream = stream
                long.mux(packet)
    return path


def tagged(folder, rows):
    """An empty project of a match, and a list of this many events for it."""
    project, tags = Path(tempfile.mkdtemp(dir=folder)), folder / "tags.csv"
    with touchline.Project.writing(project, Recording([match(folder, 90)])):
        lines = (f"tag {row % 40},{5399 * row / rows:.2f}\n" for row in range(rows))
        tags.write_text("label,time\n" + "".join(lines))
    return project, tags


def importing(folder, rows):
    return measure("import", *tagged(folder, rows))


def exporting(folder, rows):
    project, tags = tagged(folder, rows)
    touchline.import_events(project, tags)
    return measure("export", project)


def analysing(folder, minutes):
    return measure("analyze", match(folder, minutes), "--out", folder / f"{minutes}.touchline")


def cutting(folder, minutes):
    project, tags = tagged(folder, 200)
    touchline.import_events(project, tags)
    return measure("highlights", project, "--minutes", minutes, "--out", project / "reel.mp4")


def judging(folder, views):
    given = [match(folder, 3), "--contact", 38, "--speed", 1]
    touchline.judge(given[0], [38], [1])  # fetches the encoder, if this is its first use
    return measure("judge", *given * views)


STEPS = {
    "import": (importing, 3000, "events"),
    "export": (exporting, 3000, "events"),
    "analyze": (analysing, 90, "minutes"),
    "highlights": (cutting, 3, "minutes of reel"),
    "judge": (judging, 3, "views"),
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or STEPS:
            step, usual, unit = STEPS[name]
            (took, peak), (longer, higher) = (step(Path(scratch), n) for n in (usual, 10 * usual))
            print(
                f"{name}: {usual} {unit}: {took:.1f} s, {peak:.0f} MB; "
                f"{10 * usual}: {longer:.1f} s, {higher:.0f} MB. "
                f"Time x{longer / took:.1f} (target {MOST_TIME} at most), "
                f"memory x{higher / peak:.1f} (target {MOST_MEMORY} at most)",
                flush=True,
            )
