"""The match summary: how often the on-field call stood."""

import os
from collections.abc import Iterable
from pathlib import Path

from touchline.domain.call_summary import CallSummary, Row, summarise, type_of
from touchline.domain.incident import Incident
from touchline.formats.table import csv_text
from touchline.project import Project
from touchline.system.output import StrPath

COLUMNS = (
    *("type", "decided", "calls", "calls_stood", "cards", "cards_stood"),
    *("call_rate", "card_rate", "no_card_share", "yellow_share", "red_share"),
)


def summarise_calls(projects: StrPath | Iterable[StrPath]) -> CallSummary:
    """Set the on-field calls against the decisions, by type of foul, for a match or a season."""
    given = [projects] if isinstance(projects, str | os.PathLike) else projects
    incidents: list[Incident] = []
    for folder in {Path(project).resolve(): project for project in given}.values():
        with Project(folder) as project:
            incidents += project.incidents
    return summarise(incidents)


def summary_csv(project: Project) -> str:
    summary = summarise(project.incidents)
    return csv_text([COLUMNS, *map(_cells, (*summary.rows, summary.total))])


def _cells(row: Row) -> list[object]:
    counts = row.decided, row.called, row.stood, row.cards_called, row.cards_stood
    shares = row.rate, row.card_rate, *row.severities
    return [row.action, *counts, *("" if share is None else f"{share:.3f}" for share in shares)]


def summary_page(project: Project) -> str:
    from touchline.formats.pages import render

    incidents = list(project.incidents)
    return render(
        "summary",
        name=project.name,
        title="The on-field calls, reviewed",
        summary=summarise(incidents),
        incidents=[
            (project.when(one), type_of(one.properties), one) for one in incidents if one.properties
        ],
    )
