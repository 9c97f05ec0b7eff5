"""How quickly a long project lists and saves, and a whole MVFoul folder opens. All is generated."""

import json
import statistics
import tempfile
import time
from fractions import Fraction
from pathlib import Path

import numpy as np

import touchline
from touchline import FoulProperties, Project
from touchline.domain.analysis import Analysis, FootageKind
from touchline.domain.event import Event, Replay
from touchline.domain.foul import Offence
from touchline.domain.shot import Framing, Shot
from touchline.media import VideoWriter

SECONDS, EVENTS, ACTIONS, ROUNDS = 6000, 2000, 3901, 21
LABELS = ("foul", "corner", "throw-in", "shot", "clearance", "offside", "goal", "save")


def measure(name, work, target="", rounds=ROUNDS):
    walls, cpus = [], []
    for number in range(rounds):
        wall, cpu = time.perf_counter(), time.process_time()
        work(number)
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    wall, cpu = (1000 * statistics.median(times) for times in (walls, cpus))
    print(f"{name:52} {wall:7.1f} ms {cpu:7.1f} ms of CPU  {target}")


def long_project(folder):
    with VideoWriter(folder / "match.mp4", (32, 32), Fraction(1)) as writer:
        for _ in range(SECONDS):
            writer.add_picture(np.zeros((32, 32, 3), np.uint8))
    return fill_project(folder / "match.mp4", folder / "match.touchline")


def fill_project(video, out):
    """Half of its events are proposals, and half a person's own."""
    times = np.linspace(10, SECONDS - 30, EVENTS // 2).tolist()
    events = tuple(Event(t - 5, t + 5, LABELS[n % 8], t, 0.6) for n, t in enumerate(times))
    shots = tuple(Shot(start, start + 6, Framing.WIDE) for start in range(0, SECONDS, 6))
    replays = tuple(Replay(e.time + 8, e.time + 20, 0.9, e.time) for e in events[::8])
    with touchline.create_project(video, out) as project, project.transaction():
        project.save_analysis(Analysis(FootageKind.BROADCAST, shots, replays, events, events * 4))
        for moment in times:
            project.events.add("press", moment + 2)
    return project.folder


def data_set(folder, clip):
    """As many actions as MVFoul has, each with two links to one clip."""
    for number in range(ACTIONS):
        (action := folder / f"action_{number}").mkdir(parents=True)
        for view in (0, 1):
            (action / f"clip_{view}.mp4").hardlink_to(clip)
    labels = {"Offence": "Offence", "Action class": "Holding", "Severity": "3.0"}
    record = labels | {"Clips": [{"Timestamp": 1000}] * 2}
    actions = dict.fromkeys(range(ACTIONS), record)
    (folder / "annotations.json").write_text(json.dumps({"Actions": actions}))
    return folder


def opening(folder, work):
    """As a request of the review room does it."""

    def run(number):
        with Project(folder) as project:
            work(project, number)

    return run


def main(scratch):
    match = long_project(scratch)
    with Project(match) as project:
        events = [event.id for event in project.events if event.proposal]
        fouls = [incident.id for incident in project.incidents]
    (scratch / "unread").mkdir()  # records are remembered by their project's name
    (scratch / "unread/project.sqlite").write_bytes((match / "project.sqlite").read_bytes())
    listing, foul = (lambda p, _: p.events.listed()), FoulProperties(Offence.OFFENCE)
    measure("List 2,000 events, the first time", opening(scratch / "unread", listing), rounds=1)
    for name, work, target in (
        ("List 2,000 events", listing, "target: tens of ms"),
        (f"List {len(fouls)} incidents", lambda p, _: list(p.incidents), ""),
        ("Tag an event", lambda p, n: p.events.tag("goal", n), "target: a few ms"),
        ("Accept a proposal", lambda p, n: p.events.accept(events[n + 50]), "target: a few ms"),
        ("Decide a proposed incident", lambda p, n: p.incidents.decide(fouls[n], foul), ""),
        ("Change its note", lambda p, n: p.incidents.change(fouls[n], note="late"), ""),
        ("Undo", lambda p, _: p.undo(), "target: a few ms"),
    ):
        measure(name, opening(match, work), target)
    mvfoul, review = data_set(scratch / "Train", scratch / "match.mp4"), scratch / "review"
    first = f"Open {ACTIONS:,} MVFoul actions, the first time"
    measure(first, lambda _: touchline.open_mvfoul(mvfoul, review).close(), rounds=1)
    measure("List them", opening(review, lambda p, _: list(p.incidents)))
    measure("Decide one", opening(review, lambda p, n: p.incidents.decide(f"train-{n}", foul)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
