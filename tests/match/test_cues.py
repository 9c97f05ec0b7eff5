from fractions import Fraction

import numpy as np
import pytest

from touchline.cues import find_cues
from touchline.media import SAMPLE_RATE, Video, VideoWriter

TIMES = np.arange(40 * SAMPLE_RATE) / SAMPLE_RATE
MURMUR = np.random.default_rng(0).normal(0, 0.02, len(TIMES))


def during(start, end):
    return (start <= TIMES) & (end > TIMES)


def tone(*frequencies):
    return sum(0.05 * np.sin(2 * np.pi * frequency * TIMES) for frequency in frequencies)


@pytest.mark.parametrize(
    ("sound", "cues"),
    [
        (MURMUR, []),
        (0 * MURMUR, []),
        (MURMUR + tone(3700, 4100) * during(21, 21.4), [("whistle", 21)]),
        (MURMUR * (1 + 4 * during(12, 18)), [("crowd", 12)]),
        (MURMUR + tone(3500), []),  # a machine's whine
        (MURMUR + tone(*range(400, 5000, 400)) * during(10, 11) / 2, []),  # a shout
        (MURMUR * during(30, 40), []),  # the sound comes on
        (MURMUR * (1 + 20 * during(10, 10.3)), []),  # a knock on the camera
    ],
)
def test_generated_sounds(tmp_path, sound, cues):
    with VideoWriter(tmp_path / "a.mp4", (32, 32), Fraction(1), sound=True) as writer:
        for second in sound.reshape(40, -1):
            writer.add_picture(np.zeros((32, 32, 3), np.uint8))
            writer.add_sound(np.tile(second, (2, 1)))
    found = find_cues(Video(tmp_path / "a.mp4"))
    assert [(cue.kind, cue.start) for cue in found] == [
        (kind, pytest.approx(start, abs=0.5)) for kind, start in cues
    ]


@pytest.mark.parametrize("action", range(3))
def test_the_referee_whistles_after_a_real_foul(real_data, action):
    cues = find_cues(Video(real_data / f"mvfoul-sample/action_{action}/clip_0.mp4"))
    assert any(cue.kind == "whistle" and cue.holds(4.5) for cue in cues)
