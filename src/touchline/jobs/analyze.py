"""`analyze`: one pass over a recording, into a project."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from touchline.broadcast.director import Director
from touchline.broadcast.edited import edited_stretches
from touchline.broadcast.framing import FRAMING_SIZE
from touchline.broadcast.shots import QUICK_FROM_SECONDS, ShotFinder
from touchline.cues import find_cues
from touchline.domain.analysis import Analysis
from touchline.domain.boxes import Size
from touchline.domain.errors import ModelError
from touchline.domain.shot import Shot
from touchline.media import Recording, Watcher
from touchline.models import Model, open_model
from touchline.objects.detector import Detector
from touchline.objects.scaling import working_size
from touchline.objects.tracker import ObjectTracker
from touchline.project import Project
from touchline.system.output import StrPath
from touchline.system.progress import report

TASKS = ("shots", "broadcast", "objects")


def analyze(
    videos: StrPath | Iterable[StrPath],
    out: StrPath | None = None,
    *,
    models: Iterable[StrPath] = (),
    objects: bool = False,
) -> Project:
    """Find a recording's shots, replays, events, incidents and cues, and return its open project.

    Analysing into an existing project renews the proposals and keeps what a person entered.

    Args:
        videos: One file, or the files of one recording in their order.
        out: The project's folder; by default `NAME.touchline` in the current one.
        models: Each takes the place of the bundled model of its task.
        objects: Track the players, the ball and the goals too. That takes several times as long.

    Raises:
        MediaError: A file is missing, empty, cut off or not a video.
        ProjectError: `out` holds something else, or the project of other footage.
    """
    recording = Recording([videos] if isinstance(videos, str | os.PathLike) else videos)
    paths = [video.path for video in recording.videos]
    folder = Path(out or paths[0].stem + ".touchline")
    chosen = _choose_models(models, TASKS if objects else TASKS[:2])
    director = Director(chosen["broadcast"])
    Project.check_output(folder, paths)

    finder, tracker = ShotFinder(chosen["shots"]), None
    watchers: list[tuple[Watcher, Size]] = [(finder, FRAMING_SIZE)]
    if "objects" in chosen:
        size = recording.width, recording.height
        tracker = ObjectTracker(Detector(chosen["objects"]), size)
        watchers.append((tracker, working_size(size)))
    quick = not tracker and recording.duration > QUICK_FROM_SECONDS
    with ThreadPoolExecutor(1) as listener:
        cues = listener.submit(find_cues, recording)
        for time in recording.feed(watchers, recording.span, quick):
            report("Analysing", time, recording.duration)
    shots = finder.finish(recording.duration)
    tracks = tracker and tracker.finish(shots)
    analysis = replace(
        read_editing(shots, director),
        cues=tuple(cues.result()),
        damaged=tuple(recording.damaged),
        models=tuple(model.name for model in chosen.values()),
    )
    with Project.writing(folder, recording) as project:
        project.save_analysis(analysis)
        if tracks:
            project.save_tracks(tracks)
    return Project(folder)


def _choose_models(names: Iterable[StrPath], tasks: Iterable[str]) -> dict[str, Model]:
    """The models given, and the bundled one for each of `tasks` that has none."""
    given: dict[str, Model] = {}
    for model in map(open_model, names):
        task = model.card.task
        if task not in TASKS:
            raise ModelError(
                f"{model.folder}: a model for {task}; analyze takes {', '.join(TASKS)}"
            )
        if given.setdefault(task, model) is not model:
            raise ModelError(f"{model.folder}: a second model for {task}; give one of each")
    return {task: open_model(task) for task in tasks if task not in given} | given


def read_editing(shots: Sequence[Shot], director: Director) -> Analysis:
    """Events and replays, from the stretches that have a broadcast's editing and no others."""
    kind, stretches = edited_stretches(shots)
    events, replays = director.read(shots) if stretches else ([], [])
    events = [event for event in events if any(span.holds(event.time) for span in stretches)]
    replays = [replay for replay in replays if any(span.overlap(replay) for span in stretches)]
    return Analysis(
        kind,
        tuple(shots),
        replays=tuple(director.shown_replays(replays)),
        events=tuple(director.shown(events)),
        all_events=tuple(events),
    )
