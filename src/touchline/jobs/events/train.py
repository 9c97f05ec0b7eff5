"""`train events`: a model of the events in projects, SoccerDB or SoccerNet-v2."""

from collections.abc import Collection
from pathlib import Path
from pkgutil import resolve_name

from touchline.domain.errors import check_choice
from touchline.events.data.splits import LEAST_EXAMPLES
from touchline.events.request import PRESETS, Request
from touchline.jobs.events.data import training_data
from touchline.models import Model
from touchline.models.card import check_model_output
from touchline.system.extras import require_train_extra
from touchline.system.paths import Paths, StrPath


def train_events(
    data: Paths,
    out: StrPath,
    *,
    preset: str = "light",
    valid: Paths = (),
    videos: StrPath | None = None,
    labels: Collection[str] = (),
    min_examples: int = LEAST_EXAMPLES,
    objects: bool = True,
    detector: StrPath = "objects",
    weights: StrPath | None = None,
    epochs: int | None = None,
    seed: int = 0,
    device: str = "auto",
    workers: int | None = None,
    batch_size: int | None = None,
    ray: str | None = None,
    overwrite: bool = False,
) -> Model:
    """Learn to find events, and return a model for `analyze`.

    Args:
        data: Projects, folders of projects, SoccerDB or SoccerNet-v2; see `read_labelled`.
        preset: `light` trains in minutes on a laptop. The others are SoccerDB's networks.
        valid: Matches to validate on. By default a data set's own, or some of `data`.
        videos: Where a data set's videos lie, if not with its labels.
        labels: Learn only these.
        min_examples: A label with fewer is not learnt, and is listed in the setting `too_few`.
        objects: Whether the light model uses players, ball and goals. It is faster without.
        detector: The model that finds them.
        weights: A checkpoint from which one of SoccerDB's networks starts.
        workers: Processes that load one of those networks' examples.
        batch_size: Its clips in one step; fewer take less memory.
        ray: Read the light model's videos with Ray: `local`, or a cluster's address.

    Raises:
        DataError: A row is bad, a match is on both sides, or there is nothing to learn from.
    """
    check_choice("preset", preset, PRESETS)
    require_train_extra()
    check_model_output(Path(out), overwrite)
    request = Request(
        Path(out),
        preset,
        Path(weights) if weights else None,
        epochs,
        seed,
        device,
        overwrite,
        workers,
        objects,
        detector if isinstance(detector, str) else Path(detector),
        ray,
        batch_size,
    )
    # The light model cross-validates, and so learns from every one of a club's few matches.
    hold_out = preset != "light"
    divided = training_data(
        data, valid=valid, videos=videos, labels=labels, least=min_examples, hold_out=hold_out
    )
    return resolve_name(PRESETS[preset])(divided, request)
