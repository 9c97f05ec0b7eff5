"""An MVFoul folder as a project's incidents. The folder is only ever read."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from touchline.domain.errors import DataError, ProjectError
from touchline.domain.incident import Incident, Origin
from touchline.formats.mvfoul import ANNOTATIONS, read_split
from touchline.project.sources import quoted, unquoted
from touchline.project.store import Records, Store
from touchline.system.fingerprint import fingerprint


@dataclass(frozen=True)
class _Link:
    """`splits` gives each split's place and identity."""

    root: str
    splits: dict[str, tuple[str, str]]


@dataclass(frozen=True)
class _Split:
    incidents: dict[str, Incident]

    @cached_property
    def identity(self) -> str:
        """Outlasts moving the folder and correcting a label, but not renumbering the actions."""
        origins = [(id, one.origin or Origin()) for id, one in self.incidents.items()]
        cut = [(id, origin.match, [clip.time for clip in origin.clips]) for id, origin in origins]
        first = next(iter(self.incidents.values())).views[0].source
        return _digest((cut, fingerprint(first)))

    @cached_property
    def clips(self) -> dict[str, Path]:
        """By an id that does not depend on where the folder lies."""
        incidents = self.incidents.values()
        return {_clip_id(one, view.source): view.source for one in incidents for view in one.views}


class DataSet:
    """It is empty in a project of a recording."""

    def __init__(self, store: Store) -> None:
        self._links = Records(store, "entries", "dataset", _Link)

    @property
    def root(self) -> Path | None:
        link = self._links.get()
        return unquoted(link.root) if link else None

    def link(self, root: Path, splits: Mapping[str, Path]) -> None:
        """Note where the data set is. A project keeps to the one that it was made for."""
        read = _read_all(splits)
        link = _Link(quoted(root), {n: (quoted(splits[n]), read[n].identity) for n in read})
        known = self._links.get() or link
        for name, (_, identity) in known.splits.items():
            if name not in read or read[name].identity != identity:
                raise ProjectError(f"{root}: is not the data set that this project reviews")
        self._links.put(link)

    def incidents(self) -> dict[str, Incident]:
        """Undecided, with the labels as their `truth`."""
        return {id: one for split in self._splits() for id, one in split.incidents.items()}

    def clips(self) -> dict[str, Path]:
        return {id: path for split in self._splits() for id, path in split.clips.items()}

    def clip_ids(self, incident: str) -> dict[Path, str]:
        found = self.incidents().get(incident)
        return {view.source: _clip_id(found, view.source) for view in found.views} if found else {}

    def files(self) -> list[Path]:
        link = self._links.get()
        places = [unquoted(place) for place, _ in link.splits.values()] if link else []
        return [*(_labels(place) for place in places), *self.clips().values()]

    def _splits(self) -> list[_Split]:
        link, splits = self._links.get(), []
        for name, (place, identity) in link.splits.items() if link else ():
            source = unquoted(place)
            split = _read(name, source) if source.exists() else None
            if not (split and split.incidents and split.identity == identity):
                cause = "now holds other incidents" if split else "is missing"
                raise ProjectError(
                    f"{source}: the project's data set {cause}; if it was moved, open it there"
                )
            splits.append(split)
        return splits


def identify(root: Path, splits: Mapping[str, Path]) -> str:
    """A name by which a data set is known again, wherever it lies."""
    if not (read := _read_all(splits)):
        raise DataError(f"{root}: has no action with a clip")
    return _digest([split.identity for split in read.values()])


def is_clip_id(id: str) -> bool:
    return "+" in id


def _clip_id(incident: Incident, clip: Path) -> str:
    return f"{incident.id}+{clip.name}"


def _digest(value: object) -> str:
    return hashlib.blake2b(ascii(value).encode(), digest_size=8).hexdigest()


def _labels(source: Path) -> Path:
    return source / ANNOTATIONS if (source / ANNOTATIONS).is_file() else source


def _read_all(splits: Mapping[str, Path]) -> dict[str, _Split]:
    read = {name: _read(name, source) for name, source in splits.items()}
    return {name: split for name, split in read.items() if split.incidents}


def _read(name: str, source: Path) -> _Split:
    return _read_once(name, source, source.stat().st_mtime_ns, _labels(source).stat().st_mtime_ns)


@lru_cache(8)
def _read_once(name: str, source: Path, *unchanged_while: int) -> _Split:
    incidents = (
        replace(one, id=f"{name}-{one.id}", properties=None, truth=one.properties)
        for one in read_split(source).incidents
        if one.views
    )
    return _Split({incident.id: incident for incident in incidents})
