"""BMN: its layers against the dense definition, and learning generated matches."""

import json
import math
import shutil
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
import torch
from dense_matching import dense_mask, dense_matching
from support import touchline as run
from tagged import broadcasts, tagged_project

import touchline
from touchline.domain.event import Event
from touchline.events.data.segments import segments_of
from touchline.formats.event_predictions import read_predictions
from touchline.metrics.localisation import score_detections
from touchline.training.proposals.losses import Example, bmn_loss, labelled
from touchline.training.proposals.matching import BoundaryMatching
from touchline.training.proposals.network import BMN, Sizes


@pytest.fixture(scope="module")
def bmn(soccerdb, recogniser, tmp_path_factory):
    """Its recogniser is gone, so it must hold all that it needs."""
    folder = tmp_path_factory.mktemp("bmn")
    shutil.copytree(recogniser, folder / "recogniser")
    touchline.train_proposals(
        soccerdb, folder / "bmn", model=folder / "recogniser", preset="bmn-narrow"
    )
    shutil.rmtree(folder / "recogniser")
    return folder / "bmn"


@pytest.fixture(scope="module")
def unseen(tmp_path_factory):
    """A tagged project, beside its video. Events last 8 s, and windows end every 7.2 s."""
    folder, match = tmp_path_factory.mktemp("unseen"), broadcasts(12)[-1]
    match.write(folder / "match.mp4", 8, sound=False)
    return tagged_project(folder / "tagged.touchline", folder / "match.mp4", match.events)


@pytest.mark.parametrize(("length", "samples"), [(100, 32), (7, 2)])
def test_the_matching_layer_has_the_values_and_gradients_of_the_dense_product(length, samples):
    torch.manual_seed(0)
    layer = BoundaryMatching(3, 5, length, samples)
    sequence = torch.randn(2, 3, length, requires_grad=True)
    ours = layer(sequence)
    dense = dense_matching(sequence, dense_mask(length, samples), layer.convolution)
    torch.testing.assert_close(ours, dense, atol=1e-5, rtol=1e-4)
    inputs, upstream = [sequence, *layer.parameters()], torch.randn_like(ours) / length
    gradients = (torch.autograd.grad(output, inputs, upstream) for output in (ours, dense))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-3)


def test_the_parameters_are_those_of_the_authors_layers_and_one_more_output():
    layers = [  # inputs to a group, outputs, kernel
        *[(100, 256, 3), (64, 256, 3)],
        *[(64, 256, 3), (256, 1, 1)] * 2,
        *[(256, 128, 3), (128, 512, 32), (512, 128, 1), (128, 128, 9), (128, 128, 9), (128, 2, 1)],
    ]
    published = sum(math.prod(layer) + layer[1] for layer in layers)
    assert sum(weight.numel() for weight in BMN(400, Sizes()).parameters()) == published + 129


def test_labels_and_loss_worked_out_by_hand():
    events, playbacks = np.array([(2.0, 6.0), (8.0, 14.0)]), np.array([(8.0, 14.0)])
    example = labelled(np.zeros((10, 1), np.float32), events, playbacks)
    starts, ends = (row.nonzero().flatten().tolist() for row in example.boundaries)
    assert (starts, ends) == ([1, 2, 3, 7, 8, 9], [4, 5, 6])
    # By (duration - 1, start): the event, its first half, and the third of one that is in view.
    assert example.overlaps[[3, 1, 1], [2, 2, 8]].tolist() == pytest.approx([1, 1 / 2, 1 / 3])
    assert example.replayed[[3, 1], [2, 8]].tolist() == [False, True]

    def undecided(features):
        return torch.zeros(1, 2, 10), torch.zeros(1, 3, 10, 10)

    seen = np.array([example.overlaps[d, s] for d in range(10) for s in range(10 - d)])
    bands = seen[seen <= 0.3], seen[(seen > 0.3) & (seen <= 0.7)], seen[seen > 0.7]
    wanted = 4 * math.log(2) + 5 * np.mean([np.mean((band - 0.5) ** 2) for band in bands])
    assert bmn_loss(undecided, Example(*(part[None] for part in example))) == pytest.approx(wanted)


@pytest.mark.parametrize("events", [[(20.0, 55.0)], []])
def test_the_full_size_takes_a_step_on_slowfasts_features(events):
    torch.manual_seed(0)
    network = BMN(2304, Sizes())
    example = labelled(torch.rand(100, 2304).numpy(), np.reshape(events, (-1, 2)), np.zeros((0, 2)))
    batch, optimizer = Example(*(x[None] for x in example)), torch.optim.Adam(network.parameters())
    (before := bmn_loss(network, batch)).backward()
    assert all(weight.grad.any() for weight in network.parameters())
    optimizer.step()
    with torch.no_grad():
        assert bmn_loss(network, batch) < before


def guessed_at_random(video, labels):
    """The mAP of spans of the right length, anywhere."""
    random = np.random.default_rng(0)
    truth = [Event(e.start, e.end, e.label.split("-")[0], e.time) for e in video.events]
    draws = [
        [Event(at, at + 8, label, at, random.random()) for label in labels for at in starts]
        for starts in random.uniform(0, video.duration - 8, (20, 40))
    ]
    return np.mean([score_detections([truth], [found]).mean for found in draws])


