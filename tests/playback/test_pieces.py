"""What the server gives the player, checked with FFmpeg's decoder against the reader."""

import io
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import av
import awkward
import numbered
import numpy as np
import pytest
from fastapi.testclient import TestClient
from numbered import number_of
from PIL import Image
from screening import application

from touchline.media import Recording, Video
from touchline.review.cache import Cache

HEVC = awkward.FILES["hevc.mp4"]


@pytest.fixture
def serve(tmp_path):
    def getter(footage):
        client = TestClient(application({"it": footage}, tmp_path / "cache"))
        return lambda route, **query: client.get(f"/footage/it/{route}", params=query)

    return getter


def read_piece(response):
    assert response.status_code == 200, response.text
    head, data = response.content.split(b"\n", 1)
    piece, source = json.loads(head), io.BytesIO(data)
    decoder = av.CodecContext.create("h264", "r")
    packets = [av.Packet(source.read(size)) for size, _, _ in piece["packets"]]
    frames = [frame for packet in [*packets, None] for frame in decoder.decode(packet)]
    return piece | {"pictures": [frame.to_ndarray(format="rgb24") for frame in frames]}


def picture_of(response):
    assert response.status_code == 200, response.text
    return np.array(Image.open(io.BytesIO(response.content)))


def test_plain_h264_is_copied_without_loss(serve, tmp_path):
    video = Video(numbered.write(tmp_path / "a.mp4"))
    piece = read_piece(serve(video)("piece", time=3))
    frames = [frame for frame in video.frames() if piece["start"] <= frame.time < piece["end"]]
    with av.open(video.path) as file:
        stored = {frame.time: frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)}
    assert piece["copied"] and piece["start"] <= 3 < piece["end"] and len(frames) < 100
    assert piece["times"] == [frame.time for frame in frames]
    assert np.array_equal(piece["pictures"], [stored[time] for time in piece["times"]])
    assert not (tmp_path / "cache").exists()


def test_other_video_is_encoded_only_where_it_is_watched(serve, tmp_path):
    get = serve(Video(numbered.write(tmp_path / "a.mkv", np.arange(250) / 25, **HEVC)))
    for second in 7, 8, 3:
        piece = read_piece(get("piece", time=second + 0.5))
        assert [*map(number_of, piece["pictures"])] == [*range(25 * second, 25 * second + 26)]
    assert len(list((tmp_path / "cache").iterdir())) == 3


def test_key_frames_too_far_apart_are_not_waited_for(serve, tmp_path):
    endless = {"options": {"x264-params": "scenecut=0", "preset": "ultrafast"}, "gop_size": 2000}
    path = numbered.write(tmp_path / "a.mp4", np.arange(1000) / 25, size=(32, 32), **endless)
    piece = read_piece(serve(Video(path))("piece", time=39))
    assert not piece["copied"] and piece["times"][0] == 39


def test_4k_is_encoded_at_1080p_and_its_stills_are_whole(serve, tmp_path):
    path = numbered.write(tmp_path / "a.avi", [0, 0.04], size=(3840, 2160), codec="mpeg4")
    get = serve(Video(path))
    piece = read_piece(get("piece", time=0))
    assert piece["size"] == [3840, 2160] and piece["pictures"][1].shape == (1080, 1920, 3)
    assert picture_of(get("still", time=0.04)).shape == (2160, 3840, 3)


def test_the_cache_may_be_damaged_deleted_or_out_of_date(serve, tmp_path):
    path = numbered.write(tmp_path / "a.mp4", **HEVC)
    get = serve(Video(path))
    first = get("piece", time=1).content
    (kept,) = (tmp_path / "cache").iterdir()
    kept.write_bytes(kept.read_bytes()[:-100])
    assert get("piece", time=1).content == first
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").write_text("in the way")
    assert get("piece", time=1).content == first
    (tmp_path / "cache").unlink()
    get("piece", time=1)
    other = serve(Video(numbered.write(path, first=100, **HEVC)))
    assert number_of(read_piece(other("piece", time=1))["pictures"][0]) == 125


