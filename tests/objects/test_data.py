"""Data sets in three layouts, and their scores."""

import json

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from support import refusal, touchline

from touchline import TouchlineError, evaluate_objects

SIZE = np.array([640, 360])
NAMES = ["player", "ball", "goal"]
COUNT = 8


def labelled(index):
    """Kinds, and left, top, width and height, of every COCO size."""
    random = np.random.default_rng(index)
    sizes = [(14, 30), (40, 90), (100, 170), (9, 9), (150, 70)]
    boxes = [[*random.uniform(0, SIZE - size).round(), *size] for size in sizes]
    return list(zip([0, 0, 0, 1, 2], np.array(boxes), strict=True))


def coco(records, names=NAMES):
    return {
        "info": {},
        "images": [
            {"id": index, "file_name": f"v{index}.jpg", "width": 640, "height": 360}
            for index in range(COUNT)
        ],
        "categories": [{"id": kind + 1, "name": name} for kind, name in enumerate(names)],
        "annotations": [record | {"id": n} for n, record in enumerate(records, 1)],
    }


def record(index, kind, box):
    fixed = {"image_id": index, "category_id": kind + 1, "iscrowd": 0}
    return fixed | {"bbox": box.tolist(), "area": box[2] * box[3]}


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


LABELS = [record(index, *each) for index in range(COUNT) for each in labelled(index)]
_random = np.random.default_rng(0)
RESULTS = [
    record(index, kind, box + _random.normal(0, 0.08, 4) * np.tile(box[2:], 2))
    | {"score": _random.random()}
    for index in range(COUNT)
    for kind, box in labelled(index)[index % 2 :] + labelled(index + 50)[2:]
]


def write_rows(images, labels, separator=" ", unit=SIZE):
    images.mkdir(parents=True)
    for index in range(COUNT):
        Image.new("RGB", tuple(SIZE)).save(images / f"v{index}.jpg")
        rows = [[k, *(b[:2] + b[2:] / 2) / unit, *b[2:] / unit] for k, b in labelled(index)]
        save(labels / f"v{index}.txt", "\n".join(separator.join(map(str, row)) for row in rows))


def as_coco(folder):
    return save(folder / "annotations/instances_val.json", coco(LABELS)).parents[1]


def as_yolo(folder):
    write_rows(folder / "valid/images", folder / "valid/labels")
    return save(folder / "data.yaml", f"val: ../valid/images\nnames: {NAMES}").parent


def as_soccerdb(folder, **spelling):
    write_rows(folder / "pictures", folder / "boxes", **spelling)
    save(folder / "crawled_val_keys.csv", "v0\nv1\nv2\n")
    save(folder / "video_val_keys.csv", "v\n")
    frames = "".join(f"v{index},v,{index}\n" for index in range(3, COUNT))
    save(folder / "football_detection_video_images_info.csv", f"image_id,video_id,x\n{frames}")
    return folder


def as_soccerdb_in_pixels(folder):
    return as_soccerdb(folder, separator=",", unit=1)


@pytest.fixture
def predictions(tmp_path):
    return save(tmp_path / "found.json", coco(RESULTS))


@pytest.fixture(scope="module")
def official():
    labels = COCO()
    labels.dataset = coco(LABELS)
    labels.createIndex()
    evaluation = COCOeval(labels, labels.loadRes([dict(each) for each in RESULTS]), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return 100 * evaluation.stats


@pytest.mark.parametrize("layout", [as_coco, as_yolo, as_soccerdb, as_soccerdb_in_pixels])
def test_every_layout_scores_as_cocos_own_summary(layout, tmp_path, predictions, official):
    scores = evaluate_objects(layout(tmp_path / "data"), predictions=predictions)
    by_size = [scores.sizes[size].ap for size in ("small", "medium", "large")]
    assert 10 < scores.ap < 60
    assert [scores.ap, scores.ap50, *by_size] == pytest.approx(official[[0, 1, 3, 4, 5]], abs=0.01)
    assert np.mean([each.ap for each in scores.classes.values()]) == pytest.approx(scores.ap)


def test_a_bare_list_of_results_scores_the_same(tmp_path, official):
    results = save(tmp_path / "results.json", RESULTS)
    data = as_coco(tmp_path / "data")
    scores = json.loads(touchline("evaluate", "objects", data, "--predictions", results, "--json"))
    assert scores["ap"] == pytest.approx(official[0], abs=0.01)
    assert scores["boxes"] == {"player": 24, "ball": 8, "goal": 8}


def test_soccerdbs_crawled_and_video_parts_are_scored_apart(tmp_path, predictions):
    data = as_soccerdb(tmp_path / "data")
    parts = ("valid-images", "valid-video")
    assert [evaluate_objects(data, predictions=predictions, split=s).pictures for s in parts] == [
        3,
        5,
    ]


def test_a_class_that_is_not_labelled_is_not_scored(tmp_path, predictions):
    players = [each for each in LABELS if each["category_id"] == 1]
    scores = evaluate_objects(
        save(tmp_path / "people.json", coco(players, ["Person"])), predictions=predictions
    )
    assert scores.classes["goal"].ap is None
    assert scores.ap == pytest.approx(scores.classes["player"].ap)


def test_labels_saved_on_windows_read_the_same(tmp_path, predictions, official):
    data = as_yolo(tmp_path / "data")
    for path in [data / "data.yaml", *data.rglob("*.txt")]:
        text = path.read_text().replace("/", "\\") + "\n\n"
        path.write_text(text, "utf-8-sig", newline="\r\n")
    assert evaluate_objects(data, predictions=predictions).ap == pytest.approx(
        official[0], abs=0.01
    )


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("valid/labels/v3.txt", "0 0.5 0.5 0.1", "v3.txt: line 1"),
        ("valid/labels/v3.txt", "0 0,5 0,5 0,1 0,1", "v3.txt: line 1"),
        ("valid/labels/v3.txt", "7 0.5 0.5 0.1 0.1", "class 7 has no name"),
        ("valid/labels/v3.txt", "0 320 180 20 40", "shares of the picture"),
        ("valid/images/v3.jpg", "not a picture", "v3.jpg"),
        ("data.yaml", "val: valid/images\nnames: [cat, dog]", "cat, dog"),
        ("data.yaml", "val: elsewhere\nnames: [player]", "elsewhere"),
        ("../found.json", coco([RESULTS[0] | {"image_id": 99}]), "image 99"),
        ("../found.json", coco([RESULTS[0] | {"bbox": [1, 2, -3, 4]}]), "bbox"),
        ("../found.json", coco([]) | {"images": []}, "none of the labelled pictures"),
        ("../found.json", RESULTS, "needs COCO labels"),
    ],
)
def test_bad_data_is_refused_with_its_cause(file, content, cause, tmp_path, predictions):
    data = as_yolo(tmp_path / "data")
    save(data / file, content)
    with pytest.raises(TouchlineError, match=cause):
        evaluate_objects(data, predictions=predictions)


def test_a_folder_that_is_no_data_set_gives_one_line(tmp_path):
    assert "holds no COCO file" in refusal("evaluate", "objects", tmp_path)
