"""The bundled detector, through `detect`, `follow` and `hard-frames`."""

import json
import zipfile
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from pycocotools.coco import COCO
from sklearn.datasets import load_sample_images
from support import refusal, touchline

from touchline import TouchlineError, detect, evaluate_objects, follow, load_detector
from touchline.domain.boxes import Boxes, Kind, overlaps
from touchline.domain.span import Span
from touchline.media import Video, VideoWriter, read_image

LABELS = Path(__file__).parents[2] / "labels/objects"


@pytest.fixture(scope="module")
def detector():
    return load_detector()


@pytest.fixture(scope="module")
def two_shots(real_data, tmp_path_factory):
    """One second with sound: a wide view, and from frame 13 that of another match."""
    path = tmp_path_factory.mktemp("objects") / "two shots é.mp4"
    with VideoWriter(path, (960, 540), 25, sound=True) as writer:
        writer.add_clip(Video(real_data / "clips/other/broadcast-with-sound.mp4"), Span(1, 1.52))
        writer.add_clip(Video(real_data / "clips/other/goal0.mp4"), Span(1, 1.48))
    return path


@pytest.fixture(scope="module")
def detected(two_shots):
    out = {name: two_shots.with_name(name) for name in ("boxes.json", "drawn.mp4", "mot.txt")}
    options = zip(("--out", "--overlay", "--mot"), out.values(), strict=True)
    touchline("detect", two_shots, *(word for option in options for word in option))
    return out


def test_a_folders_boxes_score_well_on_unseen_matches(real_data, tmp_path):
    out = tmp_path / "boxes.json"
    touchline("detect", real_data / "players/test/images", "--out", out, "--min-score", 0.01)
    scores = evaluate_objects(real_data / "players/test", predictions=out)
    assert scores.classes["player"].ap > 62
    assert scores.classes["ball"].ap50 > 55
    assert scores.classes["goal"].ap is None


def test_goals_are_found_in_unseen_matches(real_data):
    assert evaluate_objects(LABELS / "goals", images=real_data).classes["goal"].ap50 > 70


def test_players_are_found_in_close_ups(real_data):
    scores = evaluate_objects(LABELS / "tackles", images=real_data, split="valid")
    assert scores.classes["player"].ap50 > 50


def test_a_videos_boxes_have_tracks_and_teams_that_start_afresh_at_the_cut(detected):
    coco = COCO(detected["boxes.json"])
    assert [image["time"] for image in coco.imgs.values()] == pytest.approx(np.arange(25) / 25)
    frames = [coco.imgToAnns[image] for image in coco.imgs]
    tracks = [{box["track_id"] for box in frame if "track_id" in box} for frame in frames]
    assert len(tracks[0] & tracks[12]) >= 10 and len(tracks[13] & tracks[24]) >= 10
    assert not set().union(*tracks[:13]) & set().union(*tracks[13:])
    assert {box.get("team") for box in frames[0]} >= {"a", "b"}
    assert max(sum(box["category_id"] == 2 for box in frame) for frame in frames) == 1
    assert min(box["score"] for box in coco.anns.values()) >= 0.25


def test_mot_holds_the_same_players_as_coco(detected):
    boxes = json.loads(detected["boxes.json"].read_text())["annotations"]
    players = [box for box in boxes if box["category_id"] == 1 and "track_id" in box]
    expected = [[box["image_id"], box["track_id"], *box["bbox"]] for box in players]
    assert np.allclose(np.loadtxt(detected["mot.txt"], delimiter=",")[:, :6], expected, atol=0.02)


def test_the_overlay_keeps_the_videos_length_and_sound(detected, two_shots):
    drawn, plain = Video(detected["drawn.mp4"]), Video(two_shots)
    assert (drawn.width, drawn.duration, drawn.has_sound) == (960, pytest.approx(1, abs=0.03), True)
    marked, bare = (video.frames_at([0.3])[0].pixels.astype(int) for video in (drawn, plain))
    assert 0.002 < (np.abs(marked - bare).max(2) > 50).mean() < 0.05


def test_a_lower_rate_keeps_the_videos_frame_numbers_for_cvat(two_shots, tmp_path):
    detect(two_shots, mot=tmp_path / "cvat.zip", rate=5)
    with zipfile.ZipFile(tmp_path / "cvat.zip") as archive:
        assert archive.read("gt/labels.txt").split() == [b"player", b"ball", b"goal"]
        rows = np.loadtxt(archive.open("gt/gt.txt"), delimiter=",")
    assert np.unique(rows[:, 0]).tolist() == [1, 6, 11, 16, 21]


