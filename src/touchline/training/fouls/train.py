"""Trains a foul model from incidents, calibrates it on unseen ones, and saves it."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from touchline.domain.errors import DataError
from touchline.domain.incident import Incident
from touchline.fouls.sampling import Follow
from touchline.fouls.settings import (
    ACTION,
    ENCODER_FILE,
    HEADS_FILE,
    EncoderSettings,
    FoulSettings,
    Sampling,
)
from touchline.media import is_image
from touchline.models import Model, ModelCard
from touchline.training.fouls.ball import BALL_ENCODER, BallEncoder, ball_encoder
from touchline.training.fouls.calibration import Unseen
from touchline.training.fouls.encoders import Backbone, build_encoder
from touchline.training.fouls.examples import FOLDS, Example, find_classes, folds, make_examples
from touchline.training.fouls.exporting import check_export, export_encoder, frozen_graph
from touchline.training.fouls.heads import export_heads
from touchline.training.fouls.inputs import Features, Inputs, Pictures, readable
from touchline.training.fouls.learner import FoulNetwork, Learner
from touchline.training.fouls.recipe import Recipe
from touchline.training.run import Run

log = logging.getLogger(__name__)

STILLS_CAVEAT = (
    "This model learnt from stills of tackles, sees no motion, and was not scored on video. "
    "It assumes that a tackle is shown: other play is apt to be called a foul."
)


@dataclass(frozen=True)
class FoulData:
    """`valid` may be empty. `credits` and `licence` go on the model's card."""

    train: Sequence[Incident]
    valid: Sequence[Incident]
    credits: list[str]
    licence: str

    @property
    def stills_only(self) -> bool:
        return all(is_image(view.source) for one in self.train for view in one.views)


def train(
    data: FoulData, recipe: Recipe, follow: Follow | None, run: Run, ray: str | None = None
) -> Model:
    tasks = list(recipe.tasks)
    learn, valid = (make_examples(s, tasks, recipe.soft_targets) for s in (data.train, data.valid))
    tasks = list(find_classes(learn, tasks))
    backbone = _backbone(recipe, data, run)
    sampling = Sampling.even(backbone.frames, recipe.seconds, backbone.size, recipe.follow)
    source = None if recipe.fine_tune else backbone.source
    encoder = EncoderSettings(name=recipe.encoder, per_frame=backbone.per_frame, source=source)
    inputs: Inputs
    if recipe.fine_tune:
        check_export(backbone)
        graph, inputs = None, Pictures(sampling, follow, augments=recipe.copies > 1)
    else:
        with run.processes.main_process_first():
            graph = frozen_graph(backbone)
        inputs = Features(graph, encoder, sampling, follow, recipe.copies)
    with run.processes.main_process_first():  # the others then find the features cached
        learn, valid = readable([learn, valid], inputs, ray)
    if not learn:
        raise DataError("none of the training views can be read")
    classes = find_classes(learn, tasks, FOLDS if recipe.only_told_apart else 1)
    learner = Learner(recipe, classes, inputs, None if graph else backbone, run)
    network, unseen = _learn(learner, learn, valid)
    settings = FoulSettings(
        sampling=sampling,
        encoder=encoder,
        heads={task: unseen.head(task, recipe.balance) for task in unseen.classes},
        most_strangeness=unseen.most_strangeness() if graph else None,
        close_only=data.stills_only and not recipe.follow,
        caveats=(STILLS_CAVEAT,) if data.stills_only else (),
    )
    scored = "validation" if valid or recipe.fine_tune else "cross-validated"
    card = _card(data, recipe, settings, unseen, scored)
    return run.finish(card, lambda folder: _write(folder, backbone, graph, network))


def _backbone(recipe: Recipe, data: FoulData, run: Run) -> Backbone:
    if recipe.encoder == BALL_ENCODER:
        return ball_encoder(recipe, data.train, run)
    return build_encoder(recipe.encoder, recipe.size, recipe.frames, recipe.weights)


def _learn(
    learner: Learner, learn: list[Example], valid: list[Example]
) -> tuple[FoulNetwork, Unseen]:
    """The network to keep, and answers on examples that the answering network had not seen.

    Without a validation split, heads are cross-validated by group and then learn from everything.
    Fine-tuning costs too much for that, so it holds one part out.
    """
    if not valid and learner.encoder:
        learn, valid = next(folds(learn, learner.run.seed))
    stage = "network" if learner.encoder else "heads"
    if valid:
        network = learner.fit(learn, valid, stage)
        return network, learner.predict(network, valid)
    unseen = _cross_validate(learner, learn, "fold")
    types = learner.classes.get(ACTION)
    if types and learner.recipe.only_told_apart and (kept := unseen.told_apart(ACTION)) != types:
        log.info("The types that it tells apart on unseen groups: %s", ", ".join(kept) or "none")
        classes = {t: c for t, c in (learner.classes | {ACTION: kept}).items() if len(c) > 1}
        if not classes:
            raise DataError("no two types of foul can be told apart on unseen groups")
        learner = replace(learner, classes=classes)
        unseen = _cross_validate(learner, learn, "refold")
    return learner.fit(learn, [], stage), unseen


def _cross_validate(learner: Learner, examples: list[Example], stage: str) -> Unseen:
    """A fold's network is its last epoch's, so the held-out part chooses nothing."""
    parts = enumerate(folds(examples, learner.run.seed), 1)
    return Unseen.join(
        [learner.predict(learner.fit(rest, [], f"{stage}-{n}"), held) for n, (rest, held) in parts]
    )


def _card(
    data: FoulData, recipe: Recipe, settings: FoulSettings, unseen: Unseen, scored: str
) -> ModelCard:
    state = "fine-tuned" if recipe.fine_tune else "frozen"
    source = settings.encoder.source
    return ModelCard(
        task="fouls",
        description=(
            f"Judges {' and '.join(unseen.classes)} with the {state} encoder {recipe.encoder} "
            f"and {recipe.shape.pooling} pooling over views."
        ),
        labels=list(dict.fromkeys(label for labels in unseen.classes.values() for label in labels)),
        settings=settings.model_dump(mode="json"),
        training_data=[
            *data.credits,
            f"Encoder: {source.repository if source else recipe.encoder}",
        ],
        licence=data.licence,
        scores={
            f"{task} balanced accuracy, {name}": value
            for task, score in unseen.scores().items()
            for name, value in ((scored, score.value), ("2.5%", score.low), ("97.5%", score.high))
        },
    )


def _write(folder: Path, backbone: Backbone, graph: Path | None, network: FoulNetwork) -> None:
    if isinstance(backbone, BallEncoder):
        backbone.save_finder(folder)
    if graph:
        shutil.copyfile(graph, folder / ENCODER_FILE)
    else:
        export_encoder(backbone, folder / ENCODER_FILE)
    export_heads(network.heads, len(network.heads.centre), folder / HEADS_FILE)
