"""Measures proposed contacts, speeds, offsets and drift. Needs TOUCHLINE_TEST_DATA.

Usage: python benchmarks/alignment.py [contact] [speed] [edits] [offset] [drift]
"""

import itertools
import os
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from touchline.domain.span import Span
from touchline.domain.view import View
from touchline.fouls.align import bound_by_cuts, propose_contacts
from touchline.fouls.align_edits import uncut_runs
from touchline.fouls.align_pictures import Strip
from touchline.fouls.align_sound import SAMPLE_RATE, TRUSTED, Soundtrack, synchronise
from touchline.media import Video, VideoWriter
from touchline.metrics.bootstrap import bootstrap

DATA = Path(os.environ["TOUCHLINE_TEST_DATA"])
CLIPS = sorted(DATA.glob("mvfoul-sample/action_*/clip_*.mp4"))
LIVE = [clip for clip in CLIPS if clip.stem == "clip_0"]
REPLAYS = [clip for clip in CLIPS if clip not in LIVE]
WIDE = [*LIVE, *sorted(DATA.glob("clips/wide/*.mp4"))]
CONTACT, TOLERANCE, FRAME = 3.0, 0.3, 0.04
CROPS = 24
# Close views from outside the sample. Their contacts, in seconds, are model-labelled.
OTHER_CONTACTS = {
    DATA / "clips/close/close0.mp4": 1.05,
    DATA / "clips/close/close1.mp4": 0.55,
    DATA / "clips/close/close2.mp4": 1.8,
    DATA / "clips/close/close3.mp4": 3.0,
    DATA / "clips/other/amateur-foul.mp4": 2.35,
}


def true_contact(clip):
    return OTHER_CONTACTS.get(clip, CONTACT)


def crop_both_ends(clip, random):
    """Half a second or more is left on each side, and the two ends are independent."""
    contact, end = true_contact(clip), min(5, Video(clip).duration)
    return Span(random.uniform(0, contact - 0.5), random.uniform(contact + 0.5, end))


def crop_anywhere(clip, random):
    """The contact is equally likely anywhere in 2.3 s, but for the outer 0.3 s."""
    start = true_contact(clip) - random.uniform(0.3, 2.0)
    return Span(start, start + 2.3)


def contact():
    print(f"Contact within {TOLERANCE} s (target: 0.667 of replays), {CROPS} crops a clip")
    for name, clips, crop in [
        ("replays", REPLAYS, crop_both_ends),
        ("replays", REPLAYS, crop_anywhere),
        ("live views", LIVE, crop_both_ends),
        ("other close views", OTHER_CONTACTS, crop_both_ends),
    ]:
        random = np.random.default_rng(2024)
        spans = [(clip, crop(clip, random)) for clip in clips for _ in range(CROPS)]
        views = [View(clip, span.middle, span=span, replay=True) for clip, span in spans]
        proposed = hits([propose_contacts([view])[0] for view in views])
        print(f"  {name}, {crop.__name__}: proposed {proposed:.3f}, middle {hits(views):.3f}")


def hits(views):
    right = np.array([abs(view.contact - true_contact(view.source)) <= TOLERANCE for view in views])
    return bootstrap(lambda rows: right[rows].mean(), [view.source for view in views])


def edits():
    shots = {c: [f.pixels for f in Video(c).frames(Span(2.6, 4), (64, 36))] for c in CLIPS}
    pairs = [(a, b) for a, b in itertools.permutations(CLIPS, 2) if a.parent == b.parent]
    print(f"Edits found between {len(pairs)} pairs of views of the same foul")
    for blend in (0, 6, 12):
        share = np.r_[np.zeros(10), np.arange(1, blend + 1) / (blend + 1), np.ones(10)]
        share, found = share[:, None, None, None], 0
        for a, b in pairs:
            mixed = shots[a][: len(share)] * (1 - share) + shots[b][: len(share)] * share
            runs = uncut_runs(mixed.astype(np.uint8))
            found += not any(9 in run and 10 + blend in run for run in runs)
        print(f"  over {blend} frames: {found}")
    strips = [Strip.read(video, video.span) for video in map(Video, WIDE)]
    seconds = sum(strip.span.duration for strip in strips)
    print(f"  false edits in {seconds:.0f} s: {sum(len(strip.runs) - 1 for strip in strips)}")


