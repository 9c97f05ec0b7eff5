"""A project's categories, and the template from which projects without their own take them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from platformdirs import user_data_path
from pydantic import TypeAdapter

from touchline.domain.category import DEFAULT_CATEGORIES, Category, checked
from touchline.project.journal import Edits, Journal
from touchline.system.output import write_text
from touchline.system.records import parse_json


class Categories:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._own = Edits(journal, "categories", list[Category])

    def __iter__(self) -> Iterator[Category]:
        own = self._own.get()
        return iter(_template() if own is None else own)

    def named(self, label: str) -> Category:
        """A label that has no category gets the usual lead and lag."""
        wanted = label.strip().casefold()
        return next((one for one in self if one.label.casefold() == wanted), Category(label))

    def save(self, categories: Iterable[Category]) -> None:
        """Replace the list. Events that were tagged keep their labels."""
        with self._journal.transaction():
            self._own.put(checked(categories))
            self._journal.describe("Change the categories")

    def keep_as_template(self) -> None:
        """Make these the categories of this user's every project that has no list of its own."""
        text = TypeAdapter(list[Category]).dump_json(list(self), indent=1).decode()
        write_text(_template_path(), text + "\n", overwrite=True)


def _template_path() -> Path:
    return user_data_path("touchline") / "categories.json"


def _template() -> Iterable[Category]:
    if not (path := _template_path()).is_file():
        return DEFAULT_CATEGORIES
    return checked(parse_json(path.read_bytes(), TypeAdapter(list[Category]), path))
