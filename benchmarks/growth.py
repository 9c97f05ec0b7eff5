"""Checks that time and memory grow in step with the input, at ten times the usual size.

Usage: python benchmarks/growth.py [import] [export] [analyze] [highlights] [judge]
Inputs are generated. Each figure is of a whole process; time is the processor's, over all threads.
"""

import sys
import tempfile
from fractions import Fraction
from pathlib import Path

from measuring import command, repeated

import touchline
from touchline.demo import GeneratedMatch
from touchline.media import Recording, VideoWriter

MOST_TIME, MOST_MEMORY = 12, 10  # times the usual size's


def match(folder, minutes):
    """A generated broadcast at 160x90 and one frame a second, as only its length counts."""
    part, path = folder / "part.mp4", folder / f"{minutes}.mp4"
    if not part.exists():
        generated = GeneratedMatch(180, size=(160, 90))
        with VideoWriter(part, generated.size, Fraction(1)) as writer:
            for second in range(180):
                writer.add_picture(generated.picture(second))
    return repeated(part, minutes // 3, path, period=180)


def tagged(folder, rows):
    """An empty project of a match, and a list of this many events for it."""
    project, tags = Path(tempfile.mkdtemp(dir=folder)), folder / "tags.csv"
    with touchline.Project.writing(project, Recording([match(folder, 90)])):
        lines = (f"tag {row % 40},{5399 * row / rows:.2f}\n" for row in range(rows))
        tags.write_text("label,time\n" + "".join(lines))
    return project, tags


def importing(folder, rows):
    return command("import", *tagged(folder, rows))


def exporting(folder, rows):
    project, tags = tagged(folder, rows)
    touchline.import_events(project, tags)
    return command("export", project)


def analysing(folder, minutes):
    return command("analyze", match(folder, minutes), "--out", folder / f"{minutes}.touchline")


def cutting(folder, minutes):
    project, tags = tagged(folder, 200)
    touchline.import_events(project, tags)
    return command("highlights", project, "--minutes", minutes, "--out", project / "reel.mp4")


def judging(folder, views):
    given = [match(folder, 3), "--contact", 38, "--speed", 1]
    touchline.judge(given[0], [38], [1])  # fetches the encoder, if this is its first use
    return command("judge", *given * views)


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
            costs = (step(Path(scratch), size) for size in (usual, 10 * usual))
            (_, took, peak), (_, longer, higher) = costs
            print(
                f"{name}: {usual} {unit}: {took:.1f} s, {peak:.0f} MB; "
                f"{10 * usual}: {longer:.1f} s, {higher:.0f} MB. "
                f"Time x{longer / took:.1f} (target {MOST_TIME} at most), "
                f"memory x{higher / peak:.1f} (target {MOST_MEMORY} at most)",
                flush=True,
            )
