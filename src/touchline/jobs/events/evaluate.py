"""`evaluate events`, `proposals` and `replays`: SoccerDB's Tables 6 to 9, for models or files."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

from touchline.domain.errors import DataError, ModelError, TouchlineError, check_choice
from touchline.domain.event import UNLABELLED
from touchline.events.data.labelled import BACKGROUND, LabelledVideo, Segment
from touchline.events.data.segments import segments_of
from touchline.events.provenance import seen_by
from touchline.events.recognition.recogniser import REPLAY
from touchline.events.scoring.answers import Answers, Places, collect, common_names
from touchline.events.scoring.marking import Marker, Marks
from touchline.formats.event_predictions import read_predictions, write_predictions
from touchline.formats.soccernet import SPLITS
from touchline.jobs.events.answers import ask, ask_of_whole_videos, check_can_answer
from touchline.jobs.events.data import check_reviewed, read_labelled, tell_what_is_open
from touchline.metrics.curve_plot import Panel, label_panels, plot_curves, recall_panel
from touchline.models import Model, open_model
from touchline.system.output import check_output, whole, write_text
from touchline.system.paths import Paths, StrPath, as_paths, listed

log = logging.getLogger(__name__)


class Options(TypedDict, total=False):
    """What the three evaluations take besides the data. Give models, predictions or both.

    Attributes:
        model: One model or several, each of which gives a row.
        predictions: The same for files; see docs/localisation.md.
        split: Of a data set; by default test if it has one, or else valid.
        videos: Where a data set's videos lie, if not with its labels.
        whole: Run every model over whole videos.
        live: Leave out the segments that are playbacks.
        out: Where to write the one model's predictions, as a CSV file.
        plot: Where to write the curves, as a PNG file.
    """

    model: Paths | None
    predictions: Paths | None
    split: str | None
    videos: StrPath | None
    whole: bool
    live: bool
    out: StrPath | None
    plot: StrPath | None
    overwrite: bool


@dataclass(frozen=True)
class EventEvaluation:
    """`split` is None where the data has none. `playbacks` of the `segments` are such."""

    split: str | None
    videos: int
    segments: int
    playbacks: int
    rows: list[Marks]

    def as_json(self) -> dict[str, Any]:
        """Everything but the curves."""
        return asdict(self, dict_factory=lambda items: {k: v for k, v in items if k != "curve"})


def evaluate_events(data: Paths, **options: Unpack[Options]) -> EventEvaluation:
    """AP for each label and the background on segments (Table 6), and mAP over whole matches.

    Args:
        data: Projects, SoccerDB or SoccerNet-v2.

    Raises:
        DataError: A model was trained on one of the matches, or a row of a file is wrong.
    """
    return _evaluate("events", data, options)


def evaluate_proposals(data: Paths, **options: Unpack[Options]) -> EventEvaluation:
    """AR@AN and its area (Table 7), and detection mAP, inside the segments that show events."""
    return _evaluate("proposals", data, options)


def evaluate_replays(data: Paths, **options: Unpack[Options]) -> EventEvaluation:
    """AP for telling playbacks from live play (Table 8), and mAP for the events (Table 9)."""
    return _evaluate("replays", data, options)


def _evaluate(task: str, data: Paths, options: Options) -> EventEvaluation:
    models = [open_model(name) for name in listed(options.get("model") or ())]
    files = as_paths(options.get("predictions") or ())
    _check_request(task, models, files, options)
    read = read_labelled(data, videos=options.get("videos"), need_videos=bool(models))
    split, videos = _choose_split(read, options.get("split"))
    if task == "events":
        check_reviewed(videos)
    tell_what_is_open(videos, "count as no event")
    read, videos = (list(map(_without_proposals, some)) for some in (read, videos))
    segments = _choose_segments(task, videos, options.get("live", False))
    for model in models if split != "train" else ():
        _check_unseen(model, videos)
    given = [_read(path, task, read, videos, segments) for path in files]
    asked = [
        ask_of_whole_videos(m, videos) if options.get("whole") else ask(m, task, videos, segments)
        for m in models
    ]
    if out := options.get("out"):
        text = write_predictions(asked[0].predictions())
        write_text(Path(out), text, overwrite=options.get("overwrite", False))
    rows = _mark(task, _named_apart(asked, models), given, videos, segments)
    if plot := options.get("plot"):
        with whole(Path(plot), overwrite=options.get("overwrite", False)) as draft:
            plot_curves(_panels(rows)).save(draft)
    playbacks = sum(segment.is_replay for segment in segments)
    return EventEvaluation(split, len(videos), len(segments), playbacks, rows)


def _check_request(task: str, models: list[Model], files: list[Path], options: Options) -> None:
    if unknown := sorted(options.keys() - Options.__optional_keys__):
        raise TypeError(f"evaluate_{task}() has no option {unknown[0]!r}")
    out, plot = options.get("out"), options.get("plot")
    if not models and not files:
        raise TouchlineError("give --model or --predictions")
    if out and len(models) != 1:
        raise TouchlineError("--out holds the predictions of one --model")
    for path, suffix in ((out, ".csv"), (plot, ".png")):
        if path and Path(path).suffix.lower() != suffix:
            raise TouchlineError(f"{path}: end its name with {suffix}")
        if path:
            check_output(Path(path), overwrite=options.get("overwrite", False), inputs=files)
    if out and Path(out).is_file():
        _check_holds_predictions(Path(out))
    for model in models:
        check_can_answer(model, task, options.get("whole", False))
    if task == "replays" and not files and not any(REPLAY in m.card.labels for m in models):
        raise ModelError(f"{models[0].folder}: does not look for replays; see train replays")


def _check_holds_predictions(path: Path) -> None:
    """A data set's own tables are CSV files too."""
    header = write_predictions([]).encode()
    with path.open("rb") as file:
        if file.read(len(header)) not in (header, b""):
            raise TouchlineError(f"{path}: holds something other than predictions; choose another")


