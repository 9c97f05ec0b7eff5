"""Times each job through Python, the command line and HTTP, beside its floor.

Usage: python benchmarks/sweep.py [WORD...]    only the rows whose names hold every WORD
       python benchmarks/sweep.py start-up
It needs the ffmpeg program, and a quiet machine. `floors.py` says what a floor is.
"""

import json
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from floors import Needs, encoding
from inputs import FULL_HD, MATCH, TINY, UHD, UHD_HEVC, ffmpeg
from measuring import timed
from reedits import DATA

import touchline
from touchline.media import Video

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from rooms import Client, review_command

TARGET = 1.5
LIBRARIES = "import av, numpy, onnxruntime"
EMPTY_COMMAND = "import typer\ndef main(word: str): pass\ntyper.run(main)"
EXPORTS = ("json", "csv", "sportscode")
SHORT_SECONDS, ROUNDS = 2.0, 5  # a job that is shorter is timed several times


@dataclass
class Job:
    """`call` and `words` are the same work. It writes into `out`, or nowhere.

    Attributes:
        peer: Another program that does the same, in place of the floor.
        http: What to open in the review room, and the requests that do the same work there.
    """

    call: Callable[[], object]
    words: list
    out: Path | None = None
    peer: Callable[[], object] | None = None
    http: tuple[list, Callable[[Client], object]] | None = None


def python(*words):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run([sys.executable, *map(str, words)], check=True, **quiet)


def analyze(source, folder):
    video, out = source.video(), folder / "match.touchline"
    return Job(
        lambda: touchline.analyze(video, out).close(),
        ["analyze", video, "--out", out],
        out,
        http=([out], lambda room: room.ended(room.post(f"{room.project}/analysis"))),
    )


def detect(source, folder):
    video, out = source.video(), folder / "boxes.json"
    rate = 1 if source is FULL_HD else 5
    words = ["detect", video, "--out", out, "--rate", rate]
    return Job(lambda: touchline.detect(video, out, rate=rate), words, out)


def detect_stills(source, folder):
    stills, out = DATA / "players/test/images", folder / "boxes.json"
    return Job(lambda: touchline.detect(stills, out), ["detect", stills, "--out", out], out)


def overlay(source, folder):
    video, out = source.video(), folder / "marked.mp4"
    words = ["detect", video, "--out", folder / "b.json", "--overlay", out, "--rate", 5]
    return Job(lambda: touchline.detect(video, overlay=out, rate=5), [*words, "--overwrite"], out)


def follow(source, folder):
    video, out = source.video(), folder / "closer.mp4"
    words = ["follow", video, "--out", out, "--at", 3, "--seconds", 4]
    return Job(lambda: touchline.follow(video, out, at=3, seconds=4), words, out)


def judge(source, folder):
    views = [source.video()] if source else sorted(DATA.glob("mvfoul-sample/action_0/*.mp4"))

    def suggest(room):
        incident = f"incidents/{room.read('incidents')['incidents'][0]['id']}"
        room.read(f"{incident}/alignment")
        room.post(f"{room.project}/{incident}/suggestion").raise_for_status()

    http = ["--cameras", *(shutil.copy(view, folder) for view in views)], suggest
    return Job(lambda: touchline.judge(views), ["judge", *views], http=http)


def align(source, folder):
    views = [source.video(), shutil.copy(source.video(), folder)]
    return Job(lambda: touchline.align(views), ["align", *views])


def sync(source, folder):
    videos = [source.video(), shutil.copy(source.video(), folder)]
    return Job(lambda: touchline.sync_cameras(videos), ["sync", *videos])


def tagged(source, folder, label, count, seconds):
    """A project with `count` tags, spread evenly."""
    with touchline.create_project(source.video(), folder / "tagged.touchline") as project:
        step = (project.duration - seconds) / count
        with project.transaction():
            for start in (index * step for index in range(count)):
                project.events.add(label, start + seconds / 2, start, start + seconds)
        return project.folder


def judge_a_thousand(source, folder):
    project = tagged(source, folder, "foul", 1000, 4)
    return Job(lambda: touchline.judge_project(project), [])


