"""A match's stored work: a folder with one SQLite file, and caches that may be deleted."""

from touchline.project.project import Project
from touchline.project.store import is_project

__all__ = ["Project", "is_project"]
