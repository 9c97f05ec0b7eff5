"""SoccerDB's networks on clips: sizes, cost, and what the narrow ones learn of generated video.

Usage: python benchmarks/recognition.py [sizes] [loading] [narrow] [masks] [detected] [PRESET]...
A PRESET, such as sf-32, takes a full-size step on a real clip in TOUCHLINE_TEST_DATA.
Time is the processor's, over all threads.
"""

import itertools
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import torch
from measuring import command

import touchline
from touchline.domain.event import Event
from touchline.events.data.segments import segments_of
from touchline.events.recognition.recogniser import Recogniser
from touchline.jobs.events.data import read_labelled
from touchline.media import Video
from touchline.metrics.recognition import mean_average_precision
from touchline.training.recognition.examples import Clips
from touchline.training.recognition.network import ClipNetwork
from touchline.training.recognition.presets import PRESETS

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from placed import mean_precision, write_placed
from tagged import broadcasts, tagged_project, write_soccerdb

SOCCERDB_SEGMENTS = 171_191


def sizes(folder):
    for preset, published in (("sf-32", "34.57"), ("nl-32", "35.4"), ("mrts", "not stated")):
        counts = [
            sum(each.numel() for each in ClipNetwork(PRESETS[name], 400).parameters())
            for name in (preset, f"{preset}-narrow")
        ]
        print(f"{preset}: {counts[0]:,} parameters (published: {published}); narrow {counts[1]:,}")


def real_clip():
    return Video(Path(os.environ["TOUCHLINE_TEST_DATA"], "clips/wide/wide0.mp4"))


def full_size(folder, preset):
    """One tag over the whole clip makes one segment, and so one step."""
    video = real_clip()
    tag = Event(0, video.duration, "pass", video.span.middle)
    project = tagged_project(folder / "project", video.path, [tag])
    options = "--preset", preset, "--epochs", 1, "--min-examples", 1, "--out", folder / "model"
    _, seconds, megabytes = command("train", "events", project, *options)
    recogniser, start = Recogniser(folder / "model"), time.process_time()
    seen = recogniser.segments(video, [video.span])
    assert np.isfinite(seen.features).all()
    print(
        f"{preset}: a step and the export {seconds:.0f} s, {megabytes / 1000:.1f} GB; "
        f"a clip {time.process_time() - start:.1f} s, {seen.features.shape[1]} features"
    )


def loading(folder):
    """One generated match's segments, repeated to the length of SoccerDB."""
    own = segments_of(read_labelled(write_soccerdb(folder / "data", broadcasts(1, 100))))
    segments = list(itertools.islice(itertools.cycle(own), SOCCERDB_SEGMENTS))
    start = time.process_time()
    clips = Clips(segments, ["background", "foul", "goal"], PRESETS["sf-32"], folder, True)
    order = iter(clips.balanced())
    print(f"Targets and balance of {len(clips):,} segments: {time.process_time() - start:.1f} s")
    for count, index in enumerate(itertools.islice(order, 300), 1):
        clips[index]
        if count in (30, 300):
            print(f"After {count} clips: {psutil.Process().memory_info().rss / 1e6:.0f} MB")


def narrow(folder):
    matches = broadcasts(8)
    data = write_soccerdb(folder / "data", matches[:4])
    unseen = segments_of(read_labelled(write_soccerdb(folder / "unseen", matches[5:])))
    replays = np.array([[segment.is_replay] for segment in unseen])
    print(f"{len(unseen)} unseen segments; chance is 20 for events, {100 * replays.mean():.0f}")

    def show(train, preset, **options):
        start = time.process_time()
        model = Recogniser(train(data, folder / preset, preset=preset, **options))
        line, seen = f"{preset}: {time.process_time() - start:.0f} s", model.labelled(unseen)
        if model.labels:
            truth = np.array([segment.targets(model.labels) for segment in unseen])
            line += f", events' mAP {mean_average_precision(truth, seen.scores):.0f}"
        if model.finds_replays:
            line += f", replays' AP {mean_average_precision(replays, seen.highlight[:, None]):.0f}"
        print(line, flush=True)

    for preset in ("sf-32-narrow", "nl-32-narrow"):
        show(touchline.train_events, preset)
    base = folder / "sf-32-narrow"
    for method in ("fc-only", "full-ft", "mt", "mt-hl-branch"):
        show(touchline.train_replays, method, weights=base, epochs=5)
    timeline(folder, matches[5:], list(dict.fromkeys(each.video for each in unseen)), base)


def timeline(folder, matches, videos, model):
    right = shown = 0
    for match, video in zip(matches, sorted(videos, key=lambda each: each.name), strict=True):
        with touchline.analyze(video.paths, folder / video.name, models=[model]) as project:
            events = [e for e in project.analysis().events if e.label in labels_of(model)]
        shown += len(events)
        right += sum(
            any(true.label.startswith(e.label) and abs(true.time - e.time) <= 5 for e in events)
            for true in match.events
        )
    count = sum(len(match.events) for match in matches)
    print(f"analyze: {right} of {count} events found within 5 s, among {shown} shown")


def labels_of(model):
    return touchline.open_model(model).card.labels


def masks(folder, seeds=(1, 2, 3), stored=True, **scenes):
    """Two streams cost twice as much, so the pictures alone are also given twice the epochs."""
    for seed in seeds:
        data, unseen = write_placed(folder / str(seed), seed, **scenes)
        if not stored:
            for store in folder.glob("*/*/boxes_lmdb"):
                shutil.rmtree(store)
            unseen = segments_of(read_labelled(data.with_name("unseen")))
        for preset, epochs in (("mrts-narrow", 5), ("sf-32-narrow", 5), ("sf-32-narrow", 10)):
            options = {"preset": preset, "epochs": epochs, "seed": seed, "overwrite": True}
            score = mean_precision(touchline.train_events(data, folder / "m", **options), unseen)
            print(f"Seed {seed}, {preset}, {epochs} epochs: mAP {score:.0f}", flush=True)


def detected(folder):
    """The same, with the bundled detector's boxes, in a video that is large enough for it."""
    masks(folder, [4], stored=False, size=(640, 360))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sizes, loading, narrow, masks, detected)}
    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads")
    for name in sys.argv[1:] or [*parts, "sf-32", "sf-64", "nl-32", "nl-64", "mrts"]:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch)) if name in parts else full_size(Path(scratch), name)