def _choose_split(
    read: Sequence[LabelledVideo], wanted: str | None
) -> tuple[str | None, list[LabelledVideo]]:
    """Projects are in no split, and are always scored."""
    if wanted:
        check_choice("split", wanted, SPLITS)
    present = {video.split for video in read}
    split = wanted or next((name for name in ("test", "valid") if name in present), None)
    if videos := [video for video in read if video.split in (split, None)]:
        return split, videos
    has = f"only has {', '.join(sorted(filter(None, present)))}" if read else "has none"
    raise DataError(f"there is no {split or 'test or valid'} match to score; the data {has}")


def _without_proposals(video: LabelledVideo) -> LabelledVideo:
    """A model's false alarms are its open proposals, and must not be excused as doubtful."""
    return replace(video, doubtful=tuple(event for event in video.doubtful if event.score is None))


def _choose_segments(task: str, videos: Sequence[LabelledVideo], live: bool) -> list[Segment]:
    segments = [each for each in segments_of(videos) if not (live and each.is_replay)]
    if task == "replays" and not any(segment.is_replay for segment in segments):
        raise DataError(f"{videos[0].name}: no replay is labelled in it, or in any other video")
    if task != "replays" and not any(segment.events for segment in segments):
        raise DataError(f"{videos[0].name}: no event is labelled in it, or in any other video")
    return [segment for segment in segments if segment.events or task != "proposals"]


def _check_unseen(model: Model, videos: Sequence[LabelledVideo]) -> None:
    if known := seen_by(model, videos):
        raise DataError(
            f"{model.folder}: was trained on {known.name}, so a score on it says little; "
            "pass --split train to see it all the same"
        )


def _read(
    path: Path,
    task: str,
    read: Sequence[LabelledVideo],
    videos: Sequence[LabelledVideo],
    segments: Sequence[Segment],
) -> Answers:
    """Rows for the other splits are checked too, but not scored."""
    unnamed = REPLAY if task == "replays" else UNLABELLED
    answers = collect(str(path), read_predictions(path), Places(read, videos), unnamed)
    if not any(map(answers.covers, segments)):
        raise DataError(
            f"{path}: predicts nothing for the videos to score, such as {videos[0].name}"
        )
    if task == "proposals" and not (answers.spans or answers.timelines):
        raise DataError(f"{path}: has no spans; proposals need a start and an end")
    return answers


def _named_apart(asked: list[Answers], models: Sequence[Model]) -> list[Answers]:
    if len({answers.name for answers in asked}) == len(asked):
        return asked
    return [replace(own, name=str(m.folder)) for own, m in zip(asked, models, strict=True)]


def _mark(
    task: str,
    asked: Sequence[Answers],
    given: Sequence[Answers],
    videos: Sequence[LabelledVideo],
    segments: Sequence[Segment],
) -> list[Marks]:
    """A model answers for the labels that it learnt; a file that has any, for all of them."""
    true = {label for segment in segments for label in segment.labels}
    name = common_names(true, [each.labels for each in (*asked, *given)])
    for answers in given:
        own = set(map(name, answers.labels))
        _check_labels(task, answers.name, own, set(map(name, true)))
        answers.labels += sorted(true) if own - {BACKGROUND, REPLAY} else []
    return [getattr(Marker(each, videos, segments, name), task)() for each in (*asked, *given)]


def _check_labels(task: str, file: str, own: set[str], true: set[str]) -> None:
    events = own - {BACKGROUND, REPLAY}
    if task == "replays" and REPLAY not in own:
        raise DataError(f"{file}: has no score for the label {REPLAY}")
    if task == "events" and not events:
        raise DataError(f"{file}: names no events; it needs a column called label")
    if events and true and events.isdisjoint(true):
        known = ", ".join(sorted(true))
        raise DataError(
            f"{file}: the data has none of its labels, such as {min(events)!r}; it has {known}"
        )
    if strays := ", ".join(map(repr, sorted(events - true))):
        log.warning("%s: the data has no example of %s; check the spelling", file, strays)


def _panels(rows: Sequence[Marks]) -> list[Panel]:
    parts = {
        "highlights": "",
        "recognition": "",
        "detection": ", detected in segments",
        "whole_matches": ", detected in matches",
    }
    panels = [recall_panel(own)] if (own := _part(rows, "proposals")) else []
    return panels + [p for part, end in parts.items() for p in label_panels(_part(rows, part), end)]


def _part(rows: Sequence[Marks], part: str) -> dict[str, Any]:
    return {row.name: scores for row in rows if (scores := getattr(row, part))}
