"""The re-edited videos that benchmarks share. Each is built once, into TOUCHLINE_BENCH_CACHE.

A half takes a few minutes to build.
"""

import json
import os
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

DATA = Path(os.environ["TOUCHLINE_TEST_DATA"])
CACHE = Path(os.environ.get("TOUCHLINE_BENCH_CACHE") or user_cache_path("touchline") / "benchmarks")


@dataclass(frozen=True)
class Reedit:
    name: str
    match: str
    seed: int
    half: int = 1
    options: tuple[str, ...] = ()

    def video(self) -> Path:
        path = CACHE / f"{self.name}.mp4"
        if not path.with_suffix(".json").exists():
            with tarfile.open(DATA / "soccernet/labels.tar.xz") as archive:
                wanted = [member for member in archive if self.match in member.name]
                archive.extractall(CACHE / "labels", wanted, filter="data")
            tool, labels = Path(__file__).with_name("reedit.py"), CACHE / "labels" / self.match
            options = ["--seed", str(self.seed), "--half", str(self.half), *self.options]
            subprocess.run(
                [sys.executable, tool, labels, DATA / "clips", path, *options], check=True
            )
        return path

    def shots(self) -> list[dict]:
        return json.loads(self.video().with_suffix(".json").read_text())["shots"]


def _fully_labelled(split: str) -> list[str]:
    splits = json.loads((DATA / "soccernet/splits.json").read_text("utf-8"))
    return [match for match in splits[split] if match in splits["every_shot_labelled"]]


_VALID, _TEST = _fully_labelled("valid"), _fully_labelled("test")
# Settings are chosen on DEVELOPMENT. TEST is for reporting only.
DEVELOPMENT = [
    Reedit(f"dev{i}", _VALID[5 * i], i, 1, ("--minutes", "8", "--start", "600")) for i in (1, 2, 3)
]
TEST = [Reedit(f"test{i}", _TEST[7 * i], 100 + i, 1 + i % 2, ("--draft",)) for i in range(6)]
SPEED = Reedit("speed720", _VALID[0], 5, 1, ("--minutes", "10", "--height", "720"))
