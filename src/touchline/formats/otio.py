"""OpenTimelineIO: a track of pictures and one of sound, which point at the original files."""

import json
from collections.abc import Sequence
from fractions import Fraction

from touchline.domain.cuts import Cut
from touchline.domain.tag import one_line

Json = dict[str, object]


def write_otio(name: str, cuts: Sequence[Cut]) -> str:
    tracks = [_object("Track.1", name="V1", kind="Video", children=list(map(_clip, cuts)))]
    if any(cut.medium.has_sound for cut in cuts):
        sound = [_clip(cut) if cut.medium.has_sound else _gap(cut) for cut in cuts]
        tracks.append(_object("Track.1", name="A1", kind="Audio", children=sound))
    timeline = _object(
        "Timeline.1",
        name=one_line(name),
        global_start_time=_time(0, cuts[0].medium.timecode.rate),
        tracks=_object("Stack.1", name="tracks", children=tracks),
    )
    return json.dumps(timeline, indent=1) + "\n"


def _clip(cut: Cut) -> Json:
    medium, rate = cut.medium, cut.medium.timecode.rate
    reference = _object(
        "ExternalReference.1",
        name=one_line(medium.path.name),
        target_url=medium.path.as_uri(),
        available_range=_range(medium.first, medium.frames, rate),
    )
    return _object(
        "Clip.2",
        name=one_line(cut.title),
        source_range=_range(cut.first, cut.frames, rate),
        media_references={"DEFAULT_MEDIA": reference},
        active_media_reference_key="DEFAULT_MEDIA",
    )


def _gap(cut: Cut) -> Json:
    return _object("Gap.1", name="", source_range=_range(0, cut.frames, cut.medium.timecode.rate))


def _range(first: int, frames: int, rate: Fraction) -> Json:
    return _object("TimeRange.1", start_time=_time(first, rate), duration=_time(frames, rate))


def _time(frame: int, rate: Fraction) -> Json:
    return _object("RationalTime.1", rate=float(rate), value=float(frame))


def _object(schema: str, **fields: object) -> Json:
    return {"OTIO_SCHEMA": schema, **fields}
