"""Works out the light event model's features of a recording, once."""

import os
from pathlib import Path

from touchline.events.cache import shared_cache
from touchline.events.light.encoder import bundled_encoder
from touchline.events.light.features import Features, Gatherer
from touchline.jobs.events.spotting import run_alone, viewing_of
from touchline.jobs.objects.detectors import load_detector
from touchline.media import Recording
from touchline.project import Project, is_project
from touchline.system.output import check_writable
from touchline.system.paths import Paths, StrPath, as_paths


def cache_features(
    source: Paths,
    *,
    objects: bool = True,
    detector: StrPath = "objects",
    cache: StrPath | None = None,
) -> Path:
    """Read a recording for the light model, unless that is done, and return the cache's folder.

    `train events` and `analyze` do this themselves. Work that was stopped goes on from there.

    Args:
        source: A project, a video, or the files of one recording.
        objects: Find players, ball and goals too, with `detector`.
        cache: By default the project's own, or for a video the user's.
    """
    if isinstance(source, str | os.PathLike) and is_project(source):
        with Project(source) as project:
            recording, folder = project.recording(), Path(cache or project.cache)
    else:
        recording = Recording(as_paths(source))
        folder = Path(cache or shared_cache())
    check_writable(folder)
    features_of(recording, folder, detector if objects else None)
    return folder


def features_of(recording: Recording, cache: Path, detector: StrPath | None) -> Features:
    loaded = load_detector(detector) if detector else None
    viewing = viewing_of(recording, cache, {"objects": loaded.model} if loaded else {})
    gatherer = Gatherer(viewing, bundled_encoder(), loaded)
    run_alone(gatherer, viewing)
    return gatherer.features
