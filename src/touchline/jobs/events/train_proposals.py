"""`train proposals`: BMN, which finds where events start and end."""

import logging
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from touchline.domain.errors import DataError, ModelError, check_choice
from touchline.events.data.splits import LEAST_EXAMPLES, EventData
from touchline.events.proposals.localiser import TASK
from touchline.events.provenance import matches_of, seen_by
from touchline.events.recognition.recogniser import Recogniser
from touchline.jobs.events.data import training_data
from touchline.jobs.objects.detectors import load_detector
from touchline.models import Model, ModelCard
from touchline.system.device import in_training
from touchline.system.extras import require_train_extra
from touchline.system.output import check_output
from touchline.system.paths import Paths, StrPath

log = logging.getLogger(__name__)


def train_proposals(
    data: Paths,
    out: StrPath,
    *,
    model: StrPath,
    features: StrPath | None = None,
    preset: str = "bmn",
    valid: Paths = (),
    videos: StrPath | None = None,
    labels: Collection[str] = (),
    min_examples: int = LEAST_EXAMPLES,
    epochs: int | None = None,
    seed: int = 0,
    device: str = "auto",
    workers: int | None = None,
    ray: str | None = None,
    overwrite: bool = False,
) -> Model:
    """Train BMN on projects, SoccerDB or SoccerNet. The result holds the recognisers that it needs.

    Args:
        model: A recogniser, from one of the paper's presets of `train_events`. It classifies the
            proposals, and by default gives the features too.
        features: Another recogniser to give the features, such as an imported Kinetics one.
        preset: `bmn` is the paper's; `bmn-narrow` is for a CPU.
        ray: Where to spread the extraction of features; see `system.each`.
    """
    require_train_extra()
    with in_training(device):
        classifier = Recogniser(model, load_detector)
        extractor = classifier if features is None else Recogniser(features, load_detector)
    read = training_data(data, valid=valid, videos=videos, labels=labels, least=min_examples)
    _check_sources([classifier.model, extractor.model], read, Path(out), overwrite)

    from touchline.training.device import loading_workers
    from touchline.training.proposals.recipe import PRESETS, Lesson, train
    from touchline.training.run import Run

    check_choice("preset", preset, PRESETS)
    schedule = PRESETS[preset].schedule
    schedule = replace(schedule, epochs=schedule.epochs if epochs is None else epochs)
    chosen = replace(PRESETS[preset], schedule=schedule)
    lesson = Lesson(_known_to(classifier, read), chosen, extractor, classifier)
    digests = [one.digest() for one in lesson.recognisers.values()]
    identity = f"{TASK}, {preset}, {lesson.data.identity}, {digests}"
    run = Run(Path(out), identity, seed, device, loading_workers(workers, device), overwrite)
    with in_training(device):
        return train(lesson, _card(lesson.data, lesson.recognisers.values()), run, ray)


def _check_sources(recognisers: list[Model], data: EventData, out: Path, overwrite: bool) -> None:
    check_output(out, overwrite=overwrite, inputs=[model.folder for model in recognisers])
    for model in recognisers:
        if out.resolve().is_relative_to(model.folder.resolve()):
            raise ModelError(f"{out}: lies inside {model.folder}, which is copied into it")
        if seen := seen_by(model, data.valid):
            raise DataError(f"{seen.name}: cannot validate, as {model.folder} was trained on it")


def _known_to(classifier: Recogniser, data: EventData) -> EventData:
    folder, known = classifier.model.folder, [x for x in data.labels if x in classifier.labels]
    if not known:
        raise ModelError(
            f"{folder}: knows none of the labels {', '.join(data.labels)}, so it cannot classify "
            "proposals; train it on this data, or give it as --features"
        )
    if unknown := [label for label in data.labels if label not in known]:
        log.warning(
            "%s does not know these, so they are not learnt: %s", folder, ", ".join(unknown)
        )
    return replace(data, labels=known)


def _card(data: EventData, recognisers: Collection[Model]) -> ModelCard:
    """What its recognisers learnt from, it has learnt from too."""
    cards = [model.card for model in recognisers]
    seen = set(data.footage_ids).union(*map(matches_of, recognisers))
    credits = [*data.credits, *(source for card in cards for source in card.training_data)]
    return ModelCard(
        task=TASK,
        description="BMN proposes where events start and end; a recogniser classifies the best.",
        labels=data.labels,
        settings={"matches": sorted(seen), "too_few": data.too_few},
        training_data=list(dict.fromkeys(credits)),
        licence="; ".join(dict.fromkeys(card.licence for card in cards)),
    )
