"""Small generated matches with known events, in SoccerDB's layout and as tagged projects."""

import math
from dataclasses import replace

import lmdb
import numpy as np

from touchline import Project
from touchline.demo import GeneratedMatch
from touchline.domain.event import Replay
from touchline.domain.span import Span, merge
from touchline.events.data.labelled import LabelledVideo
from touchline.events.data.segments import segments_of
from touchline.formats import soccerdb_segments as table
from touchline.media import Recording

STORED_FRAMES = 16


def broadcasts(count=4, seconds=300):
    script = ["foul", "goal", "corner", "shot-off-target"]
    return [
        GeneratedMatch(
            seconds, seed, script=np.roll(script, seed).tolist(), size=(128, 72), pace=0.45
        )
        for seed in range(count)
    ]


def write_soccerdb(folder, matches, valid=1, rate=8):
    """The last `valid` matches are in the validation list. The stored boxes are the true ones."""
    (folder / "videos").mkdir(parents=True)
    rows, keys = [], {"train": [], "val": []}
    with lmdb.open(str(folder / "boxes_lmdb"), map_size=1 << 28) as store:
        for number, match in enumerate(matches):
            name = f"{number:030x}.mp4"
            match.write(folder / "videos" / name, rate, sound=False)
            own = list(segment_rows(name, match))
            with store.begin(write=True) as database:
                for row in own:
                    for field, array in stored_arrays(match, row.span).items():
                        database.put(f"{row.id}_{field}".encode(), array.tobytes())
            keys["train" if number < len(matches) - valid else "val"] += [row.id for row in own]
            rows += own
    (folder / "seg_info.csv").write_text(table.write_segments(rows))
    for side, ids in keys.items():
        if ids:
            (folder / f"{side}_seg_key.csv").write_text("".join(f"{id}\n" for id in ids))
    names = "".join(f"{name},\n" for name in sorted({row.video for row in rows}))
    (folder / "SoccerDB2SoccerNet.csv").write_text("SoccerDB Name,SoccerNet Name\n" + names)
    return folder


def segment_rows(name, match):
    """SoccerDB's times are whole seconds."""
    events = [
        replace(event, start=round(event.start), end=round(event.end)) for event in match.events
    ]
    replays = [
        Replay(round(run.start), round(run.end), 1.0, event.time)
        for event in events
        for run in merge(s for s in match.shots if getattr(s, "replayed", None) == event.time)
    ]
    whole = (Span(0, match.seconds),)
    video = LabelledVideo(name, name, (), match.seconds, tuple(events), whole, (), tuple(replays))
    for segment in segments_of([video]):
        span = Span(*(math.floor(time + 0.5) for time in (segment.span.start, segment.span.end)))
        bounds = segment.events[0].within(span) if segment.events else span
        classes = tuple(sorted(map(table.class_of, segment.labels))) or (table.BACKGROUND,)
        yield table.Segment(segment.id, name, span, bounds, classes, (segment.highlight,))


def stored_arrays(match, span):
    offsets = np.linspace(0, span.duration * 25 - 1, STORED_FRAMES).astype(np.int16)
    shape = STORED_FRAMES, 32
    arrays = {
        "offset": offsets,
        "length": np.zeros(STORED_FRAMES, np.int8),
        "bboxes": np.zeros((*shape, 4), np.int16),
        "ids": np.zeros(shape, np.int8),
        "score": np.ones(shape, np.float32),
    }
    for frame, offset in enumerate(offsets):
        boxes = match.boxes(span.start + offset / 25)[:32]
        arrays["length"][frame] = count = len(boxes)
        corners = np.hstack([np.floor(boxes.xyxy[:, :2]), np.ceil(boxes.xyxy[:, 2:])])
        arrays["bboxes"][frame, :count], arrays["ids"][frame, :count] = corners, boxes.kind
    return arrays


def tagged_project(folder, video, events, reviewed=None):
    """A project as a person leaves it. By default all of it is reviewed."""
    with Project.writing(folder, Recording([video])) as project:
        for event in events:
            project.events.add(event.label, event.time, event.start, event.end)
        for start, end in [(0, project.duration)] if reviewed is None else reviewed:
            project.mark_reviewed(start, end)
    return folder
