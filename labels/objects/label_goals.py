"""Model-labels the goal frames in the `pitch` frames from their landmarks, as COCO files.

    python labels/objects/label_goals.py "$TOUCHLINE_TEST_DATA" labels/objects/goals

The landmarks give the ground plane, the plane gives the camera, and the camera gives the posts
and crossbar. A frame with no goal in view is listed without a box, and so teaches what is not one.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from touchline.domain.boxes import Boxes, Kind, LabelledPicture
from touchline.formats.coco import write_labels

GOAL_WIDTH, GOAL_HEIGHT = 7.32, 2.44
VALIDATION_CLIPS = ("798b45", "e624c9")
WORST_FIT = 12  # pixels; a frame whose landmarks fit no camera is left out


def landmarks():
    """The 32 landmarks in metres from the centre spot: x to the right, y to the near touchline."""
    line = [(52.5, y) for y in (-34, -20.16, -9.16, 9.16, 20.16, 34)]
    goal_area, spot = [(47, -9.16), (47, 9.16)], [(41.5, 0)]
    front = [(36, y) for y in (-20.16, -7.31, 7.31, 20.16)]
    left = [(-x, y) for x, y in line + goal_area + spot + front]
    halfway = [(0, y) for y in (-34, -9.15, 9.15, 34)]
    return np.array(left + halfway + front + spot + goal_area + line + [(-9.15, 0), (9.15, 0)])


def project(camera, points):
    """Pixels from the picture's centre, with one term of lens distortion. z points down."""
    turn, place, focal, bend = camera[:3], camera[3:6], camera[6], camera[7]
    seen = Rotation.from_euler("zxz", turn).apply(points - place)
    flat = seen[:, :2] / seen[:, 2:]
    return focal * flat * (1 + bend * (flat**2).sum(1, keepdims=True))


def fit_camera(ground, pixels):
    """Start from a high camera on the halfway line, and hold weakly to it."""
    start = np.array([-np.arctan2(ground[:, 0].mean(), 70), -1.25, 0, 0, 70, -22, 1500, 0])
    slack = np.array([9, 9, 0.02, 5, 15, 8, 2000, 0.1])

    def errors(camera):
        return np.r_[(project(camera, ground) - pixels).ravel(), (camera - start) / slack]

    return least_squares(errors, start, loss="soft_l1", f_scale=2, x_scale=slack).x


def goal_frame(camera, ground, pixels, side):
    """The box round a goal, moved by the error of the landmarks that lie nearest to it."""
    corners = [(52.5 * side, y * GOAL_WIDTH / 2, -z * GOAL_HEIGHT) for y in (-1, 1) for z in (0, 1)]
    nearness = 1 / (np.linalg.norm(ground - (52.5 * side, 0, 0), axis=1) ** 4 + 1)
    shift = np.average(pixels - project(camera, ground), 0, nearness)
    points = project(camera, np.array(corners)) + shift
    return np.r_[points.min(0), points.max(0)]


def label(path):
    size = Image.open(path).size
    text = (path.parents[1] / "labels" / path.with_suffix(".txt").name).read_text()
    marks = np.array(text.split()[5 : 5 + 96], float).reshape(-1, 3)
    shown = marks[:, 2] == 2
    if shown.sum() < 5:
        return None
    ground = np.c_[landmarks(), np.zeros(32)][shown]
    pixels = (marks[shown, :2] - 0.5) * size
    camera = fit_camera(ground, pixels)
    if np.median(np.linalg.norm(project(camera, ground) - pixels, axis=1)) > WORST_FIT:
        return None
    side = 1 if ground[:, 0].mean() > 0 else -1
    whole = Boxes.of([goal_frame(camera, ground, pixels, side) + np.tile(size, 2) / 2], Kind.GOAL)
    inside = whole.clipped(size)
    share = inside.areas / whole.areas
    cut_off = inside[(share > 0) & (share < 0.5)]
    return LabelledPicture(path, size, inside[share >= 0.5], frozenset({Kind.GOAL}), cut_off)


def main(data, out):
    splits = {"train": [], "valid": [], "test": []}
    for path in sorted(data.glob("pitch/*/images/*.jpg")):
        if picture := label(path):
            held_out = path.name.startswith(VALIDATION_CLIPS)
            splits["valid" if held_out else path.parents[1].name].append(picture)
    for split, pictures in splits.items():
        credit = "Roboflow's football-field-detection (CC BY 4.0), goals model-labelled"
        write_labels(out / f"{split}.json", pictures, data, credit)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
