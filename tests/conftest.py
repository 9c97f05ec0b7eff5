import os
import tarfile
from pathlib import Path

import pytest
from filelock import FileLock
from support import touchline

if "PYTEST_XDIST_WORKER" in os.environ:
    # With a worker on every core, torch's threads would spend their time waiting for each other.
    os.environ.setdefault("OMP_NUM_THREADS", "1")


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
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "demo"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            printed = touchline("demo", "--out", folder)
            (folder / "printed.txt").write_text(printed, "utf-8")
    return folder
