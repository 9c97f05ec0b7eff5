"""Input past a limit is refused in one line, with 200 MB and ten seconds to do it in."""

import io
import struct
import tarfile
import zipfile
from fractions import Fraction

import child
import numbered
import pytest
from PIL import Image

import touchline
from touchline.formats.mvfoul_zip import unpacked


def refusal(*words):
    return child.run(*words, capped=True).error


def huge_pictures(path):
    """Motion JPEG whose pictures, though not its header, say that they are 16,000 pixels a side."""
    numbered.write(path, [0, 0.04], codec="mjpeg", pixel_format="yuvj420p")
    size, huge = (b"\x08" + struct.pack(">HH", *sides) for sides in ((96, 160), (16_000, 16_000)))
    path.write_bytes(path.read_bytes().replace(size, huge))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: numbered.write(path, [0], size=(8200, 16)), "over 8192 pixels"),
        (lambda path: numbered.write(path, [0], sample_aspect_ratio=Fraction(60)), "over 8192"),
        (huge_pictures, "too large"),
        (lambda path: numbered.write(path, [0, 90_000], rate=Fraction(1)), "over 24 hours"),
    ],
)
def test_a_video_past_a_limit(tmp_path, make, cause):
    make(tmp_path / "a.mkv")
    assert cause in refusal("analyze", tmp_path / "a.mkv", "--out", tmp_path / "p")


def test_a_recording_of_too_many_hours(tmp_path):
    part = numbered.write(tmp_path / "a.mkv", [0, 50_000], rate=Fraction(1))
    assert "over 24 hours" in refusal("analyze", part, part, "--out", tmp_path / "p")


def test_a_still_of_too_many_pixels(tmp_path):
    Image.new("RGB", (8, 8)).save(file := io.BytesIO(), "BMP")
    data = file.getvalue()
    (tmp_path / "a.bmp").write_bytes(data[:18] + struct.pack("<ii", 30_000, 30_000) + data[26:])
    with pytest.raises(touchline.TouchlineError, match=r"a\.bmp: .*exceeds limit"):
        touchline.detect(tmp_path / "a.bmp")


def test_too_many_views(kept):
    views = [kept / "match.mp4"] * 65
    assert "64 at most" in refusal("align", *views)


def test_too_many_rows(kept):
    (kept / "tags.csv").write_text("label,time\n" + "goal,1\n" * 3_000_000)
    assert "tags.csv" in refusal("import", kept / "project", kept / "tags.csv")


def test_an_archive_that_would_fill_the_memory(tmp_path):
    member = tarfile.TarInfo("league/season/match/Labels-v2.json")
    member.size = 5_000_000_000
    path = tmp_path / "labels.tar"
    path.write_bytes(member.tobuf() + bytes(2048))
    assert "GB of JSON" in refusal("evaluate", "spotting", path, "--predictions", path)


def test_an_archive_of_labels_is_never_unpacked_onto_the_disk(tmp_path, monkeypatch):
    (tmp_path / "inside").mkdir()
    monkeypatch.chdir(tmp_path / "inside")
    with tarfile.open("labels.tar", "w") as archive:
        for name in ("../out.json", f"{tmp_path}/absolute.json"):
            archive.addfile(tarfile.TarInfo(name))
    with pytest.raises(touchline.TouchlineError):
        touchline.evaluate_spotting("labels.tar", predictions="labels.tar")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["inside", "labels.tar"]


def test_a_changed_zip_is_unpacked_again(tmp_path):
    for text in ("first", "the second"):
        with zipfile.ZipFile(tmp_path / "test.zip", "w") as archive:
            archive.writestr("annotations.json", text)
        assert (unpacked(tmp_path / "test.zip", None) / "annotations.json").read_text() == text