def test_boxes_are_in_the_displayed_picture_whatever_the_rotation(real_data, tmp_path, detector):
    pixels = Video(real_data / "clips/other/portrait.mp4").frames_at([1.5])[0].pixels
    stored, exif = np.ascontiguousarray(np.rot90(pixels, -1)), Image.Exif()
    exif[0x0112] = 8
    Image.fromarray(stored).save(tmp_path / "turned.jpg", exif=exif, quality=95)
    with av.open(tmp_path / "turned.mp4", "w") as file:
        stream = file.add_stream("libx264", 25, {"crf": "12"}, width=640, height=360)
        stream.set_display_rotation(90)
        file.mux([*stream.encode(av.VideoFrame.from_ndarray(stored, "rgb24")), *stream.encode()])
    upright = detector(pixels, 0.8).only(Kind.PLAYER)
    assert len(upright) >= 4
    for name in ("turned.jpg", "turned.mp4"):
        assert overlaps(upright.xyxy, detect(tmp_path / name).boxes.xyxy).max(1).min() > 0.6


def title_card():
    card = Image.new("RGB", (1280, 720), (10, 20, 90))
    ImageDraw.Draw(card).text((200, 250), "Half time 1 - 0", "white", ImageFont.load_default(110))
    return np.array(card)


def test_a_picture_with_no_football_gives_no_boxes(detector):
    noise = np.random.default_rng(0).integers(256, size=(360, 640, 3), dtype=np.uint8)
    plain = [np.full((360, 640, 3), colour, np.uint8) for colour in (0, 255, (60, 130, 50))]
    pictures = [noise, *plain, title_card(), *load_sample_images().images, noise[:1, :1]]
    assert [len(detector(pixels)) for pixels in pictures] == [0] * len(pictures)


def test_a_video_with_no_football_gives_an_empty_file_that_loads(tmp_path):
    with VideoWriter(tmp_path / "title.mp4", (320, 180), 25) as writer:
        for _ in range(3):
            writer.add_picture(title_card())
    detect(tmp_path / "title.mp4", tmp_path / "boxes.json", overlay=tmp_path / "drawn.mp4")
    coco = COCO(tmp_path / "boxes.json")
    assert (len(coco.imgs), len(coco.anns)) == (3, 0)


def test_a_pictures_overlay_marks_its_players(real_data, tmp_path):
    still = min((real_data / "players/valid/images").iterdir())
    players = detect(still, overlay=tmp_path / "drawn.png").boxes.only(Kind.PLAYER)
    changed = (read_image(tmp_path / "drawn.png") != read_image(still)).any(2)
    for left, _, right, foot in players[players.score > 0.9].xyxy.astype(int):
        assert changed[foot - 3 : foot + 6, left:right].any()
    assert changed.mean() < 0.02


def test_following_a_point_enlarges_the_player_there(two_shots, tmp_path, detector):
    def sure_players(video) -> Boxes:
        return detector(Video(video).frames_at([0.25])[0].pixels, 0.5).only(Kind.PLAYER)

    wide = sure_players(two_shots)
    point = wide.centres[np.hypot(*(wide.centres - (480, 270)).T).argmin()]
    out = tmp_path / "close.mp4"
    touchline("follow", two_shots, "--out", out, "--at", 0.25, "--point", *point, "--seconds", 0.5)
    close = sure_players(out)
    middle = close[[np.hypot(*(close.centres - (480, 270)).T).argmin()]]
    assert np.abs(middle.centres - (480, 270)).max() < 50
    assert middle.sizes[0, 1] > 2.5 * np.median(wide.sizes[:, 1])


def test_hard_frames_are_a_data_set_and_are_never_replaced(two_shots, tmp_path):
    words = "hard-frames", two_shots, "--out", tmp_path / "hard", "--rate", 8, "--gap", 0.2
    assert "Wrote 2 frames" in touchline(*words, "--count", 2)
    scores = evaluate_objects(tmp_path / "hard")
    assert scores.pictures == 2 and scores.classes["player"].ap50 > 90
    assert "already exists" in refusal(*words)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"out": "kept.json"}, "already exists"),
        ({"out": "still.png", "overwrite": True}, "would replace the input"),
        ({"out": "a.png", "overlay": "a.png"}, "a name of their own"),
        ({"overlay": "drawn.mp4"}, "ends in .png or .jpg"),
        ({"mot": "tracks.txt"}, "needs a video"),
        ({"min_score": 25}, "from 0 to 1"),
        ({"model": "shots"}, "a model for shots"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (32, 32)).save("still.png")
    Path("kept.json").write_text("mine")
    with pytest.raises(TouchlineError, match=cause):
        detect("still.png", **options)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kept.json", "still.png"]
    assert Path("kept.json").read_text() == "mine"


def test_following_needs_a_time_and_a_place_inside_the_video(two_shots, tmp_path):
    for options in ({"at": 5}, {"at": 0.5, "point": (2000, 10)}):
        with pytest.raises(TouchlineError, match="outside"):
            follow(two_shots, tmp_path / "close.mp4", **options)
