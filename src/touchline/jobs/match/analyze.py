"""`analyze`: one pass over a recording, into a project."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from touchline.broadcast.director import Director
from touchline.broadcast.edited import edited_stretches
from touchline.domain.analysis import Analysis
from touchline.domain.errors import MediaError, ModelError
from touchline.domain.shot import Shot
from touchline.events.joining import join
from touchline.events.spotter import Spotter, Viewing
from touchline.jobs.events import spotting
from touchline.jobs.match.recordings import GOPRO
from touchline.jobs.match.watching import listening
from touchline.media import Recording
from touchline.models import Model, open_model
from touchline.objects.tracker import ObjectTracker
from touchline.objects.tracks import Tracks
from touchline.project import Project
from touchline.project.project import CACHE
from touchline.system.checkpoint import Checkpoint
from touchline.system.paths import Paths, StrPath, as_paths

BUNDLED = ("shots", "broadcast", "objects")
TASKS = (*BUNDLED, *spotting.TASKS)
TRACKING_RATE = 5.0  # frames a second; tracks hold at this rate


def analyze(
    videos: Paths,
    out: StrPath | None = None,
    *,
    models: Iterable[StrPath] = (),
    objects: bool = False,
) -> Project:
    """Find a recording's shots, replays, events, incidents and cues, and return its open project.

    Analysing into an existing project renews the proposals and keeps what a person entered.
    An analysis that was stopped goes on from where it stood.

    Args:
        videos: One file, or the files of one recording in their order.
        out: The project's folder; by default `NAME.touchline` in the current one.
        models: Each takes the place of the bundled model of its task. One from `train events`,
            `proposals` or `replays` answers for what it has learnt, in any kind of footage.
        objects: Track the players, the ball and the goals too, at five frames a second.
            That takes many times as long.

    Raises:
        MediaError: A file is missing, empty, cut off or not a video.
        ProjectError: `out` holds something else, or the project of other footage.
    """
    recording = Recording(as_paths(videos))
    paths = [video.path for video in recording.videos]
    folder = Path(out or paths[0].stem + ".touchline")
    _check_order_of_chapters(paths)
    chosen = choose_models(models, objects)
    director = Director(chosen["broadcast"])
    Project.check_output(folder, paths)
    viewing = spotting.viewing_of(recording, folder / CACHE, chosen)
    spotters = {t: spotting.open_spotter(chosen[t], viewing) for t in spotting.TASKS if t in chosen}
    with listening(recording) as cues:
        shots, tracks, checkpoint = _look(viewing, spotters)
        found = [spotter.finish(shots) for spotter in spotters.values()]
        analysis = replace(
            join(read_editing(shots, director), found),
            cues=tuple(cues()),
            damaged=tuple(recording.damaged),
            models=tuple(model.name for model in chosen.values()),
            proposers=tuple(
                chosen[task].name for task, own in zip(spotters, found, strict=True) if own.labels
            ),
        )
    with Project.writing(folder, recording) as project:
        project.save_analysis(analysis)
        if tracks:
            project.save_tracks(tracks)
    spotting.keep_caches(found, viewing)
    checkpoint.clear()
    return Project(folder)


def _look(
    viewing: Viewing, spotters: dict[str, Spotter]
) -> tuple[list[Shot], Tracks | None, Checkpoint]:
    recording, tracker = viewing.footage, None
    watchers = {
        f"{task} {name}": watcher
        for task, spotter in spotters.items()
        for name, watcher in spotter.watchers().items()
    }
    if "objects" in viewing.models:
        size, detector = recording.size, viewing.detector()
        tracker = ObjectTracker(detector, size, TRACKING_RATE)
        watchers["objects"] = tracker, detector.best_size(size)
    looking = {task: model for task, model in viewing.models.items() if task != "broadcast"}
    checkpoint = spotting.checkpoint_of(recording, looking, "analyze", list(watchers))
    every_frame = bool(tracker) or any(spotter.every_frame for spotter in spotters.values())
    shots = spotting.look(viewing, watchers, every_frame, checkpoint)
    return shots, tracker.finish(shots) if tracker else None, checkpoint


def _check_order_of_chapters(paths: Sequence[Path]) -> None:
    """A GoPro names a file by its chapter, then its recording, so sorting mixes recordings."""
    names = [GOPRO.fullmatch(path.stem) for path in paths]
    chapters = [(name["recording"], name["chapter"]) for name in names if name]
    if len(chapters) < len(paths) or len({path.parent for path in paths}) > 1:
        return
    recordings = [recording for recording, _ in chapters]
    right = sorted(range(len(paths)), key=lambda n: (recordings.index(recordings[n]), chapters[n]))
    if right != sorted(right):
        listed = " ".join(paths[number].name for number in right)
        raise MediaError(
            f"{paths[0].parent}: GoPro chapters are out of order; give them as {listed}"
        )


def choose_models(names: Iterable[StrPath], objects: bool) -> dict[str, Model]:
    """The models given, and the bundled one for each task that needs one and has none."""
    given: dict[str, Model] = {}
    for model in map(open_model, names):
        task = model.card.task
        if task not in TASKS:
            raise ModelError(
                f"{model.folder}: a model for {task}; analyze takes {', '.join(TASKS)}"
            )
        if given.setdefault(task, model) is not model:
            raise ModelError(f"{model.folder}: a second model for {task}; give one of each")
    tasks = BUNDLED if objects else BUNDLED[:2]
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
