"""Sportscode's XML timeline, which Nacsport, LongoMatch and others read and write too.

An instance has only a start and an end. So an event's moment, and a proposal's score, travel as
labels of groups of their own.
"""

import colorsys
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, TreeBuilder, indent, tostring
from xml.parsers import expat

from touchline.domain.errors import DataError
from touchline.domain.tag import Listing, Tag, check_count, details_of, printable
from touchline.domain.timeline import TimelineEvent
from touchline.formats.times import parse_score, parse_time

MOMENT, SCORE = "Touchline moment", "Touchline score"
MOST_ELEMENTS = 2_000_000
_FULL_COLOUR = 0xFFFF
_HUE_STEP = 0.382  # the golden angle keeps neighbouring rows apart


def write_sportscode(events: Sequence[TimelineEvent]) -> str:
    """ASCII with character references, as some tools take nothing else."""
    root = Element("file")
    instances, rows = SubElement(root, "ALL_INSTANCES"), SubElement(root, "ROWS")
    for number, event in enumerate(events, 1):
        start, end = f"{event.start:.3f}", f"{event.end:.3f}"
        instance = _add(instances, "instance", ID=number, start=start, end=end, code=event.label)
        score = [] if event.score is None else [(SCORE, f"{event.score:.3f}")]
        for group, text in (*event.details, (MOMENT, f"{event.time:.3f}"), *score):
            _add(instance, "label", **({"group": group} if group else {}), text=text)
        if event.note:
            SubElement(instance, "free_text").text = printable(event.note)
    for number, label in enumerate(sorted({event.label for event in events})):
        colour = colorsys.hsv_to_rgb(number * _HUE_STEP % 1, 0.45, 0.95)
        red, green, blue = (round(share * _FULL_COLOUR) for share in colour)
        _add(rows, "row", sort_order=number + 1, code=label, R=red, G=green, B=blue)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "us-ascii").decode()}\n'


def _add(parent: Element, name: str, **children: object) -> Element:
    element = SubElement(parent, name)
    for child, value in children.items():
        SubElement(element, child).text = printable(str(value))
    return element


def read_sportscode(data: bytes, source: object) -> Listing:
    root = _Parser(source).parse(data)
    instances = list(root.iter("instance"))
    if not instances and next(root.iter("all_instances"), None) is None:
        raise DataError(f"{source}: is XML, but not a Sportscode timeline: it has no ALL_INSTANCES")
    tags = []
    for instance in instances:
        place = f"line {instance.get('line')}"
        try:
            tags.append(_tag(instance, place))
        except ValueError as error:
            raise DataError(f"{source}: {place}: {error}") from error
    return {"": tags}


def _tag(instance: Element, place: str) -> Tag:
    for name in ("start", "end", "code"):
        if not _text(instance, name):
            raise ValueError(f"the instance has no <{name}>")
    start, end = (_seconds(_text(instance, name)) for name in ("start", "end"))
    labels = [(_text(label, "group"), _text(label, "text")) for label in instance.findall("label")]
    ours = dict(labels)
    moment = _seconds(ours[MOMENT]) if MOMENT in ours else None
    return Tag(
        place,
        _text(instance, "code"),
        # Trimming or sliding an instance in another tool leaves its labels behind.
        moment if moment is not None and start <= moment <= end else None,
        start,
        end,
        score=parse_score(ours[SCORE]) if SCORE in ours else None,
        note=_text(instance, "free_text"),
        details=details_of(label for label in labels if label[0] not in (MOMENT, SCORE)),
    )


def _seconds(text: str) -> float:
    """Programs write these, with their locale's decimal mark but never with thousands."""
    return parse_time(text.replace(",", "."))


def _text(element: Element, name: str) -> str:
    return (element.findtext(name) or "").strip()


class _Parser:
    """Builds a tree with names in lower case and a `line` on each instance, within limits."""

    def __init__(self, source: object) -> None:
        self._source, self._elements, self._instances = source, 0, 0
        self._tree, self._expat = TreeBuilder(), expat.ParserCreate()
        self._expat.buffer_text = True
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._tree.end
        self._expat.CharacterDataHandler = self._tree.data
        self._expat.EntityDeclHandler = self._refuse_entity

    def parse(self, data: bytes) -> Element:
        try:
            self._expat.Parse(data, True)
        except (expat.ExpatError, ValueError, LookupError) as error:  # the last two: an encoding
            raise DataError(f"{self._source}: not valid XML: {error}") from error
        return self._tree.close()

    def _start(self, name: str, attributes: object) -> None:
        element = self._tree.start(name.rpartition(":")[2].lower(), {})
        self._elements += 1
        if self._elements > MOST_ELEMENTS:
            raise DataError(f"{self._source}: has over {MOST_ELEMENTS:,} elements")
        if element.tag == "instance":
            element.set("line", str(self._expat.CurrentLineNumber))
            self._instances += 1
            check_count(self._instances, self._source)

    def _refuse_entity(self, *declaration: object) -> None:
        raise DataError(f"{self._source}: declares XML entities, which no timeline needs")
