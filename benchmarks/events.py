"""The light event model: its score on unseen generated matches, its speed, and its training.

Usage: python benchmarks/events.py [accuracy] [speed] [training] [memory] [index] [reedits]
`accuracy` comes first, as it makes the models. Times are of whole processes; use a quiet machine.
"""

import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from measuring import command, repeated, run
from reedits import CACHE, DEVELOPMENT, SPEED
from tagged_matches import FOLDER, tag, tagged

import touchline
from touchline.domain.event import Event
from touchline.domain.span import Span, merge
from touchline.events.data.segments import segments_of
from touchline.events.light.encoder import bundled_encoder
from touchline.events.light.features import cache_names
from touchline.formats import soccerdb_segments as table
from touchline.jobs.events.spotting import spot
from touchline.media import Video, VideoWriter
from touchline.metrics.localisation import score_detections
from touchline.system.arrays import load_arrays, save_arrays

TRAIN, TEST = (1, 2, 3), (101, 102)
MODELS = {"with objects": FOLDER / "with-objects", "without": FOLDER / "without-objects"}
SPEED_SECONDS = 120
# Only the frames and the network are timed: no start-up, and no PCA afterwards.
SOCCERNET = """
import av, sys, time, torch, torchvision
network = torchvision.models.resnet152().eval()
network.fc = torch.nn.Identity()
container, due, frames = av.open(sys.argv[1]), 0, []
container.streams.video[0].thread_type = "AUTO"
start = time.perf_counter(), time.process_time()
for frame in container.decode(video=0):
    if frame.time >= due:
        due += 0.5
        frames.append(torch.from_numpy(frame.to_ndarray(width=398, height=224, format="rgb24")))
with torch.inference_mode():
    for batch in torch.stack(frames)[:, :, 87:311].split(8):
        network(batch.permute(0, 3, 1, 2).float() / 255)
open(sys.argv[2], "w").write(f"{time.perf_counter() - start[0]} {time.process_time() - start[1]}")
"""


def scored(model, projects):
    """Detection scores, with an interval from drawing the minutes of the matches again."""
    videos = touchline.read_labelled(projects)
    truth, found = [], []
    for video in videos:
        events = spot(video, model).all_events
        cuts = np.linspace(0, video.duration + 1, round(video.duration / 60) + 1)
        # A cut through the gap between two events parts no detection from its event.
        times = np.array([event.time for event in video.events])
        gaps = (times[:-1] + times[1:]) / 2
        cuts[1:-1] = gaps[abs(gaps - cuts[1:-1, None]).argmin(1)]
        for part in map(Span, cuts, cuts[1:]):
            truth.append([event for event in video.events if part.holds(event.time)])
            found.append([event for event in events if part.holds(event.time)])
    draws = np.random.default_rng(0).integers(len(truth), size=(300, len(truth)))
    means = [
        score_detections([truth[n] for n in draw], [found[n] for n in draw], model.card.labels).mean
        for draw in draws
    ]
    scores = score_detections(truth, found, model.card.labels)
    low, high = np.quantile(means, [0.025, 0.975])
    labels = [
        f"{k} {v.average_precision or 0:.0f} ({v.examples})" for k, v in scores.labels.items()
    ]
    return f"mAP {scores.mean:.1f} ({low:.1f} to {high:.1f}); {', '.join(labels)}"


def accuracy(scratch):
    for name, folder in MODELS.items():
        objects = name == "with objects"
        model = touchline.train_events(map(tagged, TRAIN), folder, objects=objects, overwrite=True)
        print(f"Unseen generated matches, {name}: {scored(model, map(tagged, TEST))} (target 80)")


def speed(scratch):
    clip = CACHE / f"speed720-{SPEED_SECONDS}s.mp4"
    if not clip.exists():
        source = Video(SPEED.video())
        with VideoWriter(scratch / clip.name, (1280, 720), source.rate, sound=True) as writer:
            writer.add_clip(source, Span(0, SPEED_SECONDS))
        shutil.move(scratch / clip.name, clip)
    run("-c", SOCCERNET, clip, scratch / "seconds")
    theirs, their_cpu = map(float, (scratch / "seconds").read_text().split())
    print(f"{SPEED_SECONDS} s of 720p. SoccerNet's feature step: {theirs:.1f} s")
    for (name, model), target in zip(MODELS.items(), (2, 4), strict=True):
        ours, our_cpu, _ = analyze(clip, model, scratch / name)
        print(
            f"analyze {name}: {ours:.1f} s, {theirs / ours:.1f} times as fast (target {target}); "
            f"by processor time {their_cpu / our_cpu:.1f} times"
        )