def speed():
    print("Proposed speed of the sample's replays, each cut to 2 s of its shot")
    cases = [(1, "dup"), (2, "dup"), (4, "dup"), (2, "mci"), (3, "mci")]
    with tempfile.TemporaryDirectory() as folder:
        for factor, mode in cases:
            slowed = (slow(clip, factor, mode, Path(folder, "slow.mp4")) for clip in REPLAYS)
            speeds = [propose_contacts([View(path, 0, replay=True)])[0].speed for path in slowed]
            how = "repeated" if mode == "dup" else "interpolated"
            print(f"  true {1 / factor:.2f}, pictures {how}: {sorted(speeds)}")
    speeds = [propose_contacts([View(clip, 0, replay=True)])[0].speed for clip in WIDE]
    print(f"  true 1.00, wide views: {sorted(speeds)}")


def slow(clip, factor, mode, out):
    shot = bound_by_cuts(View(clip, CONTACT)).span.within(Span(CONTACT - 1, CONTACT + 1))
    graph, size, tick = av.filter.Graph(), (128, 72), Fraction(1, 25)
    graph.link_nodes(
        graph.add_buffer(width=size[0], height=size[1], format="rgb24", time_base=tick),
        graph.add("minterpolate", f"fps={25 * factor}:mi_mode={mode}:mb_size=8:scd=none"),
        graph.add("buffersink"),
    ).configure()
    for index, frame in enumerate(Video(clip).frames(shot, size)):
        picture = av.VideoFrame.from_ndarray(frame.pixels, "rgb24")
        picture.pts, picture.time_base = index, tick
        graph.push(picture)
    graph.push(None)
    with VideoWriter(out, size, Fraction(25)) as writer:
        while True:
            try:
                writer.add_picture(graph.pull().to_ndarray(format="rgb24"))
            except av.EOFError:
                return out


def offset():
    videos = map(Video, sorted(DATA.glob("clips/other/*.mp4")) + LIVE)
    sounds = [np.hstack([*v.sound(rate=SAMPLE_RATE)])[0] for v in videos if v.has_sound]
    sounds = [sound for sound in sounds if sound.std() > 1e-4]
    print(f"Offset within a frame, {len(sounds)} real clips, 10 cuts each, echo and noise added")
    random = np.random.default_rng(0)
    for decibels in (10, 0, -5, -10):
        trials = [offset_trial(sound, decibels, random) for sound in sounds for _ in range(10)]
        right, trusted = np.array(trials).T
        print(
            f"  signal {decibels:+} dB over the noise: right {right.mean():.2f}, "
            f"trusted {trusted.mean():.2f}, trusted but wrong {(trusted & ~right).sum()}"
        )
    tracks = [soundtrack(sound) for sound in sounds]
    chance = [synchronise(*pair).confidence for pair in itertools.combinations(tracks, 2)]
    print(f"  {len(chance)} unrelated pairs: confidence up to {max(chance):.2f} (trust {TRUSTED})")


def offset_trial(sound, decibels, random):
    a, b, end_a, end_b = random.integers(1, len(sound) // 4, 4)
    heard = (microphone(part, decibels, random) for part in (sound[a:-end_a], sound[b:-end_b]))
    sync = synchronise(*map(soundtrack, heard))
    return abs(sync.offset - (a - b) / SAMPLE_RATE) <= FRAME, sync.confidence >= TRUSTED


def microphone(sound, decibels, random):
    """Adds an echo within 100 ms, and noise of its own."""
    delay = random.integers(80, 800)
    sound = sound + 0.5 * np.pad(sound, (delay, 0))[:-delay]
    noise = random.standard_normal(len(sound), np.float32) * sound.std() / 10 ** (decibels / 20)
    return (sound + noise).astype(np.float32)


def soundtrack(sound):
    return Soundtrack(np.array_split(sound, len(sound) // 80_000 + 1), len(sound) / SAMPLE_RATE)


def drift():
    print("Worst error over 45 minutes of generated sound, noise as loud as it (target: 40 ms)")
    random = np.random.default_rng(0)
    count = 45 * 60 * SAMPLE_RATE
    swell = random.lognormal(0, 0.7, count // 800).astype(np.float32).repeat(800)
    sound = random.standard_normal(count, np.float32) * swell
    first = soundtrack(microphone(sound, 0, random))
    for late, true_drift in ((312.4, 145e-6), (1500.0, -60e-6), (3.3, 1e-3)):
        taken = np.arange(late * SAMPLE_RATE, count - 1, 1 / (1 + true_drift)).astype(np.int32)
        sync = synchronise(first, soundtrack(microphone(sound[taken], 0, random)))
        error = max(
            abs(sync.time_in_other(t) - (t - late) * (1 + true_drift)) for t in (late, 2700)
        )
        print(
            f"  starts {late} s late, drifts {true_drift * 1e6:.0f} ppm: found "
            f"{sync.drift * 1e6:.0f} ppm, error {error * 1000:.1f} ms, {sync.confidence:.2f} sure"
        )


if __name__ == "__main__":
    for measure in (contact, speed, edits, offset, drift):
        if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
            measure()
