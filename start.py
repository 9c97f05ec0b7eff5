"""Sets Touchline up in `.venv` beside this file, then runs it. It needs only Python 3.11 or later.

python3 start.py demo                 any touchline command, from the plain install
python3 start.py analyze match.mp4
python3 start.py test [PYTEST ARGS]   the tests, with all that they need
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# Outside readers and evaluators that tests compare with. They are used without their dependencies.
ORACLES = [
    "SoccerNet==0.2.0",
    "pytorchvideo==0.1.5",
    *("fvcore==0.1.5.post20221221", "iopath==0.1.10", "portalocker", "tabulate", "termcolor"),
]
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def install(*arguments: str) -> None:
    """Run pip, unless it has run with these arguments since pyproject.toml last changed."""
    wish = (ROOT / "pyproject.toml").read_bytes() + repr(arguments).encode()
    done = ENVIRONMENT / f"installed-{hashlib.sha256(wish).hexdigest()[:16]}"
    if done.exists():
        return
    if not PYTHON.with_name("pip3" + PYTHON.suffix).exists():
        venv.create(ENVIRONMENT, with_pip=True)
    print("Installing", arguments[-1], file=sys.stderr)
    subprocess.run([PYTHON, "-m", "pip", "install", "-q", *arguments], stdout=2, check=True)
    done.touch()


def find_chromium() -> str | None:
    named = os.environ.get("TOUCHLINE_CHROMIUM")
    return named or next(filter(None, map(shutil.which, BROWSERS)), None)


def install_chromium() -> None:
    """The review room's tests need it. Only root may install it, so others are told how."""
    if not find_chromium() and shutil.which("apt-get") and os.geteuid() == 0:
        print("Installing chromium", file=sys.stderr)
        unattended = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        for words in ["update"], ["install", "-y", "--no-install-recommends", "chromium"]:
            subprocess.run(["apt-get", "-qq", *words], stdout=2, env=unattended, check=True)
    if not find_chromium():
        print(
            "The browser tests will be skipped. Install Chromium (on Debian: sudo apt-get install "
            "chromium), or set TOUCHLINE_CHROMIUM to the program of Chrome or Edge.",
            file=sys.stderr,
        )


def main(words: list[str]) -> int:
    if words[:1] != ["test"]:
        install("-e", str(ROOT))
        # This folder is not on the user's PATH, so the commands that Touchline suggests name it.
        scripts = Path(sys.argv[0]).parent / PYTHON.parent.relative_to(ROOT)
        named = os.environ | {"TOUCHLINE_SCRIPTS": str(scripts)}
        return subprocess.call([PYTHON, "-m", "touchline", *words], env=named)
    install("-e", f"{ROOT}[dev]")
    install("--no-deps", *ORACLES)
    install_chromium()
    return subprocess.call(
        [PYTHON, "-m", "pytest", "-n", "auto", "--dist", "loadfile", *words[1:]], cwd=ROOT
    )


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Touchline needs Python 3.11 or later")
    sys.exit(main(sys.argv[1:]))
