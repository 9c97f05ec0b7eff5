"""Runs commands under the rules in which Windows differs, on any system."""

import os
import re
import subprocess
import sys
import warnings
from pathlib import Path

import numbered
import psutil

VIDEO, PROJECT = "Łódź – Beşiktaş.mp4", "Łódź.touchline"  # noqa: RUF001
FORMATS = ("json", "csv", "sportscode", "otio", "edl", "vtt", "osl")
COMMANDS = [
    ["analyze", VIDEO, "--out", PROJECT],
    ["analyze", VIDEO, "--out", PROJECT, "--objects"],
    ["import", PROJECT, "tags.csv"],
    *(["export", PROJECT, "--format", form, "--out", f"ż.{form}"] for form in FORMATS),
    ["export", PROJECT, "--format", "csv", "--out", "ż.csv", "--overwrite"],
    ["export", PROJECT, "--format", "clips", "--out", "clips"],
    *[["highlights", PROJECT, "--out", "ż.mp4", "--overwrite"]] * 2,
    ["detect", VIDEO, "--rate", 1, "--out", "b.json", "--overlay", "o.mp4", "--mot", "m.zip"],
    ["judge", PROJECT],
    ["inspect", VIDEO],
    ["analyze", "--each", "clips"],
]


def test_commands_keep_to_the_rules_of_windows(tmp_path):
    numbered.write(tmp_path / VIDEO, [frame / 25 for frame in range(40)], beep_at=1)
    (tmp_path / "tags.csv").write_text('label,time\nfoul,1\n"żółta: ""a/b""?",0.5\n', "utf-8")
    environment = os.environ | {
        "PYTHONIOENCODING": "cp1252",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    words = [sys.executable, "-X", "warn_default_encoding", __file__]
    result = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True)
    assert result.returncode == 0, result.stderr.decode("cp1252")
    names = [path.name for path in tmp_path.rglob("*")]
    assert "ż.mp4" in names and not [name for name in names if re.search(r'[<>:"|?*]|[. ]$', name)]


def note_breaches(event, arguments):
    """Windows has no fork, and neither moves nor deletes what is open."""
    if event == "os.fork":
        BREACHES.append("a fork")
    if event in ("os.rename", "os.remove", "shutil.rmtree"):
        paths = [Path(path).absolute() for path in arguments[: 1 + (event == "os.rename")]]
        for file in psutil.Process().open_files():
            if any(map(Path(file.path).is_relative_to, paths)):
                BREACHES.append(f"{event} of {file.path}, which is open")


if __name__ == "__main__":
    from touchline.cli import main

    BREACHES = []
    sys.addaudithook(note_breaches)
    warnings.filterwarnings("error", category=EncodingWarning, module="touchline")
    for words in COMMANDS:
        sys.argv[1:] = map(str, words)
        try:
            main()
        except SystemExit as end:
            assert not end.code, (words, end.code)
    assert not BREACHES, BREACHES
