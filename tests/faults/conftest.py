import shutil
from pathlib import Path

import pytest

# Written once, by the first version. Never write them again: a later format gets a new folder.
FORMAT_1 = Path(__file__).with_name("format-1")


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """Touchline's folder in an empty user cache."""
    home = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(home))
    return home / "touchline"


@pytest.fixture
def kept(tmp_path):
    """A copy of `match.mp4`, its `project` with a person's work in it, and a tiny foul `model`."""
    return shutil.copytree(FORMAT_1, tmp_path / "kept")


@pytest.fixture(scope="session")
def tiny_model():
    return FORMAT_1 / "model"
