"""Measures the detector, its teams, its speed and its memory. Needs TOUCHLINE_TEST_DATA.

Usage: python benchmarks/objects.py [stills] [clips] [speed] [memory] [paper] [--model M]
Intervals are 95%, from drawing source clips or groups of stills.
"""

import argparse
import json
import os
import shutil
import statistics
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from measuring import command, repeated, timed

from touchline import detect, load_detector
from touchline.domain.boxes import NONE, Boxes, Kind, LabelledPicture, overlaps
from touchline.domain.span import Span
from touchline.formats.yolo import label_file
from touchline.media import Video, VideoWriter, read_image, resize
from touchline.metrics.bootstrap import bootstrap
from touchline.metrics.objects import Matches
from touchline.objects.datasets import find_in, open_splits
from touchline.objects.detector import MIN_SCORE

DATA = Path(os.environ["TOUCHLINE_TEST_DATA"])
LABELS = Path(__file__).parents[1] / "labels/objects"
DETR = "facebook/detr-resnet-50"


def show(title, matches, groups, **targets):
    """`targets` are named as `player_ap`; None is a figure without a target."""
    for name, target in targets.items():
        label, measure = name.split("_")

        def score(chosen, label=label, measure=measure):
            value = getattr(matches.scores(chosen).classes[label], measure)
            return np.nan if value is None else value

        figure = f"{title}: {label} {measure.upper()} {bootstrap(score, groups, rounds=100):.1f}"
        print(figure + (f", target {target}" if target else ""), flush=True)


def stills(model):
    find = partial(load_detector(model), min_score=0)

    def at_224p(pixels):
        return find(resize(pixels, (398, 224))).moved((1280 / 398, 720 / 224))

    def measure(title, data, find, **targets):
        pictures = open_splits(data, DATA)["test"].read()
        groups = [picture.path.name.split("_")[0] for picture in pictures]
        show(title, Matches(pictures, find_in(pictures, find)), groups, **targets)

    measure("players/test", DATA / "players", find, player_ap=70, player_ap50=None, ball_ap50=65)
    measure("players/test at 224p", DATA / "players", at_224p, player_ap50=None, ball_ap50=None)
    measure("pitch/test, model-labelled", LABELS / "goals", find, goal_ap50=70)
    measure("tackles/test, model-labelled", LABELS / "tackles", find, player_ap50=None)


def clip_frames(video, model):
    """For each labelled frame: its people, and what `detect` found there."""
    labels = json.loads(video.with_suffix(".json").read_text())
    boxes = detect(video, model=model, min_score=0.01).boxes
    for frame in labels["frames"]:
        teams = [{"a": 0, "b": 1}.get(person["team"], NONE) for person in frame["people"]]
        keepers = [int(person["goalkeeper"]) for person in frame["people"]]
        people = Boxes.of([person["xyxy"] for person in frame["people"]], team=teams, role=keepers)
        size, kinds = (labels["width"], labels["height"]), frozenset({Kind.PLAYER})
        found = boxes.in_frames(frame["frame"], frame["frame"] + 1).only(Kind.PLAYER)
        yield LabelledPicture(video, size, people, kinds), found


def team_marks(frames):
    """For each team's player who was found: whether the team is right, and is it a goalkeeper.

    Which team is called which is settled once for the clip. No team counts as the wrong one.
    """
    rows = []
    for picture, candidates in frames:
        found = candidates[candidates.score >= MIN_SCORE]
        players = picture.boxes[picture.boxes.team != NONE]
        for row, overlap in enumerate(overlaps(players.xyxy, found.xyxy)):
            if overlap.max(initial=0) >= 0.5:
                rows.append((players.team[row], found.team[overlap.argmax()], players.role[row]))
    true, given, keeper = np.transpose(rows)
    return max(given == true, given == 1 - true, key=np.sum), keeper


def clips(model):
    by_clip = [list(clip_frames(video, model)) for video in sorted(DATA.glob("clips/wide/*.mp4"))]
    pictures, found = zip(*(frame for frames in by_clip for frame in frames), strict=True)
    videos, likely = [each.path for each in pictures], [f[f.score >= MIN_SCORE] for f in found]
    show("clips/wide", Matches(pictures, found), videos, player_ap50=95)
    show(
        f"clips/wide, scores from {MIN_SCORE}", Matches(pictures, likely), videos, player_ap50=None
    )
    marks = [team_marks(frames) for frames in by_clip]
    groups = np.repeat(np.arange(len(marks)), [len(right) for right, _ in marks])
    right, keeper = np.hstack(marks)
    share = bootstrap(lambda chosen: 100 * right[chosen].mean(), groups.tolist())
    print(f"clips/wide: right team {share:.1f}% of {len(right)} boxes, target 95")
    print(
        f"  outfield {right[keeper == 0].mean():.1%}, goalkeepers {right[keeper == 1].mean():.1%}"
    )


def speed(model):
    import torch
    from transformers import AutoImageProcessor, DetrForObjectDetection

    processor = AutoImageProcessor.from_pretrained(DETR)
    network, detector = DetrForObjectDetection.from_pretrained(DETR).eval(), load_detector(model)

    def detr(pixels):
        with torch.inference_mode():
            outputs = network(**processor(pixels, return_tensors="pt"))
        return processor.post_process_object_detection(outputs, 0.5, [pixels.shape[:2]])

    frames = [read_image(path) for path in sorted(DATA.glob("players/test/images/*"))[::4]]
    theirs = statistics.median(timed(detr, pixels) for pixels in frames)
    ours = statistics.median(timed(detector, pixels) for pixels in frames * 4)
    print(f"720p frame to boxes: {1000 * ours:.0f} ms; DETR {1000 * theirs:.0f} ms")
    print(f"That is {theirs / ours:.1f} times as fast, target 25")


def memory(model):
    """Ten seconds of a broadcast again and again, looked at once a second."""
    with tempfile.TemporaryDirectory() as folder:
        with VideoWriter(clip := Path(folder, "clip.mp4"), (1280, 720), 25) as writer:
            writer.add_clip(Video(DATA / "clips/other/broadcast-with-sound.mp4"), Span(0, 10))
        for minutes in (1, 10):
            video = repeated(clip, 6 * minutes, Path(folder, f"{minutes}.mp4"))
            options = "--model", model, "--rate", "1", "--out", video.with_suffix(".json")
            _, _, peak = command("detect", video, *options)
            print(f"Peak memory on {minutes} min of 720p: {peak:.0f} MB (target: flat)")


def paper(_):
    """One step of each full-size preset on two real frames, from random weights."""
    for preset in ("retinanet", "faster-rcnn"):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "classes.txt").write_text("football\ngoalkeeper\nplayer\nreferee")
            for picture in sorted(DATA.glob("players/train/images/*"))[:3]:
                shutil.copy(picture, folder)
                shutil.copy(label_file(picture), folder)
            options = "--preset", preset, "--no-pretrained", "--epochs", "1"
            out = "--out", Path(folder, "model")
            seconds, _, peak = command("train", "objects", folder, *options, *out)
            print(f"{preset}: a step, validation and saving in {seconds:.0f} s and {peak:.0f} MB")


if __name__ == "__main__":
    steps = {step.__name__: step for step in (stills, clips, speed, memory, paper)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", default=list(steps))
    parser.add_argument("--model", default="objects")
    arguments = parser.parse_args()
    for name in arguments.steps:
        steps[name](arguments.model)
