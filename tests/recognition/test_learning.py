"""The narrow networks on generated matches. They show that the code learns, and no more."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file
from sklearn.metrics import average_precision_score
from support import refusal
from tagged import broadcasts, tagged_project, write_soccerdb

import touchline
from touchline.domain.errors import DataError, ModelError
from touchline.domain.span import Span, merge
from touchline.events.data.segments import segments_of
from touchline.events.recognition.recogniser import Recogniser
from touchline.events.recognition.sliding import SlidingWindows, slide
from touchline.jobs.events.data import read_labelled
from touchline.media import Video

METHODS = ("fc-only", "full-ft", "mt", "mt-hl-branch")
UNSEEN = broadcasts(5)[4]


@pytest.fixture(scope="module")
def unseen(tmp_path_factory):
    """The segments of a match that is neither trained nor validated on."""
    folder = write_soccerdb(tmp_path_factory.mktemp("unseen") / "data", [UNSEEN])
    return segments_of(read_labelled(folder))


@pytest.fixture(scope="module")
def video(unseen):
    return Video(unseen[0].video.paths[0])


@pytest.fixture(scope="module")
def replays(soccerdb, recogniser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("replays")
    return {
        name: touchline.train_replays(
            soccerdb, folder / name, preset=name, weights=recogniser, epochs=2
        )
        for name in METHODS
    }


def event_map(model, seen, segments):
    """Chance is 0.2."""
    labels = Recogniser(model).labels
    assert labels == ["background", "corner", "foul", "goal", "shot"]
    return average_precision_score([each.targets(labels) for each in segments], seen.scores)


def test_slowfast_learns_events(recogniser, unseen):
    assert event_map(recogniser, Recogniser(recogniser).labelled(unseen), unseen) > 0.65


def test_non_local_i3d_learns_events(soccerdb, unseen, tmp_path):
    model = touchline.train_events(soccerdb, tmp_path / "model", preset="nl-32-narrow", epochs=5)
    assert event_map(model, Recogniser(model).labelled(unseen), unseen) > 0.6
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize("method", METHODS)
def test_each_method_learns_replays(method, replays, unseen):
    seen, truth = Recogniser(replays[method]).labelled(unseen), [s.is_replay for s in unseen]
    assert np.mean(truth) < 0.3 and average_precision_score(truth, seen.highlight) > 0.6
    if method == "full-ft":
        assert replays[method].card.labels == ["replay"]
    else:
        assert event_map(replays[method], seen, unseen) > 0.55


def test_each_method_changes_what_the_paper_says(replays, recogniser):
    start = load_file(recogniser / "weights.safetensors")
    for method, model in replays.items():
        own = load_file(model.file("weights.safetensors"))
        changed = [n for n in start if n in own and not np.array_equal(start[n], own[n])]
        assert bool(changed) == (method != "fc-only")
        branch = [each.shape[2:] for n, each in own.items() if "branch" in n and each.ndim == 5]
        assert branch == [(3, 3, 3)] * 2 * (method == "mt-hl-branch")
    curves = {path.name for path in replays["mt-hl-branch"].folder.glob("*.png")}
    assert curves == {"branch-curves.png", "network-curves.png"}


def test_analyze_fills_the_timeline_without_torch(recogniser, replays, video, tmp_path):
    script = (
        "import sys; sys.modules['torch'] = None; from touchline.cli import main; main()",
        *("analyze", video.path, "--out", tmp_path / "project"),
        *("--model", recogniser, "--model", replays["mt-hl-branch"].folder),
    )
    subprocess.run([sys.executable, "-c", *script], check=True)
    with touchline.Project(tmp_path / "project") as project:
        found = project.analysis()
    hits = [
        any(true.label.startswith(e.label) and abs(true.time - e.time) < 8 for e in found.events)
        for true in UNSEEN.events
    ]
    assert np.mean(hits) > 0.5 and len(found.events) < 2 * len(hits)
    assert not any(replay.holds(e.time) for replay in found.replays for e in found.events)
    shown = merge(shot for shot in UNSEEN.shots if shot.replayed)
    shared = sum(replay.overlap(true) for replay in found.replays for true in shown)
    assert 2 * shared / sum(span.duration for span in (*shown, *found.replays)) > 0.5


def test_a_window_in_the_stream_is_the_clip_that_training_reads(recogniser, video):
    model = Recogniser(recogniser)
    times, seen = slide(model, video, Span(20, 40), step=8, rate=4)
    assert times.tolist() == list(range(20, 40, 2))
    # Windows that lie wholly inside, given out of order; a span's frames are at its parts' middles.
    spans = [Span(times[n] - 3.875 - 0.25, times[n] + 3.875) for n in (6, 2, 4)]
    direct = model.segments(video, spans)
    np.testing.assert_allclose(direct.features, seen.features[[6, 2, 4]], atol=1e-5)
    assert not np.allclose(direct.features[0], direct.features[1], atol=1e-3)
    assert model.segments(video, []).features.shape == (0, model.feature_count)


def test_sliding_resumes_as_if_unbroken(recogniser, video):
    model, size = Recogniser(recogniser), (video.width, video.height)
    first, second = (SlidingWindows(model, size, step=20) for _ in range(2))
    list(video.feed([(first, first.size)], Span(0, 3.3)))
    second.restore(first.state())
    list(video.feed([(second, second.size)], Span(3.2, 8)))
    unbroken = slide(model, video, Span(0, 8), step=20)[1]
    np.testing.assert_array_equal(second.finish(8)[1].features, unbroken.features)


def test_only_the_stretches_asked_for_are_decoded(recogniser, video, monkeypatch):
    asked, decode = [], video.decode
    monkeypatch.setattr(video, "decode", lambda s, quick: asked.append(s) or decode(s, quick))
    Recogniser(recogniser).segments(video, [Span(200, 206), Span(50, 58), Span(52, 60)])
    assert [(round(span.start), round(span.end)) for span in asked] == [(50, 60), (200, 206)]


def test_replays_refuses_what_it_cannot_learn_from(soccerdb, recogniser, video, tmp_path):
    out = tmp_path / "model"
    assert "--weights" in refusal("train", "replays", soccerdb, "--out", out)
    assert "choose from fc-only" in refusal("train", "replays", ".", "--out", out, "--preset", "x")
    with pytest.raises(ModelError, match="not a SlowFast"):
        touchline.train_replays(soccerdb, out, weights=touchline.open_model("shots").folder)
    with pytest.raises(ModelError, match="is sf-32-narrow, but --network says mrts"):
        touchline.train_replays(soccerdb, out, weights=recogniser, network="mrts")
    with pytest.raises(touchline.TouchlineError, match="would replace the input"):
        touchline.train_replays(soccerdb, recogniser, weights=recogniser, overwrite=True)
    project = tagged_project(tmp_path / "project", video.path, UNSEEN.events)
    with pytest.raises(DataError, match="5 replays and as many live segments are needed"):
        touchline.train_replays(project, out, preset="fc-only", weights=recogniser)
    assert not out.exists()


def test_replays_is_not_validated_on_what_its_start_learnt(soccerdb, recogniser, tmp_path):
    swapped = tmp_path / "data"
    shutil.copytree(soccerdb, swapped)
    for old, new in (("train", "val"), ("val", "train")):
        shutil.copy(soccerdb / f"{old}_seg_key.csv", swapped / f"{new}_seg_key.csv")
    with pytest.raises(DataError, match="both sides of the split"):
        touchline.train_replays(swapped, tmp_path / "model", weights=recogniser)
