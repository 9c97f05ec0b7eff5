"""Runs a model of events, proposals or replays over labelled videos, to be scored."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from touchline.domain.errors import ModelError
from touchline.domain.event import Event
from touchline.events.data.labelled import LabelledVideo, Segment
from touchline.events.proposals import localiser
from touchline.events.recognition.recogniser import REPLAY, Recogniser, is_recogniser
from touchline.events.scoring.answers import Answers, in_order
from touchline.jobs.events.spotting import TASKS, spot
from touchline.jobs.objects.detectors import load_detector
from touchline.models import Model
from touchline.system.progress import track


def check_can_answer(model: Model, task: str, whole: bool) -> None:
    if model.card.task not in TASKS:
        raise ModelError(
            f"{model.folder}: a model for {model.card.task}; only those for {', '.join(TASKS)} are "
            "scored on labelled video"
        )
    if not model.card.labels:
        raise ModelError(f"{model.folder}: gives features, and knows no events")
    on_segments = task == "events" and not whole and model.card.labels != [REPLAY]
    if model.card.task == "replays" and task != "replays" and not on_segments:
        raise ModelError(f"{model.folder}: finds only replays; score it with evaluate replays")


def ask(
    model: Model, task: str, videos: Sequence[LabelledVideo], segments: Sequence[Segment]
) -> Answers:
    """A model is shown the segments if that is how the paper tests it, and else whole videos."""
    if task == localiser.TASK == model.card.task:
        return _localised(model, segments)
    if task != localiser.TASK and is_recogniser(model):
        return _recognised(model, segments)
    return ask_of_whole_videos(model, videos)


def ask_of_whole_videos(model: Model, videos: Sequence[LabelledVideo]) -> Answers:
    answers = Answers(model.name)
    for video in videos:
        findings = spot(video, model)
        replays = [Event(r.start, r.end, REPLAY, r.middle, r.score) for r in findings.replays or ()]
        answers.timelines[video.name] = in_order([*findings.all_events, *replays])
        answers.labels = [*findings.labels, *([] if findings.replays is None else [REPLAY])]
    return answers


def _recognised(model: Model, segments: Sequence[Segment]) -> Answers:
    recogniser = Recogniser(model, load_detector)
    answers = Answers(model.name, model.card.labels)
    for video, own in _by_video(segments, model):
        _, scores, highlight = recogniser.labelled(track(own, f"Recognising {video.name}"))
        table = scores if highlight is None else np.column_stack([scores, highlight])
        for segment, row in zip(own, table.tolist(), strict=True):
            answers.scores[segment.id] = dict(zip(answers.labels, row, strict=True))
    return answers


def _localised(model: Model, segments: Sequence[Segment]) -> Answers:
    stages = localiser.Localiser.open(model, load_detector)
    answers = Answers(model.name, model.card.labels)
    for video, own in _by_video(segments, model):
        footage, stored = video.footage(), stages.store.fetch(video, [each.span for each in own])
        for segment, features in zip(own, stored, strict=True):
            proposals = stages.proposer.in_segment(features.open(), segment.span)
            detections = stages.in_segment(footage, segment.span, proposals)
            answers.spans[segment.id] = [*proposals, *detections]
    return answers


def _by_video(
    segments: Sequence[Segment], model: Model
) -> Iterator[tuple[LabelledVideo, list[Segment]]]:
    groups = [(video, list(own)) for video, own in groupby(segments, lambda each: each.video)]
    return track(groups, f"Running {model.name}")
