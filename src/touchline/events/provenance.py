"""What a trained event model remembers of its training: the matches, and the detector."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from touchline.events.data.labelled import LabelledVideo
from touchline.models import Model, open_model
from touchline.objects.detector import BUNDLED

DETECTOR_FOLDER = "detector"


def matches_of(model: Model) -> set[str]:
    """The `footage_ids` of all that it has learnt from."""
    return set(model.card.settings.get("matches", ()))


def seen_by(model: Model, videos: Iterable[LabelledVideo]) -> LabelledVideo | None:
    """The first video of a match that the model was trained on."""
    seen = matches_of(model)
    return next((video for video in videos if seen & video.footage_ids), None)


def own_detector(model: Model) -> Path | None:
    """The folder of the detector that it learnt with, unless that was the bundled one."""
    folder = model.folder / DETECTOR_FOLDER
    return folder if folder.is_dir() else None


def keep_detector(detector: Model, folder: Path) -> None:
    """Copy a detector into a new model's folder, unless it is the bundled one."""
    if detector.digest() != open_model(BUNDLED).digest():
        shutil.copytree(detector.folder, folder / DETECTOR_FOLDER)
