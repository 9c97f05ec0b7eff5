"""Commands that are killed, or that run out of disk, lose nothing and leave nothing half made."""

import json
import random
import shutil
import sqlite3
from contextlib import closing

import child
import pytest

import touchline
from touchline.media import Video
from touchline.system.output import is_draft, whole

TAGS = "label,time,note\n" + "".join(f"tag {n},{n / 3},{'x' * 50}\n" for n in range(150))
COMMANDS = {
    "analyze anew": "analyze {0}/match.mp4 --out {0}/new",
    "analyze again": "analyze {0}/match.mp4 --out {0}/project",
    "import": "import {0}/project {0}/tags.csv",
    "export": "export {0}/project --out {0}/old.json --overwrite",
    "highlights": "highlights {0}/project --minutes 0.3 --out {0}/reel.mp4",
}


def contents(folder):
    """All that a user would find there, less the ids that are drawn at random."""
    found = {}
    for path in sorted(path for path in folder.iterdir() if not is_draft(path)):
        if (path / "project.sqlite").exists():
            document = json.loads(touchline.export(path).replace(str(folder), ""))
            found[path.name] = document | {"events": [e | {"id": 0} for e in document["events"]]}
            with closing(sqlite3.connect(path / "project.sqlite")) as database:
                assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        elif path.suffix == ".mp4":
            found[path.name] = Video(path).duration
        else:
            found[path.name] = path.is_file() and path.read_text("utf-8").replace(str(folder), "")
    return found


@pytest.fixture(params=COMMANDS)
def attempt(request, kept, tmp_path_factory):
    """Runs the command on a new copy, and gives its outcome, the copy, and a way to repeat it."""
    (kept / "tags.csv").write_text(TAGS)
    (kept / "old.json").write_text("an earlier export")

    def run(**conditions):
        folder = shutil.copytree(kept, tmp_path_factory.mktemp("attempt") / "kept")
        words = [word.format(folder) for word in COMMANDS[request.param].split()]
        return child.run(*words, **conditions), folder, lambda: child.run(*words)

    return run


def test_a_kill_at_any_point_leaves_all_as_before_or_all_done(attempt, kept):
    unbroken, done, _ = attempt(kill_at=-1)
    before, after = contents(kept), contents(done)
    assert unbroken.error is None and before != after
    chance, lines = random.Random(0), range(1, unbroken.lines)
    for line in [*chance.sample(lines, 2), *chance.sample(lines[-60:], 3)]:
        outcome, folder, again = attempt(kill_at=line)
        assert outcome.killed and contents(folder) in (before, after), line
    if contents(folder) == before:
        assert again().error is None and contents(folder) == after


def test_a_kill_in_the_middle_of_a_write_leaves_all_as_before(attempt, kept):
    outcome, folder, again = attempt(room=2000, die_when_full=True)
    assert outcome.killed and contents(folder) == contents(kept)
    assert again().error is None


def test_a_full_disk_gets_one_line_and_leaves_all_as_before(attempt, kept):
    outcome, folder, _ = attempt(room=1000)
    assert str(folder) in outcome.error and ".partial" not in outcome.error
    assert "not written" in outcome.error or "full" in outcome.error
    assert contents(folder) == contents(kept) and not any(map(is_draft, folder.iterdir()))


@pytest.mark.parametrize("die", [True, False])
def test_a_project_that_is_half_written_to_is_put_back(kept, die):
    """The journal fits, and the project's own file is stopped as it grows."""
    (kept / "tags.csv").write_text(TAGS)
    before, file = contents(kept), kept / "project/project.sqlite"
    size = file.stat().st_size
    words = "import", kept / "project", kept / "tags.csv"
    outcome = child.run(*words, room=size + 10_000, die_when_full=die)
    assert (outcome.killed and file.stat().st_size > size) if die else "full" in outcome.error
    assert contents(kept) == before


def test_a_file_that_appears_during_the_work_is_not_replaced(tmp_path):
    out = tmp_path / "reel.mp4"
    with pytest.raises(touchline.TouchlineError, match="already exists"), whole(out) as draft:
        draft.write_text("ours")
        out.write_text("the user's")
    assert out.read_text() == "the user's"


def test_an_output_that_cannot_be_made_is_refused_before_the_work(kept):
    def fail(*progress):
        raise AssertionError("the work began")

    with pytest.raises(touchline.TouchlineError, match="written in"), touchline.on_progress(fail):
        touchline.analyze(kept / "match.mp4", kept / "match.mp4/project")


def test_an_empty_current_folder_can_become_the_project(kept, tmp_path, monkeypatch):
    (tmp_path / "here/.touchline-left.partial").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "here")
    with touchline.analyze(kept / "match.mp4", ".") as project:
        assert project.sources.present() == [kept / "match.mp4"]


@pytest.mark.parametrize(
    "words",
    [
        "highlights {0}/project --out {0}/match.mp4",
        "detect {0}/match.mp4 --overlay {0}/match.mp4",
        "detect {0}/match.mp4 --out {0}/link.mp4",
        "detect {0}/stills --out {0}/stills/a.png",
        "follow {0}/match.mp4 --out {0}/match.mp4",
    ],
)
def test_no_output_replaces_an_input_even_on_request(kept, words):
    (kept / "link.mp4").symlink_to("match.mp4")
    (kept / "stills").mkdir()
    (kept / "stills/a.png").write_bytes(b"a picture")
    outcome = child.run(*(word.format(kept) for word in words.split()), "--overwrite")
    assert "would replace the input" in outcome.error
