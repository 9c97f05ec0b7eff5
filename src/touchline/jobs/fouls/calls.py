"""The match summary: how often the on-field call stood."""

from touchline.domain.call_summary import CallSummary, Row, summarise, type_of
from touchline.domain.incident import Incident
from touchline.formats.table import csv_text
from touchline.project import Project
from touchline.system.paths import Paths, as_paths

COLUMNS = (
    *("type", "decided", "calls", "calls_stood", "cards", "cards_stood"),
    *("call_rate", "card_rate", "no_card_share", "yellow_share", "red_share"),
)


def summarise_calls(projects: Paths) -> CallSummary:
    """Set the on-field calls against the decisions, by type of foul, for a match or a season."""
    incidents: list[Incident] = []
    for folder in {path.resolve(): path for path in as_paths(projects)}.values():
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
