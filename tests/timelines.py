"""A project's events as plain values to compare."""

from touchline import Project


def events_of(folder, **options):
    with Project(folder) as project:
        return project.events.listed(**options)


def moments(folder):
    return [(event.label, round(event.time, 3)) for event in events_of(folder)]
