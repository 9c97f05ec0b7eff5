"""Loads a detector of any design."""

from touchline.models import open_model
from touchline.objects.detector import BUNDLED, TASK, Detector, DetectorSettings
from touchline.system.extras import require_train_extra
from touchline.system.paths import StrPath


def load_detector(model: StrPath = BUNDLED) -> Detector:
    """A model of any design. RetinaNet and Faster R-CNN run in torch, from the train extra."""
    opened = open_model(model, TASK)
    if opened.settings(DetectorSettings).design == "centres":
        return Detector(opened)
    require_train_extra(f"running {opened.name}")
    from touchline.training.objects.paper import load_paper

    return Detector(opened, load_paper(opened))
