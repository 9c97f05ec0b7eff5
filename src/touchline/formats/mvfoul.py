"""SoccerNet-MVFoul: a folder or zip a split, with annotations.json and action_<n>/clip_<k>.mp4."""

import json
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter

from touchline.domain.errors import DataError
from touchline.domain.incident import ClipOrigin, Incident, Origin
from touchline.domain.view import View
from touchline.formats.mvfoul_labels import (
    ignored_labels,
    labels_as_spelt,
    read_labels,
    unusual_spellings,
)
from touchline.system.output import write_text
from touchline.system.records import parse_json

log = logging.getLogger(__name__)

# The reference code needs these very names.
FOLDERS = {"train": "Train", "valid": "Valid", "test": "Test", "challenge": "Chall"}
ANNOTATIONS = "annotations.json"
CLIP_RATE, CLIP_FRAMES, CONTACT_FRAME = 25, 125, 75
CLIP_SECONDS, CONTACT = CLIP_FRAMES / CLIP_RATE, CONTACT_FRAME / CLIP_RATE

_SPLIT_NAME = re.compile(
    r"(?:(?P<train>train(?:ing)?)|(?P<valid>val(?:id(?:ation)?)?)|(?P<test>test)"
    r"|(?P<challenge>chall(?:enge)?))(?:[_-]\d+p)?(?:\.zip)?",
    re.IGNORECASE,
)
_ACTION_NAME = re.compile(r"action_(\d+)", re.IGNORECASE)
_CLIP_NAME = re.compile(r"clip_(\d+)\.mp4", re.IGNORECASE)

_Number = Annotated[float | None, BeforeValidator(lambda value: None if value == "" else value)]


class _Clip(BaseModel):
    camera: str | None = Field(None, alias="Camera type")
    milliseconds: _Number = Field(None, alias="Timestamp")
    sped_up: _Number = Field(None, alias="Replay speed")
    # Not in the published files. It marks a clip that was cut around a proposed contact.
    confirmed: bool = Field(True, alias="Contact confirmed")

    def origin(self) -> ClipOrigin:
        return ClipOrigin(self.camera or "", (self.milliseconds or 0) / 1000, self.sped_up or 1.0)


class _Action(BaseModel):
    model_config = ConfigDict(extra="allow")
    match: str | None = Field(None, alias="UrlLocal")
    clips: list[_Clip] = Field([], alias="Clips")


class _Annotations(BaseModel):
    split: str | None = Field(None, alias="Set")
    actions: dict[str, _Action] = Field({}, alias="Actions")


@dataclass(frozen=True)
class Split:
    """Every action that is labelled or on disk, and what is wrong with the files.

    An action whose clips are all missing is here, without views: its labels can still be scored.
    """

    incidents: list[Incident]
    problems: list[str]


def is_action_folder(path: Path) -> bool:
    return bool(_numbered(path, _CLIP_NAME))


def is_mvfoul(path: Path) -> bool:
    """Whether this is MVFoul's root, a split, a zip of either, or one action's folder."""
    if path.is_file():
        return _is_clip_zip(path)
    return is_action_folder(path) or any(
        _is_clip_zip(source) or _numbered(source, _ACTION_NAME) for source in _split_sources(path)
    )


def find_splits(path: Path, password: str | None = None) -> dict[str, Path]:
    """Where each split lies, for `read_split`. A zip that is named after its split stays shut.

    A split that neither its folder nor its labels name is `train`, or `challenge` without labels.
    """
    if not path.exists():
        raise DataError(f"{path}: no such file or folder")
    if _is_zip(path) and not split_name(path.name):
        path = _unpacked(path, password)
    sources = [path] if path.is_file() or is_action_folder(path) else _split_sources(path)
    splits: dict[str, Path] = {}
    # A folder goes before its zip, and 224p before 720p.
    for source in sorted(sources, key=lambda source: (source.is_file(), len(source.name))):
        name = _name_of(source)
        if name in splits and not split_name(source.name):
            raise DataError(f"{path}: both {splits[name]} and {source} are {name}; give one")
        if splits.setdefault(name, source) != source:
            log.info("Reading %s as the %s split, not %s", splits[name], name, source)
    if not splits:
        raise DataError(f"{path}: holds no MVFoul split (annotations.json and action_<n> folders)")
    return {name: splits[name] for name in FOLDERS if name in splits}


def read_split(source: Path, password: str | None = None) -> Split:
    """Read a split's folder, zip or bare label file, or one action's folder. Opens no video."""
    if _is_zip(source):
        return read_split(_only_split(source, password))
    if is_action_folder(source):
        return Split([read_action(source)], [])
    labels = source if source.is_file() else _labels_in(source)
    records = _read_annotations(labels).actions
    folders = _numbered(source.parent if source.is_file() else source, _ACTION_NAME)
    incidents, problems = [], []
    for name in dict.fromkeys([*records, *map(str, folders)]):
        folder = folders.get(int(name)) if name.isdecimal() else None
        clips = _numbered(folder, _CLIP_NAME) if folder else {}
        incidents.append(_incident(name, records.get(name), clips, labels))
        if labels:
            problems += _problems(name, records.get(name), clips)
    return Split(incidents, problems)


def read_action(folder: Path) -> Incident:
    """One action's clips, with its labels if they lie beside its folder."""
    clips = _numbered(folder, _CLIP_NAME)
    if not clips:
        raise DataError(f"{folder}: holds no clip_<k>.mp4")
    place = folder.resolve()
    numbered = _ACTION_NAME.fullmatch(place.name)
    name = str(int(numbered[1])) if numbered else place.name
    labels = _labels_in(place.parent) if numbered else None
    return _incident(name, _read_annotations(labels).actions.get(name), clips, labels)


