"""A model is a folder: `model.json` says what it is, and its weights lie beside that."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter

from touchline.domain.errors import ModelError
from touchline.system.output import check_output, whole
from touchline.system.paths import StrPath
from touchline.system.records import check_shape, parse_json

FORMAT = 1
CARD_FILE = "model.json"
BUNDLED = Path(__file__).with_name("bundled")

Settings = TypeVar("Settings", bound=BaseModel)


class _AnyCard(BaseModel):
    """All that a card of any format can be trusted to hold."""

    format: int = FORMAT


class ModelCard(_AnyCard):
    """What a model does, how it is fed, what it learnt from and how well it scored."""

    task: str
    description: str
    labels: list[str]
    settings: dict[str, Any] = {}
    training_data: list[str]
    licence: str
    scores: dict[str, float] = {}


@dataclass(frozen=True)
class Model:
    folder: Path
    card: ModelCard

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    def digest(self) -> str:
        """A hash of the card and the weights, for keying what was worked out with them."""
        digest = hashlib.sha256()
        for path in sorted(filter(Path.is_file, self.folder.iterdir())):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def settings(self, shape: type[Settings]) -> Settings:
        """The card's sampling, normalisation and calibration, in the task's own record."""
        source = f"{self.folder}: settings"
        return check_shape(self.card.settings, TypeAdapter(shape), source, ModelError)

    def file(self, name: str) -> Path:
        """A file of this model. Nothing outside its folder is given out."""
        path = (self.folder / name).resolve()
        if not path.is_relative_to(self.folder.resolve()) or not path.is_file():
            raise ModelError(f"{self.folder}: the model has no file {name}")
        return path


def open_model(model: StrPath, task: str | None = None) -> Model:
    """Open a model's folder, or a bundled model by name, and check that it is for `task`."""
    bundled = {folder.name: folder for folder in _bundled_folders()}
    folder = bundled.get(model, Path(model)) if isinstance(model, str) else Path(model)
    path = folder / CARD_FILE
    if not path.is_file():
        raise ModelError(f"{model}: not a model folder, nor a bundled model ({', '.join(bundled)})")
    text = path.read_bytes()
    if (format := parse_json(text, TypeAdapter(_AnyCard), path, ModelError).format) > FORMAT:
        raise ModelError(f"{model}: made by a newer Touchline (format {format}); upgrade")
    card = parse_json(text, TypeAdapter(ModelCard), path, ModelError)
    if task and card.task != task:
        raise ModelError(f"{model}: a model for {card.task}, where one for {task} is needed")
    return Model(folder, card)


def bundled_models() -> list[Model]:
    return [open_model(folder) for folder in _bundled_folders()]


def _bundled_folders() -> list[Path]:
    return sorted(path.parent for path in BUNDLED.glob(f"*/{CARD_FILE}"))


def check_model_output(out: Path, overwrite: bool) -> None:
    """Even on request, a model replaces only another model."""
    if out.exists() and not (out / CARD_FILE).is_file():
        raise ModelError(f"{out}: already exists and is not a model; choose another name")
    check_output(out, overwrite=overwrite)


@contextmanager
def save_model(out: Path, card: ModelCard, *, overwrite: bool = False) -> Iterator[Path]:
    """Give a folder to put the weights in. It appears at `out`, with its card, once complete."""
    check_model_output(out, overwrite)
    with whole(out, overwrite=overwrite) as draft:
        draft.mkdir()
        yield draft
        (draft / CARD_FILE).write_text(card.model_dump_json(indent=1) + "\n", "utf-8")
