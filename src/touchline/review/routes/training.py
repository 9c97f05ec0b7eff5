"""Training the light event model on the matches that the reviewer has tagged."""

import itertools
import shutil
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body
from platformdirs import user_data_path

import touchline
from touchline.domain.errors import TouchlineError
from touchline.domain.timeline import Status
from touchline.domain.wording import label_words
from touchline.models import Model
from touchline.review.room import Room
from touchline.review.routes.common import Json, TheRoom, file_name
from touchline.system.extras import require_train_extra
from touchline.system.output import whole

router = APIRouter()


@router.get("/training")
def matches(room: TheRoom) -> Json:
    """The recent projects that have their videos and something to learn from."""
    require_train_extra()
    listed = (_tagged(room, room.admit(recent.folder)) for recent in touchline.recent_projects())
    return Json([match for match in listed if match and match["tags"]])


def _tagged(room: Room, key: str) -> dict[str, Any] | None:
    with suppress(TouchlineError), room.open(key) as project:
        project.sources.present()
        tags = Counter(one.label for one in project.events if one.status is not Status.PROPOSED)
        reviewed = sum(span.duration for span in project.reviewed())
        return {"key": key, "name": project.name, "tags": tags.most_common(), "reviewed": reviewed}
    return None


@router.post("/training")
def train(
    room: TheRoom, name: Annotated[str, Body()], keys: list[str], objects: Annotated[bool, Body()]
) -> Json:
    if any(task.busy and task.kind == "training" for task in room.tasks.all()):
        raise TouchlineError("a model is being trained already")
    if not (keys and (name := file_name(name))):
        raise TouchlineError("give the model a name, and tick the matches to learn from")
    projects = list(map(room.folder, keys))

    def work(folder: Path) -> str:
        trained = touchline.train_events(projects, folder / "model", objects=objects)
        with whole(out := _free_folder(name)) as draft:
            shutil.copytree(trained.folder, draft, dirs_exist_ok=True)
        model = room.add_model(out)
        room.choose_analysts([*room.analysts(), model])
        return _report(model)

    return Json(room.tasks.start("training", f"Training {name}", None, work))


def _free_folder(name: str) -> Path:
    names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
    folders = (user_data_path("touchline") / "models" / name for name in names)
    return next(folder for folder in folders if not folder.exists())


def _report(model: Model) -> str:
    scores = "; ".join(f"{name}: {score:.0f}" for name, score in model.card.scores.items())
    too_few = ", ".join(map(label_words, model.card.settings["too_few"]))
    return (
        f"“{model.name}” is ready, and is used when you next analyse a match."
        + f" Scores out of 100, on play that it did not learn from: {scores}." * bool(scores)
        + f" Too few tags to learn: {too_few}." * bool(too_few)
    )