def test_the_narrow_preset_finds_events_in_an_unseen_match(bmn, unseen, tmp_path):
    (video,) = touchline.read_labelled(unseen)
    out = tmp_path / "predictions.csv"
    (in_match,) = touchline.evaluate_proposals(unseen, model=bmn, whole=True).rows
    assert guessed_at_random(video, touchline.open_model(bmn).card.labels) < 10
    assert in_match.whole_matches.mean > 35
    (in_segments,) = touchline.evaluate_proposals(unseen, model=bmn, out=out).rows
    assert in_segments.proposals.examples == len(video.events)
    # Random spans give about 8 and 5. Their AUC is 78, which therefore shows little.
    assert in_segments.proposals.recall[1] > 35 and in_segments.detection.mean > 45
    (from_file,) = touchline.evaluate_proposals(unseen, predictions=out).rows
    assert from_file.proposals.recall == pytest.approx(in_segments.proposals.recall)
    assert from_file.detection.mean == pytest.approx(in_segments.detection.mean)


WITHOUT_TORCH = """
import json, sys
sys.modules.update(dict.fromkeys(["torch", "scipy", "matplotlib"]))
import touchline
for _ in range(2):
    with touchline.analyze(sys.argv[1], sys.argv[2], models=[sys.argv[3]]) as project:
        events = project.analysis().events
    print(json.dumps([(e.start, e.end, e.label, e.time, e.score) for e in events]))
"""


def test_analyze_needs_no_torch_and_shows_no_event_twice(bmn, unseen, tmp_path):
    words = unseen.with_name("match.mp4"), tmp_path / "new.touchline", bmn
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_TORCH, *words], text=True)
    first, from_cache = map(json.loads, printed.splitlines())
    assert first == from_cache and any(tmp_path.rglob("windows-*.npz"))
    labels = touchline.open_model(bmn).card.labels
    shown = [Event(*row) for row in first if row[2] in labels]
    (video,) = touchline.read_labelled(unseen)
    hit = [true for true in video.events if any(e.overlap(true) > 4 for e in shown)]
    assert len(hit) >= len(video.events) / 2
    for one, other in combinations(shown, 2):
        assert (
            one.label != other.label or one.overlap(other) < min(one.duration, other.duration) / 2
        )


def test_several_models_give_several_rows(bmn, recogniser, unseen):
    printed = run("evaluate", "events", unseen, "--model", bmn, "--model", recogniser, "--json")
    localiser, classifier = json.loads(printed)["rows"]
    assert localiser["whole_matches"] and not classifier["whole_matches"]
    background = sum(not each.events for each in segments_of(touchline.read_labelled(unseen)))
    for row in (localiser, classifier):
        scores = row["recognition"]["labels"]
        assert list(scores) == ["background", "shot", "corner", "foul", "goal"]
        assert scores["background"]["examples"] == background and scores["shot"]["examples"]
        assert row["recognition"]["mean"] > 40


def test_what_would_mislead_or_destroy_is_refused(bmn, recogniser, soccerdb, tmp_path):
    seen = next((soccerdb / "videos").glob("*0.mp4"))
    project = tagged_project(tmp_path / "seen", seen, [Event(5, 9, "press", 7)])
    with pytest.raises(touchline.TouchlineError, match=r"was trained on .*seen"):
        touchline.evaluate_proposals(project, model=bmn)
    with pytest.raises(touchline.TouchlineError, match="does not look for replays"):
        touchline.evaluate_replays(soccerdb, model=bmn)
    for data, out, model, cause in (
        (project, tmp_path / "new", recogniser, "knows none of the labels press"),
        (soccerdb, tmp_path / "new", bmn, "not a SlowFast"),
        (soccerdb, recogniser, recogniser, "would replace the input"),
        (soccerdb, recogniser / "new", recogniser, "lies inside"),
    ):
        with pytest.raises(touchline.TouchlineError, match=cause):
            touchline.train_proposals(data, out, model=model, min_examples=1, overwrite=True)


def test_the_papers_preset_trains_and_runs_on_a_real_clip(recogniser, real_data, tmp_path):
    clip = real_data / "clips/wide/wide0.mp4"
    project = tagged_project(tmp_path / "clip", clip, [Event(1, 3, "foul", 2)])
    options = {"model": recogniser, "features": recogniser, "min_examples": 1, "epochs": 1}
    model = touchline.train_proposals(project, tmp_path / "bmn", **options)
    assert (model.card.settings["length"], model.card.settings["step"]) == (100, 5)
    touchline.evaluate_proposals(project, model=model.folder, split="train", out=tmp_path / "p.csv")
    found = list(read_predictions(tmp_path / "p.csv"))
    assert [each.label for each in found] == [""] * 100 + ["foul"]
    assert all(0 <= each.span.start < each.span.end <= 9 for each in found)
