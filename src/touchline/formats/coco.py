"""COCO's JSON: labelled data sets, detections with scores, and bare lists of results."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, TextIO

from pydantic import BaseModel, Field, FiniteFloat, PositiveInt, TypeAdapter

from touchline.domain.boxes import NONE, Boxes, Kind, LabelledPicture, Role
from touchline.domain.errors import DataError
from touchline.domain.size import Size
from touchline.formats.box_classes import BoxClass, box_classes
from touchline.system.output import whole
from touchline.system.records import parse_json

Record = dict[str, Any]
TEAMS = ("a", "b")
DETECTED = "Found by a Touchline model"
_Length = Annotated[FiniteFloat, Field(ge=0)]
_ROLES = {role.name.lower(): role for role in Role}


class _Category(BaseModel):
    id: int
    name: str


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: PositiveInt
    height: PositiveInt


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int
    bbox: tuple[FiniteFloat, FiniteFloat, _Length, _Length]
    iscrowd: bool = False
    score: FiniteFloat = 1.0
    role: str | None = None


class _File(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def read_coco(path: Path) -> list[LabelledPicture]:
    """Read labels or detections. Paths are as the file gives them, which is mostly relative."""
    coco = parse_json(path.read_bytes(), TypeAdapter(_File), path)
    classes = _classes(coco, path)
    kinds = frozenset(meaning.kind for meaning in classes.values())
    by_image = _by_image(coco.annotations, [image.id for image in coco.images], path)
    listed = {category.id for category in coco.categories}
    if unknown := {box.category_id for box in coco.annotations} - listed:
        raise DataError(f"{path}: category {min(unknown)} is used but not listed in categories")
    return [
        LabelledPicture(
            Path(PureWindowsPath(image.file_name).as_posix()),
            (image.width, image.height),
            _boxes((box for box in by_image[image.id] if not box.iscrowd), classes),
            kinds,
            _boxes((box for box in by_image[image.id] if box.iscrowd), classes),
            image.id,
        )
        for image in coco.images
    ]


def is_result_list(path: Path) -> bool:
    return isinstance(parse_json(path.read_bytes(), TypeAdapter(Any), path), list)


def read_results(path: Path, labels: Path) -> dict[int | str, Boxes]:
    """Read a bare list of results, whose image and category numbers are those of `labels`."""
    coco = parse_json(labels.read_bytes(), TypeAdapter(_File), labels)
    results = parse_json(path.read_bytes(), TypeAdapter(list[_Annotation]), path)
    classes = _classes(coco, labels)
    by_image = _by_image(results, [image.id for image in coco.images], path)
    return {image.id: _boxes(by_image[image.id], classes) for image in coco.images}


def _classes(coco: _File, path: Path) -> dict[int, BoxClass]:
    return box_classes({category.id: category.name for category in coco.categories}, path)


def _by_image(
    boxes: Iterable[_Annotation], ids: Sequence[int | str], path: Path
) -> Mapping[int | str, list[_Annotation]]:
    if len(set(ids)) < len(ids):
        raise DataError(f"{path}: two images have the same id")
    grouped = defaultdict(list)
    for box in boxes:
        grouped[box.image_id].append(box)
    if unknown := grouped.keys() - set(ids):
        raise DataError(f"{path}: a box is on image {unknown.pop()!r}, which is not listed")
    return grouped


def _boxes(annotations: Iterable[_Annotation], classes: Mapping[int, BoxClass]) -> Boxes:
    kept = [box for box in annotations if box.category_id in classes]
    return Boxes.of(
        [(x, y, x + width, y + height) for x, y, width, height in (box.bbox for box in kept)],
        [classes[box.category_id].kind for box in kept],
        [box.score for box in kept],
        [_ROLES.get(box.role or "", classes[box.category_id].role) for box in kept],
    )


def annotations(boxes: Boxes, *, scored: bool = True, crowd: bool = False) -> Iterator[Record]:
    """The records of `boxes`, less their own ids. Frame 0 is image 1."""
    for row, xywh in enumerate(boxes.xywh):
        bbox = [round(float(value), 2) for value in xywh]
        record: Record = {
            "image_id": int(boxes.frame[row]) + 1,
            "category_id": int(boxes.kind[row]) + 1,
            "bbox": bbox,
            "area": round(bbox[2] * bbox[3], 2),
            "iscrowd": int(crowd),
        }
        if scored:
            record["score"] = round(float(boxes.score[row]), 5)
        if boxes.role[row] != NONE:
            record["role"] = Role(boxes.role[row]).name.lower()
        if boxes.track[row] != NONE:
            record["track_id"] = int(boxes.track[row])
        if boxes.team[row] != NONE:
            record["team"] = TEAMS[boxes.team[row]]
        if boxes.filled[row]:
            record["filled"] = True
        yield record


def image_record(name: Path, size: Size) -> Record:
    return {"file_name": name.as_posix(), "width": size[0], "height": size[1]}


def categories(kinds: Iterable[Kind]) -> list[Record]:
    return [{"id": kind + 1, "name": kind.label} for kind in sorted(kinds)]


def write_coco(
    file: TextIO, info: Record, kinds: Iterable[Kind], images: Iterable[Record], boxes: Iterable
) -> None:
    """Number `images` and `boxes` from 1 and write them singly: a match has millions of boxes."""
    head = {"info": info, "licenses": [], "categories": categories(kinds)}
    file.write(json.dumps(head).removesuffix("}"))
    for key, records in (("images", images), ("annotations", boxes)):
        file.write(f',\n"{key}": [')
        for number, record in enumerate(records, 1):
            text = json.dumps({"id": number} | record, separators=(",", ":"))
            file.write(("," if number > 1 else "") + "\n" + text)
        file.write("]")
    file.write("}\n")


def write_labels(path: Path, pictures: Sequence[LabelledPicture], root: Path, credit: str) -> None:
    """Write a data set whose file names start from `root`, replacing `path`."""
    images = (image_record(each.path.relative_to(root), each.size) for each in pictures)
    boxes = (
        record
        for frame, each in enumerate(pictures)
        for part, crowd in ((each.boxes, False), (each.ignored, True))
        for record in annotations(part.having(frame=frame), scored=False, crowd=crowd)
    )
    kinds = frozenset().union(*(each.kinds for each in pictures))
    with whole(path, overwrite=True) as draft, draft.open("w", encoding="utf-8") as file:
        write_coco(file, {"description": credit}, kinds, images, boxes)