def test_the_cache_is_bounded_and_keeps_what_was_used_last(tmp_path):
    cache, made = Cache(tmp_path, most_bytes=10_000), []

    def get(key):
        return cache.get(key, lambda: made.append(key) or bytes(900))

    for key in range(50):
        for path in tmp_path.iterdir():  # a file's clock is coarser than this loop
            os.utime(path, (0, path.stat().st_mtime - 1))
        get("favourite"), get(key)
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 10_000
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(get, ["wanted"] * 8)) == {bytes(900)}
    assert made.count("favourite") == made.count("wanted") == 1


@pytest.mark.parametrize("name", ["turned90.mp4", "late.ts", "hevc.mp4", "h264.avi"])
def test_stills_are_exact_and_thumbnails_are_near(serve, tmp_path, name):
    get = serve(Video(awkward.write(tmp_path / name, size=(480, 288))))
    still = picture_of(get("still", time=2.47, width=240))
    assert number_of(still) == 61 and still.shape == (144, 240, 3)
    assert number_of(picture_of(get("thumbnail", time=2.47))) == 61
    thumbnail = picture_of(get("thumbnail", time=2.9, slack=1))
    assert abs(number_of(thumbnail) - 72) <= 25 and thumbnail.shape == (180, 300, 3)
    assert number_of(picture_of(get("thumbnail", time=500, slack=0.01))) == 99


def joined_sound(get, pieces):
    sound = np.zeros(48_000 * (4 * pieces + 1))
    for number in range(pieces):
        left = np.frombuffer(get("sound", number=number).content, "<f4").reshape(2, -1)[0]
        sound[number * 4 * 48_000 :][: len(left)] += left
    return sound


@pytest.mark.parametrize(("name", "start"), [("a.mp4", 0), ("a.mkv", 5), ("a.ts", 1000)])
def test_sound_has_no_click_where_pieces_meet(serve, tmp_path, name, start):
    settings = {"start": start, "beep_at": 3, "tone": (200, 6), "size": (32, 32)}
    get = serve(Video(numbered.write(tmp_path / name, np.arange(250) / 25, **settings)))
    sound = joined_sound(get, 3)
    sounding = np.flatnonzero(np.abs(sound) > 0.15) / 48_000
    assert sounding[[0, -1]] == pytest.approx([3, 9], abs=0.025)
    tone = sound[round(3.5 * 48_000) : round(8.5 * 48_000)]
    peaks = np.abs(tone).reshape(-1, 240).max(1)
    assert peaks.min() > 0.85 * peaks.max()
    assert np.abs(np.diff(tone)).max() < 1.3 * peaks.max() * 2 * np.pi * 200 / 48_000


def test_sound_follows_a_recording_into_its_next_file(serve, tmp_path):
    first = numbered.write(tmp_path / "a.mp4", np.arange(60) / 25)
    get = serve(Recording([first, numbered.write(tmp_path / "b.ts", beep_at=1, start=9)]))
    assert numbered.beep_time([joined_sound(get, 3)[None]], 48_000) == pytest.approx(3.4, abs=0.025)


def test_bad_requests_and_lost_files_are_named(serve, tmp_path):
    path = numbered.write(tmp_path / "a.mp4")
    get = serve(Video(path))
    for route, query in ("piece", {"time": "nan"}), ("sound", {"number": -1}), ("still", {}):
        assert get(route, **query).status_code == 422
    assert read_piece(get("piece", time=1e300))["end"] == 4
    assert read_piece(get("piece", time=-5))["start"] == 0
    path.unlink()
    for route in "piece", "sound", "still", "thumbnail":
        answer = get(route, time=1, number=0)
        assert (answer.status_code, answer.json()) == (
            404,
            {"detail": f"{path.name}: no such file"},
        )
