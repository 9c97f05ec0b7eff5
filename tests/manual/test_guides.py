"""Runs every code block of each guide, in its order, on small files with the guide's names."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from cued import write_split
from directed import write_labels
from pages import DOCS, blocks, program
from PIL import Image
from rooms import Client, review_command
from tabletop import Tabletop
from tagged import tagged_project
from typer.testing import CliRunner

import touchline
from touchline.demo import GeneratedMatch
from touchline.media import Video

OUTPUTS = ("--out", "--overlay", "--plot", "--save")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))


def follow(guide, in_the_room=lambda project: None):
    """`in_the_room` stands for the reader, who works in each project that `review` opens."""
    for language, text in blocks(DOCS / "guides" / f"{guide}.md"):
        if language == "python":
            exec(text, {})
        elif language == "csv":
            Path("tags.csv").write_text(text, "utf-8")
        else:
            for line in text.splitlines():
                name, *words = shlex.split(line, comments=True)
                assert name == "touchline", line
                if words[0] == "review":
                    visit(words[1:], in_the_room)
                else:
                    run(words)


def run(words):
    """In this process, so that torch is imported once."""
    result = CliRunner().invoke(program(), words, catch_exceptions=False)
    print(f"$ touchline {shlex.join(words)}\n{result.output}")
    assert result.exit_code == 0
    assert all(Path(words[n + 1]).exists() for n, word in enumerate(words) if word in OUTPUTS)


def visit(words, work):
    with review_command(*words, "--no-browser") as (_, link), Client(link) as client:
        assert "Touchline" in client.get("").raise_for_status().text
        assert client.read("heading")
    with touchline.Project(touchline.recent_projects()[0].folder) as project:
        work(project)


def labels_in(folder):
    with touchline.Project(folder) as project:
        return {event.label for event in project.events}


def test_the_referee_decides_and_shares(demo, capsys):
    def decide(project):
        incident, *_ = project.incidents
        project.incidents.change(incident.id, call=touchline.Call("direct-free-kick", "no-card"))
        decision = touchline.FoulProperties("offence", "holding", "no-card")
        project.incidents.decide(incident.id, decision)

    shutil.copy(demo / "match.mp4", ".")
    for name, size in ("live.mp4", (256, 144)), ("behind-goal.mp4", (192, 108)):
        GeneratedMatch(6, edited=False, size=size).write(Path(name))
    follow("referee", decide)
    assert "Direct free kick" in Path("foul.html").read_text("utf-8")
    assert "2 of 2 calls stood" in capsys.readouterr().out


def test_the_analyst_tags_and_gets_the_next_match_tagged():
    first, second, third = (Tabletop(n, 120, labels=["goal"]) for n in range(3))

    def tag(project):
        for event in first.events if project.folder.stem == "may-04" else ():
            project.events.add(event.label, event.time, event.start, event.end)

    for folder in "season", "archive":
        Path(folder).mkdir()
    first.write(Path("may-04.mp4"))
    Tabletop(3, 10).write(Path("may-04-part-2.mp4"))
    tagged_project(Path("may-11.touchline"), second.write(Path("may-11.mp4")), second.events)
    shutil.copy("may-11.mp4", "archive")
    third.write(Path("may-18.mp4"))
    Tabletop(4, 10).write(Path("season/may-25.mp4"))
    GeneratedMatch(1, edited=False).write(Path("attack.mp4"), rate=5)
    follow("analyst", tag)
    assert labels_in("may-04.touchline") == {"goal", "corner", "High press"}
    assert labels_in("may-18.touchline") == {"goal"}
    assert len(list(Path("corners").iterdir())) == 1
    assert Path("season/may-25.touchline").is_dir()


def test_the_editor_cuts_reels(demo):
    def pick(project):
        project.reel.add(next(event.id for event in project.events if event.label == "goal"))

    shutil.copy(demo / "match.mp4", ".")
    GeneratedMatch(100, edited=False, script=["goal"], size=(128, 72)).write(Path("stand.mp4"), 5)
    follow("editor", pick)
    assert 15 < Video("goals.mp4").duration < Video("reel.mp4").duration <= 180
    assert "match.mp4" in Path("picked.otio").read_text("utf-8")


def test_the_researcher_trains_and_scores(soccerdb):
    write_labels(Path("soccernet"))
    for seed, (split, count) in enumerate({"Train": 4, "Valid": 2, "Test": 2, "Chall": 1}.items()):
        write_split(Path("mvfoul", split), count, seed)
    shutil.copytree(soccerdb, "soccerdb")
    write_frames(Path("frames"))
    follow("researcher")
    assert list(json.loads(Path("submission.json").read_bytes())["Actions"]) == ["0"]
    assert json.loads(Path("boxes.json").read_bytes())["annotations"]


def write_frames(folder):
    """A YOLO set of one picture."""
    match = GeneratedMatch(10)
    folder.mkdir()
    (folder / "classes.txt").write_text("player\nball\ngoal")
    Image.fromarray(match.picture(1)).save(folder / "0.png")
    boxes = match.boxes(1)
    corners = boxes.xyxy.reshape(-1, 2, 2) / match.size
    rows = [
        (kind, *(a + b) / 2, *(b - a)) for kind, (a, b) in zip(boxes.kind, corners, strict=True)
    ]
    (folder / "0.txt").write_text("\n".join(" ".join(map(str, row)) for row in rows))
