"""MRTS, on generated scenes that differ only in where the ball is."""

import shutil

import numpy as np
from placed import PlacedMatch, mean_precision, write_placed
from tagged import tagged_project

import touchline
from touchline.domain.boxes import Boxes, Kind
from touchline.domain.span import Span
from touchline.events.recognition.clips import draw_masks
from touchline.events.recognition.recogniser import Recogniser
from touchline.events.recognition.sliding import slide
from touchline.media import Video


def test_masks_have_a_channel_for_each_class_and_lose_no_ball():
    corners = [(1, 0, 3, 4), (2, 2, 4, 3), (5.4, 6.4, 5.6, 6.6), (-3, 6, 2, 20), (-9, 0, -2, 5)]
    kinds = [Kind.PLAYER, Kind.PLAYER, Kind.BALL, Kind.GOAL, Kind.GOAL]
    wanted = np.zeros((8, 8, 3))
    wanted[:4, 1:3, 0] = wanted[2, 3, 0] = wanted[6, 5, 1] = wanted[6:, :2, 2] = 1
    np.testing.assert_array_equal(draw_masks(Boxes.of(corners, kinds), 8), wanted)


def test_masks_beat_pictures_alone_given_the_same_training(tmp_path):
    data, unseen = write_placed(tmp_path)
    scores = [
        mean_precision(touchline.train_events(data, tmp_path / name, preset=name, epochs=5), unseen)
        for name in ("mrts-narrow", "sf-32-narrow")
    ]
    assert scores[0] > 70 and scores[0] > scores[1] + 5, scores


def test_without_stored_boxes_the_detector_that_it_learnt_with_makes_them(tmp_path):
    match, detector = PlacedMatch(1, 0, (640, 360)), tmp_path / "detector"
    match.write(tmp_path / "scene.mp4")
    project = tagged_project(tmp_path / "project", tmp_path / "scene.mp4", match.events)
    shutil.copytree(touchline.open_model("objects").folder, detector)
    (detector / "notes.txt").write_text("no longer the bundled one")
    options = {"detector": detector, "epochs": 1, "min_examples": 1}
    model = touchline.train_events(project, tmp_path / "model", preset="mrts-narrow", **options)
    shutil.rmtree(detector)

    recogniser, video = Recogniser(model), Video(tmp_path / "scene.mp4")
    assert recogniser.detector.model.file("notes.txt") and not model.card.scores
    clips = []
    look, recogniser.look = recogniser.look, lambda clip: clips.append(clip) or look(clip)
    slide(recogniser, video, Span(0, 0.5), step=25)
    recogniser.segments(video, [Span(0, 0.5)])
    streamed, direct = (clip[0].astype(int) for clip in clips)
    np.testing.assert_array_equal(streamed[..., 3:], direct[..., 3:])
    assert abs(streamed - direct).mean() < 2
    true = draw_masks(match.boxes(0).moved([64 / 640, 64 / 360]), 64)[..., 0]
    assert (true & direct[..., 3]).sum() / (true | direct[..., 3]).sum() > 0.4
