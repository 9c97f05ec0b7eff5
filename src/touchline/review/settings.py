"""What the reviewer has chosen for the room as a whole. It outlasts a restart."""

import threading
from dataclasses import dataclass, replace
from typing import Any

from platformdirs import user_config_path
from pydantic import TypeAdapter

from touchline.domain.errors import TouchlineError
from touchline.system.output import write_text
from touchline.system.records import parse_json


@dataclass(frozen=True)
class Settings:
    """Choices that hold for every project.

    Attributes:
        blind: Withhold the suggestion and the ground truth until the reviewer has decided.
        models: The folders of the reviewer's own models, of any task.
        judge: The one of `models` that judges fouls, or None for the bundled starter.
        analysts: Those of `models` that come ticked for the next analysis.
    """

    blind: bool = False
    models: tuple[str, ...] = ()
    judge: str | None = None
    analysts: tuple[str, ...] = ()


class StoredSettings:
    def __init__(self) -> None:
        self._file = user_config_path("touchline") / "review.json"
        self._shape, self._lock = TypeAdapter(Settings), threading.Lock()
        text = self._file.read_bytes() if self._file.exists() else b"{}"
        self.now: Settings = parse_json(text, self._shape, self._file, TouchlineError)

    def change(self, **changes: Any) -> None:
        with self._lock:
            changed = replace(self.now, **changes)
            write_text(self._file, self._shape.dump_json(changed).decode(), overwrite=True)
            self.now = changed
