"""Scores shots on real clips and re-edits, and the events that are read from re-edited video.

Usage: python benchmarks/shots.py [real] [development] [test] [--model M] [--no-peer]
The peer, which is left out of the long test set, is PySceneDetect:
    pip install scenedetect opencv-python-headless
"""

import argparse
import csv
from collections import Counter
from pathlib import Path

from reedits import DATA, DEVELOPMENT, TEST

from touchline.broadcast.director import Director
from touchline.broadcast.scoring import score_shots
from touchline.broadcast.shots import find_shots
from touchline.domain.span import Span
from touchline.formats.soccernet import SoccerNet
from touchline.media import Video
from touchline.models import open_model

TOLERANCE = 0.5
REAL_EDITS = Path(__file__).parents[1] / "labels/real-edits.csv"
# Model-labelled: the real clips that are close throughout, and the one clip that has both views.
CLOSE = ("close/*.mp4", "action_*/clip_[1-9].mp4", "amateur-foul.mp4")
WIDE_PART = {"college-with-cuts.mp4": Span(2.25, 7.7)}


def match(true, found):
    """Pairs of a true and a found time, nearest first, each time used once."""
    near = sorted((abs(t - f), t, f) for t in true for f in found if abs(t - f) <= TOLERANCE)
    pairs = {}
    for _, time, other in near:
        if time not in pairs and other not in pairs.values():
            pairs[time] = other
    return pairs


class Tally:
    def __init__(self):
        self.counts = Counter()

    def add(self, true, found, kinds=None):
        """`true` and `kinds` give the kind of transition at each time."""
        pairs = match(true, found)
        self.counts.update(true=len(true), found=len(found), right=len(pairs))
        self.counts.update(
            logos=sum(kind == "logo" for kind in true.values()),
            logos_found=sum(true[time] == "logo" for time in pairs),
            logos_claimed=sum(kind == "logo" for kind in (kinds or {}).values()),
            logos_named=sum(true[t] == (kinds or {}).get(f) == "logo" for t, f in pairs.items()),
        )

    def __str__(self):
        c = self.counts
        return (
            f"F1 {2 * c['right'] / (c['true'] + c['found']):.3f} ({c['right']} of {c['true']} "
            f"found, {c['found'] - c['right']} false); {c['logos_found']} of {c['logos']} logo "
            f"wipes found, {c['logos_named']} named as one, "
            f"{c['logos_claimed'] - c['logos_named']} false logos"
        )


def peer_cuts(path):
    from scenedetect import AdaptiveDetector, detect

    return [start.seconds for start, _ in detect(str(path), AdaptiveDetector())[1:]]


def endings(shots):
    return {shot.end: shot.ends_with for shot in shots[:-1]}


def real(model, with_peer):
    clips = {}
    for row in csv.DictReader(REAL_EDITS.read_text().splitlines()):
        times = clips.setdefault(row["clip"], {})
        if row["time"]:
            times[float(row["time"])] = row["transition"]
    ours, peer = Tally(), Tally()
    for clip, labelled in clips.items():
        # A wipe that the clip's end cuts off leads to no shot, and counts neither way.
        true = {time: kind for time, kind in labelled.items() if kind != "unfinished"}
        end = min(labelled.keys() - true.keys(), default=1e9) - TOLERANCE
        found = endings(find_shots(Video(DATA / clip), model=model))
        found = {time: kind for time, kind in found.items() if time < end}
        ours.add(true, found, found)
        peer.add(true, [t for t in peer_cuts(DATA / clip) if t < end] if with_peer else [])
    print(f"Real editing, model-labelled (target: above the peer, every logo)\n  Touchline: {ours}")
    if with_peer:
        print(f"  PySceneDetect: {peer}")
    seconds = Counter()
    for path in [*DATA.glob("clips/*/*.mp4"), *DATA.glob("mvfoul-sample/*/*.mp4")]:
        video = Video(path)
        wide = WIDE_PART.get(path.name, Span(0, 0) if any(map(path.match, CLOSE)) else video.span)
        for shot in find_shots(video, model=model):
            seconds[shot.view == "wide"] += shot.overlap(wide)
            seconds[shot.view == "close"] += shot.duration - shot.overlap(wide)
    share = seconds[True] / seconds.total()
    print(f"  Wide or close: {share:.1%} of {seconds.total():.0f} s (target 97%)")


def reedited(reedits, model, with_peer):
    ours, peer, seconds, lists = Tally(), Tally(), Counter(), []
    for reedit in reedits:
        truth, shots = reedit.shots(), find_shots(Video(reedit.video()), model=model)
        true = {shot["end"]: shot["ends_with"] for shot in truth[:-1]}
        ours.add(true, endings(shots), endings(shots))
        peer.add(true, peer_cuts(reedit.video()) if with_peer else [])
        for row in truth:
            for shot in shots:
                seconds[shot.view == row["view"]] += shot.overlap(Span(row["start"], row["end"]))
        lists.append(shots)
    print(f"Re-edits, {seconds.total() / 60:.0f} minutes (target F1 0.95)\n  Touchline: {ours}")
    if with_peer:
        print(f"  PySceneDetect: {peer}")
    print(f"  Wide or close: {seconds[True] / seconds.total():.1%} (target 97%)")
    return lists


def events(reedits, lists):
    labels, director = SoccerNet(DATA / "soccernet"), Director(open_model("broadcast"))
    halves = [labels.halves(reedit.match)[reedit.half - 1] for reedit in reedits]
    print("Loose average-mAP over labels with ten events or more (target: within 4 points)")
    for name, shots in (("the annotators' shots", [h.shots for h in halves]), ("video", lists)):
        score = score_shots(director, shots, halves)
        print(
            f"  From {name}: {score.spotting.loose_over(10):.1f}; "
            f"replay AP {score.replays.average_precision:.1f}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["real", "development", "test"])
    parser.add_argument("--model", default="shots", type=open_model)
    parser.add_argument("--peer", default=True, action=argparse.BooleanOptionalAction)
    args = parser.parse_args()
    if "real" in args.sets:
        real(args.model, args.peer)
    if "development" in args.sets:
        reedited(DEVELOPMENT, args.model, args.peer)
    if "test" in args.sets:
        events(TEST, reedited(TEST, args.model, with_peer=False))