def analyze(video, model, out):
    return command("analyze", video, "--model", model, "--out", out)


def memory(scratch):
    """The features are cached, and take the same room as when they are gathered."""
    for times in (1, 13):
        project = lengthened(TEST[0], times, scratch / str(times))
        _, _, peak = analyze(project.with_suffix(".mp4"), MODELS["with objects"], project)
        print(f"analyze's peak memory on {7 * times} minutes: {peak:.0f} MB")


def training(scratch):
    """Each short match is played 13 times over, in its file, its cache and its tags."""
    projects = [lengthened(seed, 13, scratch) for seed in TRAIN]
    seconds, _, peak = command("train", "events", *projects, "--out", scratch / "model")
    print(f"Training on three cached 91-minute matches: {seconds:.0f} s (target 300), ", end="")
    print(f"{peak:.0f} MB (target 2000)")


def lengthened(seed, times, scratch):
    (short,) = touchline.read_labelled(tagged(seed))
    scratch.mkdir(exist_ok=True)
    video = repeated(short.paths[0], times, scratch / f"{seed}.mp4")
    period = Video(video).duration / times
    events = [
        Event(event.start + shift, event.end + shift, event.label, event.time + shift)
        for shift in np.arange(times) * period
        for event in short.events
    ]
    project = tag(scratch / f"{seed}.touchline", video, events)
    makers = bundled_encoder(), touchline.open_model("objects")
    for kind, file in cache_names([video], *makers).items():
        once = load_arrays(short.cache / cache_names(short.paths, *makers)[kind])
        long = {name: np.concatenate([rows] * times) for name, rows in once.items()}
        long["times"] = (once["times"] + period * np.arange(times)[:, None]).ravel()
        if kind == "play":
            long["shots"] = once["shots"] * [times, 1, 1]
        save_arrays(project / "cache" / file, long)
    return project


def index(scratch):
    chance, rows = random.Random(0), []
    for number in range(171_191):
        video, start = f"{number // 248:030x}_1.mkv", number % 248 * 11
        span, classes = Span(start, start + 11), (chance.randrange(1, 11) * (number % 7 == 0),)
        rows.append(table.Segment(f"{video}_{number}", video, span, span, classes, (0,)))
    (scratch / "seg_info.csv").write_text(table.write_segments(rows))
    (scratch / "train_seg_key.csv").write_text("\n".join(row.id for row in rows[: 248 * 560]))
    (scratch / "val_seg_key.csv").write_text("\n".join(row.id for row in rows[248 * 560 :]))
    start = time.perf_counter()
    count = len(segments_of(touchline.read_labelled(scratch, need_videos=False)))
    print(f"An index of {count:,} segments: {time.perf_counter() - start:.1f} s (target: seconds)")


def reedits(scratch):
    """Real pictures cut to real shot lists. They do not show the events, so it learns replays.

    The network's regularisation was chosen on these, so this is no test score.
    """
    projects = []
    for reedit in (*DEVELOPMENT, SPEED):
        replayed = (Span(shot["start"], shot["end"]) for shot in reedit.shots() if shot["replay"])
        events = [Event(run.start, run.end, "replay", run.middle) for run in merge(replayed, 0.1)]
        projects.append(tag(FOLDER / f"{reedit.name}.touchline", reedit.video(), events))
    model = touchline.train_events(projects[:3], scratch / "model", objects=False)
    print(f"Replays in re-edits, from 24 minutes: {model.card.scores}")
    print(f"In a fourth: {scored(model, projects[3:])}")


if __name__ == "__main__":
    for step in (accuracy, speed, training, memory, index, reedits):
        if step.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                step(Path(scratch))
