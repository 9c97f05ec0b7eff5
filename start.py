"""Sets Touchline up in `.venv` beside this file, then runs it. It needs only Python 3.11 or later.

python3 start.py demo                 any touchline command, from the plain install
python3 start.py analyze match.mp4
python3 start.py test [PYTEST ARGS]   the tests, with all that they need
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# Outside readers and evaluators that tests compare with. They are used without their dependencies.
ORACLES = ["SoccerNet==0.2.0"]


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


def main(words: list[str]) -> int:
    if words[:1] != ["test"]:
        install("-e", str(ROOT))
        return subprocess.call([PYTHON, "-m", "touchline", *words])
    install("-e", f"{ROOT}[dev]")
    install("--no-deps", *ORACLES)
    return subprocess.call(
        [PYTHON, "-m", "pytest", "-n", "auto", "--dist", "loadfile", *words[1:]], cwd=ROOT
    )


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Touchline needs Python 3.11 or later")
    sys.exit(main(sys.argv[1:]))
