import os
import signal
import tarfile
from pathlib import Path

import pytest
from browser import browser, page  # noqa: F401
from support import built_once, touchline

# A background job ignores Ctrl-C, and so would the commands that tests start and interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

if "PYTEST_XDIST_WORKER" in os.environ:
    # With a worker on every core, torch's threads would spend their time waiting for each other.
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    """No test reads or changes the user's recent projects or categories."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user-data"))


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("TOUCHLINE_TEST_DATA")
    if not folder:
        pytest.skip("needs real footage and labels: set TOUCHLINE_TEST_DATA (docs/development.md)")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def soccernet(real_data, tmp_path_factory):
    """SoccerNet's labels, unpacked, with `splits.json` beside them."""
    folder = tmp_path_factory.mktemp("soccernet")
    with tarfile.open(real_data / "soccernet/labels.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    (folder / "splits.json").write_bytes((real_data / "soccernet/splits.json").read_bytes())
    return folder


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder that `touchline demo` makes, once for all workers. Copy it to change it."""

    def build(folder):
        (folder / "printed.txt").write_text(touchline("demo", "--out", folder), "utf-8")

    return built_once(tmp_path_factory, "demo", build)


@pytest.fixture(scope="session")
def soccerdb(tmp_path_factory):
    """Four small generated broadcasts in SoccerDB's layout; the last is for validation."""
    from tagged import broadcasts, write_soccerdb

    return built_once(tmp_path_factory, "soccerdb", lambda to: write_soccerdb(to, broadcasts()))


@pytest.fixture(scope="session")
def recogniser(soccerdb, tmp_path_factory):
    """The folder of a narrow SlowFast that has learnt `soccerdb`."""
    words = "train", "events", soccerdb, "--preset", "sf-32-narrow", "--epochs", 8
    return built_once(tmp_path_factory, "recogniser", lambda to: touchline(*words, "--out", to))
