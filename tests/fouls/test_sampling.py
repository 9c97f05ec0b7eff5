from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

from touchline.domain.errors import MediaError
from touchline.domain.span import Span
from touchline.domain.view import View
from touchline.fouls.sampling import sample_view
from touchline.fouls.settings import Sampling
from touchline.media import VideoWriter

SAMPLING = Sampling.even(8, 0.64, (160, 90))
CUT = 60


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """A white line at column `number` of each frame. The grass turns to sky at the cut."""
    path = tmp_path_factory.mktemp("sampling") / "line.mp4"
    with VideoWriter(path, (160, 90), Fraction(25)) as writer:
        for number in range(150):
            pixels = np.full(
                (90, 160, 3), (20, 100, 20) if number < CUT else (20, 30, 160), "uint8"
            )
            pixels[:, number] = 255
            writer.add_picture(pixels)
    return path


def numbers(view):
    return sample_view(view, SAMPLING)[..., 0].mean(1).argmax(1).tolist()


@pytest.mark.parametrize(
    ("contact", "speed", "span", "expected"),
    [
        (1.2, 1, None, [22, 24, 26, 28, 30, 32, 34, 36]),
        (4.4, 0.25, None, [78, 86, 94, 102, 110, 118, 126, 134]),
        (1.2, 2, None, [26, 27, 28, 29, 30, 31, 32, 33]),
        (2.28, 1, None, [49, 51, 53, 55, 57, 59, 59, 59]),
        (2.4, 1, None, [60, 60, 60, 60, 60, 62, 64, 66]),
        (2.8, 0.25, None, [60, 60, 60, 62, 70, 78, 86, 94]),
        (1.2, 1, Span(1.0, 1.32), [25, 25, 26, 28, 30, 32, 32, 32]),
        (0.0, 1, None, [0, 0, 0, 0, 0, 2, 4, 6]),
        (6.0, 1, None, [141, 143, 145, 147, 149, 149, 149, 149]),
    ],
)
def test_frames_follow_the_play_and_stay_in_the_shot(video, contact, speed, span, expected):
    assert numbers(View(video, contact, speed, span)) == expected


def test_a_contact_outside_the_video_is_refused(video):
    with pytest.raises(MediaError, match="outside the view"):
        numbers(View(video, 9.0))


def test_an_upright_still_is_kept_whole(tmp_path):
    Image.new("RGB", (90, 160), "red").save(tmp_path / "still.png")
    (picture,) = sample_view(View(tmp_path / "still.png", 0.0), SAMPLING)
    red = (picture == (255, 0, 0)).all(2)
    assert red.any(1).all() and 45 < red[0].sum() < 75
