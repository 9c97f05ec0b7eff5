from fractions import Fraction

import av
import numbered
import numpy as np
import pytest
from numbered import number_of

from touchline.domain.reel import Chapter
from touchline.domain.span import Span
from touchline.media import Video, VideoWriter


def decoded(path):
    with av.open(str(path)) as file:
        return [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]


def test_pictures_keep_their_colours_and_rate(tmp_path):
    rate = Fraction(30_000, 1001)
    with VideoWriter(tmp_path / "out.mp4", (161, 95), rate) as writer:
        for number in range(12):
            writer.add_picture(numbered.picture(number, (161, 95)))
    pictures = decoded(tmp_path / "out.mp4")
    assert [number_of(pixels) for pixels in pictures] == list(range(12))
    assert pictures[5][8, 80].tolist() == pytest.approx(numbered.RED, abs=5)
    assert Video(tmp_path / "out.mp4").rate == rate


@pytest.mark.parametrize("source", [{}, {"turns": 1}, {"pixel_format": "yuv420p10le"}])
def test_many_clips_stay_in_sync(tmp_path, source):
    video = Video(numbered.write(tmp_path / "in.mp4", beep_at=2.0, **source))
    out, chapters = tmp_path / "out.mp4", [Chapter(0, 2, "Tor für <Köln>"), Chapter(2, 4.8, "b")]
    with VideoWriter(out, (160, 96), video.rate, True, chapters) as writer:
        for _ in range(20):
            writer.add_clip(video, Span(0.4, 0.613))
        writer.add_clip(video, Span(1.6, 2.4))
    pictures = decoded(out)
    assert [number_of(pixels) for pixels in pictures] == [*range(10, 15)] * 20 + [*range(40, 60)]
    assert pictures[5][8, 80].tolist() == pytest.approx(numbered.RED, abs=8)
    with av.open(str(out)) as file:
        assert [s.codec_context.name for s in list(file.streams)[:2]] == ["h264", "aac"]
        assert [c["metadata"]["title"] for c in file.chapters()] == ["Tor für <Köln>", "b"]
        sound = np.hstack([frame.to_ndarray() for frame in file.decode(audio=0)])
    assert numbered.beep_time([sound], 48_000) == pytest.approx(4.4, abs=0.005)
    assert out.read_bytes().index(b"moov") < out.read_bytes().index(b"mdat")
    assert Video(out).info.quarter_turns == 0