def clip_view(path: Path) -> View | None:
    """The view that a file is, if it is named as a clip in an action's folder."""
    if not (_CLIP_NAME.fullmatch(path.name) and _ACTION_NAME.fullmatch(path.parent.resolve().name)):
        return None
    return next((view for view in read_action(path.parent).views if view.source == path), None)


def clip_path(split: Path, action: str, clip: int) -> Path:
    return split / f"action_{action}" / f"clip_{clip}.mp4"


def write_annotations(folder: Path, incidents: Sequence[Incident], split: str) -> None:
    """Write a split's labels. Each view belongs at `clip_path`, numbered by its position."""
    actions = {incident.id: _record(incident, split) for incident in incidents}
    root = {"Set": split, "Number of actions": len(actions), "Actions": actions}
    write_text(folder / ANNOTATIONS, json.dumps(root, indent=1) + "\n")


def _record(incident: Incident, split: str) -> dict[str, Any]:
    origin = incident.origin or Origin()
    cut_from = origin.clips or [ClipOrigin()] * len(incident.views)
    clips = [
        {
            "Url": f"Dataset/{split.capitalize()}/action_{incident.id}/clip_{number}",
            "Camera type": clip.camera,
            "Timestamp": round(clip.time * 1000),
            "Replay speed": clip.sped_up,
            **({} if view.confirmed else {"Contact confirmed": False}),
        }
        for number, (view, clip) in enumerate(zip(incident.views, cut_from, strict=True))
    ]
    match = origin.match.replace("/", "\\")
    return {"UrlLocal": match, **labels_as_spelt(incident), "Clips": clips}


def _incident(
    name: str, record: _Action | None, clips: dict[int, Path], labels: Path | None
) -> Incident:
    # The replays were brought to true speed when they were cut, so every speed is 1.
    proposed = [k for k, clip in enumerate(record.clips if record else ()) if not clip.confirmed]
    views = tuple(
        View(path, CONTACT, replay=k > 0, confirmed=k not in proposed) for k, path in clips.items()
    )
    if record is None:
        return Incident(name, views)
    texts = record.model_extra or {}
    properties = read_labels(texts, f"{labels}: action {name}")
    listed = {number: clip.origin() for number, clip in enumerate(record.clips)}
    origin = Origin(
        match=(record.match or "").replace("\\", "/"),
        clips=tuple(listed.get(number, ClipOrigin()) for number in clips),
        spellings=unusual_spellings(texts, properties) if properties else (),
    )
    return Incident(name, views, properties, origin=origin)


def _problems(name: str, record: _Action | None, clips: dict[int, Path]) -> list[str]:
    if record is None:
        return [f"action_{name} is not in {ANNOTATIONS}"]
    if not clips:
        return [f"action_{name} has no clips"]
    missing = (number for number in range(len(record.clips)) if number not in clips)
    return [
        *(f"action_{name}/clip_{number}.mp4 is missing" for number in missing),
        *(
            f"action_{name}: {odd}, read as blank"
            for odd in ignored_labels(record.model_extra or {})
        ),
    ]


def _read_annotations(path: Path | None) -> _Annotations:
    if path is None:
        return _Annotations.model_validate({})
    return parse_json(path.read_bytes(), TypeAdapter(_Annotations), path)


def _name_of(source: Path) -> str:
    """The split that a source belongs to, by its own name or else by its labels."""
    if _is_zip(source):
        return split_name(source.name) or "train"
    inside = source.is_file() or is_action_folder(source)
    folder = source.resolve().parent if inside else source
    labels = source if source.is_file() else _labels_in(folder)
    return (
        split_name(folder.absolute().name)
        or split_name(_read_annotations(labels).split or "")
        or ("train" if labels else "challenge")
    )


def split_name(name: str) -> str | None:
    """The split that a folder's or a zip's name stands for, in any of its spellings."""
    match = _SPLIT_NAME.fullmatch(name.strip())
    return match.lastgroup if match else None


def _split_sources(folder: Path, depth: int = 2) -> Iterator[Path]:
    """The splits at or under `folder`. Unzipping by hand often adds a level."""
    if _numbered(folder, _ACTION_NAME) or _labels_in(folder):
        yield folder
        return
    for child in _children(folder) if depth else ():
        if _is_zip(child) and split_name(child.name):
            yield child
        elif child.is_dir() and not child.name.startswith((".", "__MACOSX")):
            yield from _split_sources(child, depth - 1)


def _only_split(path: Path, password: str | None) -> Path:
    folders = list(_split_sources(_unpacked(path, password), depth=4))
    if len(folders) != 1:
        raise DataError(f"{path}: holds {len(folders)} splits, where its name says one")
    return folders[0]


def _unpacked(path: Path, password: str | None) -> Path:
    # Imported here to keep the ciphers out of `judge`'s start.
    from touchline.formats.mvfoul_zip import unpacked

    return unpacked(path, password)


def _is_clip_zip(path: Path) -> bool:
    if not _is_zip(path):
        return False
    from touchline.formats.mvfoul_zip import holds_clips

    return holds_clips(path)


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def _labels_in(folder: Path) -> Path | None:
    return next((path for path in _children(folder) if path.name.lower() == ANNOTATIONS), None)


def _numbered(folder: Path, pattern: re.Pattern[str]) -> dict[int, Path]:
    matches = ((pattern.fullmatch(path.name), path) for path in _children(folder))
    return dict(sorted((int(match[1]), path) for match, path in matches if match))


def _children(folder: Path) -> list[Path]:
    return sorted(folder.iterdir()) if folder.is_dir() else []
