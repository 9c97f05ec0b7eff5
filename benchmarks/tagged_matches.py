"""Generated matches from one fixed camera, as tagged projects. Each is built once."""

import random
from dataclasses import replace
from pathlib import Path

from reedits import CACHE

from touchline import Project
from touchline.demo import GeneratedMatch
from touchline.demo.camera import FIXED
from touchline.domain.event import Event
from touchline.media import Recording
from touchline.system.output import whole

FOLDER = CACHE / "tagged"
LABELS = ["foul", "goal", "corner", "shot-off-target"]
SECONDS, RATE = 420, 4


def generated(seed: int) -> GeneratedMatch:
    """Events come in any order, and the camera is set up a little differently each time."""
    chance = random.Random(seed)
    script = [label for _ in range(10) for label in chance.sample(LABELS, len(LABELS))]
    offset = tuple(metres + chance.uniform(-4, 4) for metres in FIXED.offset)
    camera = replace(FIXED, offset=offset, metres=FIXED.metres + chance.uniform(0, 4))
    return GeneratedMatch(SECONDS, seed, edited=False, script=script, pace=0.45, camera=camera)


def tagged(seed: int) -> Path:
    video, folder = FOLDER / f"{seed}.mp4", FOLDER / f"{seed}.touchline"
    if not folder.exists():
        match = generated(seed)
        with whole(video, overwrite=True) as draft:
            match.write(draft, RATE)
        tag(folder, video, match.events)
    return folder


def tag(folder: Path, video: Path, events: list[Event]) -> Path:
    """A project with these tags, reviewed throughout, unless there already is one."""
    if not folder.exists():
        with Project.writing(folder, Recording([video])) as project:
            for event in events:
                project.events.add(event.label, event.time, event.start, event.end)
            project.mark_reviewed(0, project.duration)
    return folder
