"""Installs Touchline as users do, in a clean environment outside the checkout, and uses it.

Usage: python .ci/check_install.py
The install from a git URL reuses the wheel's dependencies and its demo match.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
import venv
from contextlib import chdir
from pathlib import Path
from urllib.parse import urljoin

ROOT = Path(__file__).resolve().parents[1]
MOST_MEGABYTES = 500
HEAVY = ("torch", "scipy", "cv2", "ray", "matplotlib")
TASKS = ("fouls", "objects", "shots", "broadcast", "events", "replays", "proposals --model demo")
QUICK = ("--no-compile", "--quiet")
BYTECODE_TO_SOURCE = 1.5
BROWSER = "import sys, pathlib; pathlib.Path('opened.txt').write_text(sys.argv[1])"


def run(*words, **options):
    result = subprocess.run([*map(str, words)], capture_output=True, encoding="utf-8", **options)
    assert result.returncode == 0, f"{words}\n{result.stdout}\n{result.stderr}"
    return result.stdout


class Environment:
    def __init__(self, folder):
        venv.create(folder)
        self.folder, scripts = folder, folder / ("Scripts" if os.name == "nt" else "bin")
        self.python, self.touchline = shutil.which("python", path=scripts), scripts / "touchline"
        where = "import sysconfig; print(sysconfig.get_path('purelib'))"
        self.packages = Path(run(self.python, "-c", where).strip())

    def install(self, *words):
        run(sys.executable, "-m", "pip", "--python", self.python, "install", *QUICK, *words)

    def megabytes(self):
        """With an allowance for the bytecode, which takes longer to make than all the rest."""
        size = sum(path.stat().st_size for path in self.packages.rglob("*"))
        source = sum(path.stat().st_size for path in self.packages.rglob("*.py"))
        return (size + BYTECODE_TO_SOURCE * source) / 1e6


def contents(package):
    files = (path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(package): hashlib.sha256(path.read_bytes()).digest() for path in files}


def repository_of_working_tree(folder):
    """A copy, so that work which is not committed yet is checked too."""
    shutil.copytree(ROOT / "src", folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    author = "-c", "user.name=check", "-c", "user.email=check@localhost"
    for words in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "check"]):
        run("git", *words, cwd=folder)
    return folder


def use(environment, name):
    touchline, reel = environment.touchline, "demo/reel.mp4"
    assert "shots" in run(touchline, "analyze", reel, "--out", f"{name}.touchline")
    verdict = json.loads(run(touchline, "judge", reel, "--contact", 3, "--json"))
    assert {"offence", "action", "sanction", "views"} <= set(verdict)
    run(touchline, "detect", reel, "--rate", 0.1, "--out", f"{name}.json")
    assert json.loads(Path(f"{name}.json").read_bytes())["images"]
    review(environment)


def review(environment):
    """The link is printed and opened, and the page and all that it names are served."""
    Path("opened.txt").unlink(missing_ok=True)
    browser = {"BROWSER": f'"{Path(environment.python).as_posix()}" browser.py %s'}
    words = environment.touchline, "review", "demo/match.touchline"
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, text=True, env=os.environ | browser
    ) as room:
        try:
            links = (re.search(r"http://(127\.0\.0\.1|localhost)\S+", line) for line in room.stdout)
            link = next((found[0] for found in links if found), None)
            assert link, "review printed no link"
            page = fetch(link, timeout=60).read().decode()
            files = re.findall(r'(?:src|href)="([^":]+\.(?:js|css))"', page)
            assert files and all(fetch(urljoin(link, file), timeout=60).read() for file in files)
            assert wait_for_text(Path("opened.txt")) == link
        finally:
            room.terminate()


def wait_for_text(path):
    deadline = time.monotonic() + 60
    while not (path.exists() and path.stat().st_size) and time.monotonic() < deadline:
        time.sleep(0.05)
    return path.read_text()


def check_advice(environment, source, tasks):
    """`source` has `{}` in the place of the extra's name."""
    commands = [("train", ["train", *task.split(), "demo", "--out", "new"]) for task in tasks]
    for extra, words in [*commands, ("ray", ["analyze", "--each", "demo", "--ray", "local"])]:
        result = subprocess.run([environment.touchline, *words], capture_output=True, text=True)
        advice = f'pip install "{source.format(extra)}'
        assert result.returncode and result.stderr.count("\n") == 1, result.stderr
        assert advice in result.stderr, result.stderr


def check(folder):
    repository, environment = (
        repository_of_working_tree(folder / "git"),
        Environment(folder / "env"),
    )
    source = contents(repository / "src/touchline")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, repository)
    (wheel,) = folder.glob("*.whl")
    environment.install(wheel)
    assert contents(environment.packages / "touchline") == source, "the wheel lacks files"
    assert not [name for name in HEAVY if (environment.packages / name).exists()]
    size = environment.megabytes()
    print(f"The wheel: {wheel.stat().st_size / 1e6:.0f} MB; installed: {size:.0f} MB", flush=True)
    assert size < MOST_MEGABYTES
    run(environment.touchline, "demo", "--out", "demo")
    use(environment, "wheel")
    check_advice(environment, f"{wheel}[{{}}]", TASKS)

    url = f"git+{repository.as_uri()}"
    environment.install("--force-reinstall", "--no-deps", url)
    assert contents(environment.packages / "touchline") == source
    use(environment, "git")
    check_advice(environment, f"touchline[{{}}] @ {url}", TASKS[:1])
    print("From the wheel and from a git URL, the commands run without torch.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, chdir(name):
        # Touchline's own cache starts empty; the hub's and pip's downloads are kept.
        caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        os.environ.setdefault("HF_HOME", str(caches / "huggingface"))
        os.environ.setdefault("PIP_CACHE_DIR", str(caches / "pip"))
        os.environ.update(XDG_CACHE_HOME=str(Path(name, "cache")), XDG_DATA_HOME=name)
        os.environ.pop("PYTHONPATH", None)
        Path("browser.py").write_text(BROWSER)
        check(Path(name).resolve())