def reel(source, folder):
    count, seconds = (12, 10) if source is MATCH else (2, 8) if source is FULL_HD else (1, 6)
    project, out = tagged(source, folder, "goal", count, seconds), folder / "reel.mp4"
    minutes = count * seconds / 60
    clips = touchline.highlights(project, out, minutes=minutes)
    with touchline.Project(project) as opened:
        opened.reel.save(clips)
    made, video = Video(out), source.video()
    sound = Video(video).has_sound
    cuts = [word for c in clips for word in ("-ss", c.start, "-t", c.duration, "-i", video)]
    joined = f"concat={len(clips)}:a={int(sound)}[v]{'[a]' * sound};[v]scale={made.width}:-2"
    settings = f"-c:v libx264 -preset veryfast -pix_fmt yuv420p -g {round(2 * made.rate)}"
    settings += " -movflags +faststart" + " -map [a] -c:a aac -ar 48000 -ac 2" * sound
    return Job(
        lambda: touchline.highlights(project, out, minutes=minutes),
        ["highlights", project, "--minutes", minutes, "--out", out],
        out,
        lambda: ffmpeg(*cuts, "-filter_complex", joined, *settings.split(), folder / "peer.mp4"),
        ([project], lambda room: room.download("reel/download", kind="mp4")),
    )


ROWS = [
    *((analyze, source) for source in (TINY, UHD, UHD_HEVC, FULL_HD, MATCH)),
    *((detect, source) for source in (TINY, UHD_HEVC, FULL_HD)),
    (detect_stills, None),
    *((job, source) for job in (overlay, follow) for source in (TINY, UHD)),
    *((judge, source) for source in (None, TINY, UHD_HEVC)),
    (judge_a_thousand, MATCH),
    *((align, source) for source in (TINY, UHD)),
    *((sync, source) for source in (TINY, MATCH)),
    *((reel, source) for source in (TINY, UHD, FULL_HD, MATCH)),
]


def best(measure):
    times = [measure()]
    return min(times + [measure() for _ in range(ROUNDS - 1) if times[0] < SHORT_SECONDS])


def afresh(job, work):
    if job.out and job.out.exists():
        shutil.rmtree(job.out) if job.out.is_dir() else job.out.unlink()
    return timed(work)


def over_http(words, work):
    """The first request to a new room, which has yet to load its libraries and has kept nothing."""
    for made in Path(words[-1]).parent.glob("*.touchline") if "--cameras" in words else ():
        shutil.rmtree(made)
    with review_command(*words, "--no-browser") as (_, link), Client(link) as room:
        room.read("heading")
        return timed(work, room)


def measure(job, loading):
    """The seconds of the floor or peer and of each way to call the job, and their ratios."""
    with Needs().noting() as needs:
        called = afresh(job, job.call)
    if called < 5 * SHORT_SECONDS:  # the first call loads libraries, which shows in a short one
        called = best(lambda: afresh(job, job.call))
    if job.peer:
        parts, loading = {"ffmpeg": best(lambda: timed(job.peer))}, 0.0
    else:
        parts = {"decoding": best(needs.decoding), "networks": best(needs.network)}
        if job.out and job.out.suffix == ".mp4":
            parts["encoding"] = best(lambda: encoding(job.out))
    ways = {}
    if job.words:
        ways["command"] = best(lambda: afresh(job, lambda: python("-m", "touchline", *job.words)))
    if job.http:
        ways["HTTP"] = best(lambda: over_http(*job.http))
    floor = sum(parts.values())
    ratios = {f"{way} / floor": seconds / (floor + loading) for way, seconds in ways.items()}
    return parts | {"Python": called, **ways, "Python / floor": called / floor, **ratios}


def start_up(folder):
    """Commands that do next to no work, beside Python's import of NumPy and Typer's own start."""
    project = tagged(TINY, folder, "goal", 100, 1)
    commands = {
        "import numpy": ["-c", "import numpy"],
        "an empty Typer command": ["-c", EMPTY_COMMAND, "word"],
        "--help": ["-m", "touchline", "--help"],
        **{f"export {f}": ["-m", "touchline", "export", project, "--format", f] for f in EXPORTS},
    }
    for name, words in commands.items():
        print(f"{name}: {min(timed(python, *words) for _ in range(3 * ROUNDS)) * 1000:.0f} ms")


def main(words):
    logging.disable()
    if words in ([], ["start-up"]):
        with tempfile.TemporaryDirectory() as folder:
            start_up(Path(folder))
    loading = best(lambda: timed(python, "-c", LIBRARIES))
    print(f"The floors of a command and of HTTP include {loading:.2f} s for `{LIBRARIES}`.")
    print(f"Targets: {TARGET} times the floor at most; a reel, 1 times the ffmpeg program.")
    for make, source in ROWS:
        name = f"{make.__name__} {source.title if source else 'real samples'}"
        if all(word in name for word in words):
            with tempfile.TemporaryDirectory() as folder:
                figures = measure(make(source, Path(folder)), loading)
            print(name, json.dumps({k: round(v, 2) for k, v in figures.items()}), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:  # keeps these projects off the recent ones
        os.environ["XDG_DATA_HOME"] = os.environ["XDG_CONFIG_HOME"] = home
        main(sys.argv[1:])
