"""Model-labels the people and balls in the `tackles` stills with DETR, as COCO files.

    python labels/objects/label_tackles.py "$TOUCHLINE_TEST_DATA" labels/objects/tackles

The stills of a group are nearly the same, so one of each group is labelled. A box that DETR is
unsure of, or a small figure behind the play, is written with `iscrowd`: neither right nor wrong.
"""

import sys
from dataclasses import replace
from pathlib import Path

import torch
from PIL import Image
from torchvision.ops import nms
from transformers import AutoImageProcessor, DetrForObjectDetection

from touchline.domain.boxes import Boxes, Kind, LabelledPicture, overlaps
from touchline.formats.coco import write_labels

DETR = "facebook/detr-resnet-50"
KINDS = {"person": Kind.PLAYER, "sports ball": Kind.BALL}
DOUBTFUL_BALLS = Path(__file__).with_name("doubtful-balls.csv")
SURE, UNSURE = 0.9, 0.5
BYSTANDER_HEIGHT = 0.4  # of the tallest person in the still
# A model looked through the training stills: these groups show part of a goal, the rest none.
PART_OF_A_GOAL = (
    6,
    44,
    85,
    86,
    95,
    132,
    141,
    146,
    192,
    208,
    230,
    276,
    282,
    321,
    354,
    367,
    368,
    499,
)


def one_of_each_group(folder):
    return {path.name.split("_")[0]: path for path in sorted(folder.glob("*/*.jpg"))}.values()


def find(picture, processor, network):
    """What DETR is sure of, and the rest."""
    inputs = processor(picture, size={"shortest_edge": 352, "longest_edge": 512})
    with torch.no_grad():
        outputs = network(torch.stack(list(inputs["pixel_values"])))
    (found,) = processor.post_process_object_detection(outputs, UNSURE, [picture.size[::-1]])
    kinds = [KINDS.get(network.config.id2label[int(label)], -1) for label in found["labels"]]
    boxes = Boxes.of(found["boxes"].numpy(), kinds, found["scores"].numpy()).clipped(picture.size)
    boxes = boxes[nms(torch.tensor(boxes.xyxy), found["scores"], 0.8).tolist()]
    boxes, people = boxes[boxes.kind >= 0], boxes.only(Kind.PLAYER)
    small = boxes.sizes[:, 1] < BYSTANDER_HEIGHT * people.sizes[:, 1].max(initial=0)
    sure = (boxes.score >= SURE) & ~(small & (boxes.kind == Kind.PLAYER))
    boxes = boxes.having(xyxy=boxes.xyxy.round())
    return boxes[sure], boxes[~sure]


def group_of(path):
    return int(path.name.split("_")[0].removeprefix("g"))


def label(path, size, sure, unsure, split):
    repeats = (overlaps(unsure.xyxy, sure.xyxy) > 0.5).any(1)
    ignored, kinds = unsure[~repeats], frozenset(KINDS.values())
    if split == "train":
        kinds |= {Kind.GOAL}
        if group_of(path) in PART_OF_A_GOAL:
            ignored = Boxes.join([ignored, Boxes.of([0, 0, *size], Kind.GOAL)])
    return LabelledPicture(path, size, sure, kinds, ignored)


def without_doubtful_balls(picture):
    """A model looked at each ball, and listed the boots, heads and blurs among them."""
    rows = [line.split(",") for line in DOUBTFUL_BALLS.read_text().splitlines()]
    listed = Boxes.of([row[1:] for row in rows if row[0] == picture.path.name])
    doubtful = (overlaps(picture.boxes.xyxy, listed.xyxy) > 0.8).any(1)
    ignored = Boxes.join([picture.ignored, picture.boxes[doubtful]])
    return replace(picture, boxes=picture.boxes[~doubtful], ignored=ignored)


def main(data, out):
    processor = AutoImageProcessor.from_pretrained(DETR)
    network = DetrForObjectDetection.from_pretrained(DETR).eval()
    splits = {"train": [], "valid": [], "test": []}
    for split in ("train", "test"):
        for path in one_of_each_group(data / "tackles" / split):
            picture = Image.open(path).convert("RGB")
            sure, unsure = find(picture, processor, network)
            held_out = split == "train" and group_of(path) % 12 == 0
            if Kind.PLAYER in sure.kind:
                labelled = label(path, picture.size, sure, unsure, split)
                splits["valid" if held_out else split].append(without_doubtful_balls(labelled))
    for split, pictures in splits.items():
        credit = f"VarCnn's stills (MIT), model-labelled by {DETR}"
        write_labels(out / f"{split}.json", pictures, data, credit)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
