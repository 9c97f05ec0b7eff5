import csv
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from support import touchline

from touchline.broadcast.edited import edited_stretches
from touchline.broadcast.shots import find_shots
from touchline.domain.analysis import FootageKind
from touchline.domain.shot import Framing, Shot
from touchline.media import Video, VideoWriter, read_image, resize
from touchline.models import open_model

EDITS = list(
    csv.DictReader((Path(__file__).parents[2] / "labels/real-edits.csv").read_text().splitlines())
)


def test_every_real_logo_wipe_and_cut_is_a_boundary(real_data):
    for row in (row for row in EDITS if row["transition"] in ("logo", "cut")):
        ends = [shot.end for shot in find_shots(Video(real_data / row["clip"]))]
        assert min(abs(end - float(row["time"])) for end in ends) < 0.5, row


@pytest.mark.parametrize("view", Framing)
def test_a_real_clip_of_one_shot_stays_one(real_data, view):
    for clip in sorted((real_data / "clips" / view).glob("*.mp4"))[:4]:
        shots = find_shots(Video(clip))  # one clip's last frame belongs to the next shot
        assert [shot.view for shot in shots if shot.duration > 0.05] == [view], clip


def test_flashes_pans_and_passers_by_are_not_cuts(real_data, tmp_path):
    frames = [
        f.pixels.copy() for f in Video(real_data / "clips/wide/wide4.mp4").frames(size=(640, 360))
    ]
    passer = resize(
        read_image(next((real_data / "tackles/test").rglob("*.jpg")))[:20, :20], (200, 180)
    )
    with VideoWriter(tmp_path / "a.mp4", (320, 180), Fraction(25)) as writer:
        for number, pixels in enumerate(frames):
            left = round(np.interp(number, [100, 112], [0, 320]))
            picture = pixels[120:300, left : left + 320]
            if number in (40, 70, 71):
                picture = np.minimum(picture.astype(int) + 130, 255).astype(np.uint8)
            if 0 < (edge := (number - 180) * 30) < 520:
                covered = picture[:, max(0, edge - 200) : edge]
                covered[:] = passer[:, : covered.shape[1]] // 2
            writer.add_picture(picture)
    assert len(find_shots(Video(tmp_path / "a.mp4"))) == 1


def shots_ending(*ends, views=(Framing.WIDE, Framing.CLOSE)):
    starts = (0, *ends)
    return [Shot(starts[i], end, views[i % len(views)]) for i, end in enumerate(ends)]


@pytest.mark.parametrize(
    ("shots", "kind"),
    [
        (shots_ending(*range(10, 600, 15)), FootageKind.BROADCAST),
        (shots_ending(*range(5, 55, 5)), FootageKind.SHORT_CLIP),
        (shots_ending(*range(20, 2700, 20), views=[Framing.WIDE]), FootageKind.UNEDITED),
        (shots_ending(100, 103, 130, 135, 150, 152, 2700), FootageKind.UNEDITED),
    ],
)
def test_only_a_directors_editing_is_a_broadcast(shots, kind):
    assert edited_stretches(shots)[0] is kind


def test_a_still_picture_at_half_time_is_not_read():
    _, stretches = edited_stretches(shots_ending(*range(10, 2700, 15), *range(3600, 6300, 15)))
    assert len(stretches) == 2 and not any(stretch.holds(3100) for stretch in stretches)


def test_training_ends_with_a_model_that_finds_cuts(real_data, tmp_path):
    out = tmp_path / "mine"
    printed = touchline("train", "shots", real_data, "--out", out, "--preset", "quick")
    assert f"touchline analyze VIDEO --model {out}" in printed
    shots = find_shots(
        Video(real_data / "clips/other/college-with-cuts.mp4"), model=open_model(out)
    )
    assert min(abs(shot.end - 7.7) for shot in shots) < 0.5 and len(shots) < 10
