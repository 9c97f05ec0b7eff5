from itertools import pairwise

import av
import numbered
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import refusal, touchline

from touchline import analyze, highlights
from touchline.domain.event import Event, Replay
from touchline.domain.reel import plan_reel
from touchline.domain.shot import Framing, Shot, Transition
from touchline.domain.span import Span
from touchline.media import Video

HALF = Span(0, 2700)


def event(label, time, score=0.8):
    return Event(time - 10, time + 8, label, time, score)


def plan(events, seconds, replays=(), shots=(), **options):
    return plan_reel(events, replays, shots, HALF, seconds, **options)


def test_goals_come_first_and_are_shortened_to_fit():
    goals = [event("goal", time, 0.3) for time in (300, 900, 1500, 2100)]
    clips = plan([event("penalty", 100, 1.0), *goals], 30)
    assert [clip.holds(goal.time) for clip, goal in zip(clips, goals, strict=True)] == [True] * 4
    assert all(goal.time - clip.start >= 4 for clip, goal in zip(clips, goals, strict=True))


def test_label_score_and_replays_decide_the_rest():
    def chosen(events, replays=()):
        return plan(events, 18, replays, with_replays=False)[0].title

    assert chosen([event("throw-in", 100), event("corner", 200)]) == "Corner, 3:20"
    assert chosen([event("foul", 100, 0.4), event("foul", 200)]) == "Foul, 3:20"
    replayed = [Replay(115, 135, 0.9, 100)]
    assert chosen([event("foul", 100, 0.6), event("foul", 200)], replayed) == "Foul, 1:40"


def test_replays_are_optional_and_come_without_their_logos():
    replays = [Replay(105, 115, 0.9, 100)]
    shots = [Shot(a, b, Framing.WIDE, Transition.LOGO) for a, b in pairwise([0, 105, 115, 2700])]
    live, replay = plan([event("goal", 100)], 60, replays, shots)
    assert live.end < 105 < replay.start < replay.end < 115 and replay.replay
    assert plan([event("goal", 100)], 60, replays, shots, with_replays=False) == [live]


def test_no_clip_ends_half_way_through_a_dissolve():
    replays = [Replay(105, 125, 0.9, 100)]
    bounds = pairwise([0, 105, 113, 125, 2700])
    shots = [Shot(a, b, Framing.WIDE, Transition.DISSOLVE) for a, b in bounds]
    live, replay = plan([event("goal", 100)], 60, replays, shots)
    assert (live.end, replay.start, replay.end) == pytest.approx((104.7, 105.3, 112.7))


times = st.integers(0, 1200).map(lambda quarter: quarter / 4)
labels = st.sampled_from(["goal", "foul", "shot-on-target", "own"])


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.builds(event, labels, times, st.sampled_from([None, 0.2, 0.9])), max_size=12),
    st.sets(times, max_size=30),
    st.integers(1, 300),
)
def test_a_reel_keeps_its_length_and_shows_nothing_twice(events, cuts, seconds):
    bounds = pairwise(sorted({0, *cuts, 2700}))
    shots = [Shot(a, b, Framing.WIDE, list(Transition)[i % 3]) for i, (a, b) in enumerate(bounds)]
    replays = [
        Replay(shot.start, shot.end, 0.9, linked.time)
        for shot, linked in zip(shots[1:-1:3], events, strict=False)
    ]
    clips = plan(events, seconds, replays, shots)
    assert sum(clip.duration for clip in clips) <= seconds + 1e-6
    assert all(first.end <= second.start for first, second in pairwise(clips))
    assert all(0 <= clip.start <= clip.end <= 2700 for clip in clips)


def test_the_reel_holds_the_frames_and_sound_of_a_persons_events(tmp_path):
    rate = numbered.Fraction(5)
    video = numbered.write(tmp_path / "a.mp4", [n / 5 for n in range(250)], rate=rate, beep_at=40.0)
    with analyze(video, tmp_path / "p") as project:
        project.events.add("Tor <Köln>", 40, 36, 42)
        project.events.add("other", 12, 8, 14)
        project.events.add("left out", 25)
    reel = tmp_path / "reel.mp4"
    highlights(tmp_path / "p", reel, labels=["tor <köln>", "other"], lead=4)
    with av.open(str(reel)) as file:
        chapters = [(c["start"] * c["time_base"], c["metadata"]["title"]) for c in file.chapters()]
        shown = [numbered.number_of(f.to_ndarray(format="rgb24")) for f in file.decode(video=0)]
    assert shown == [*range(40, 70), *range(180, 210)]
    assert chapters == [(0, "other, 0:12"), (6, "Tor <Köln>, 0:40")]
    assert numbered.beep_time(Video(reel).sound()) == pytest.approx(10, abs=0.02)


@pytest.mark.parametrize("label", ["Yellow card", "YELLOW_CARD", "card"])
def test_a_label_may_be_spelt_as_for_export(label, tmp_path):
    with analyze(numbered.write(tmp_path / "a.mp4"), tmp_path / "p") as project:
        project.events.add("yellow-card", 2)
    (clip,) = highlights(tmp_path / "p", tmp_path / "reel.vtt", labels=[label])
    assert clip.title == "Yellow card, 0:02"


def test_the_demos_reel_plays_anywhere_and_fills_its_minute(demo):
    data = (demo / "reel.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    with av.open(str(demo / "reel.mp4")) as file:
        video, audio = file.streams.video[0], file.streams.audio[0]
        codecs = video.codec_context.name, video.codec_context.pix_fmt, audio.codec_context.name
        lengths = [float(stream.duration * stream.time_base) for stream in (video, audio)]
    assert codecs == ("h264", "yuv420p", "aac")
    assert 54 <= lengths[0] <= 60 and np.ptp(lengths) < 0.05


def test_mistakes_get_one_line(demo, tmp_path):
    words = "highlights", demo / "match.touchline", "--out"
    assert "above 0" in refusal(*words, tmp_path / "r.mp4", "--minutes", 0)
    assert "it has" in refusal(*words, tmp_path / "r.mp4", "--label", "gaol")
    assert "replace the input" in refusal(*words, demo / "match.mp4", "--overwrite")
    assert not list(tmp_path.iterdir())
    assert "Goal" in touchline(*words, tmp_path / "r.mp4", "--minutes", 0.1)
