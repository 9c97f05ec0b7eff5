"""Seeded property tests: what a format can hold comes back from it, whatever the user typed."""

import csv
import io
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from timelines import events_of

from touchline import Project, export, import_events
from touchline.domain.labels import SOCCERDB_NAMES, SOCCERNET_NAMES, own_label
from touchline.domain.tag import details_of
from touchline.formats.table import protected, unprotected
from touchline.formats.times import parse_time

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=12)
PIECES = [*"=+-@'\",;|<>&\\/\t\n aü⚽1", "]]>", "time", "Score", "detail:", "head", "&amp;"]
texts = st.lists(st.sampled_from(PIECES), max_size=5).map("".join).map(str.strip)


def rows(labels):
    """Events by the minute in which they lie: label, three times in milliseconds, note, details."""
    times = st.tuples(*[st.integers(0, 59_999)] * 3).map(sorted)
    details = st.lists(st.tuples(texts, texts), max_size=3).map(details_of)
    return st.dictionaries(st.integers(0, 99), st.tuples(labels, times, texts, details), max_size=6)


def round_trip(format, listed, new_project):
    with Project(new_project()) as project, project.transaction():
        for minute, (label, times, note, details) in listed.items():
            start, time, end = (60 * minute + ms / 1000 for ms in times)
            event = project.events.add(label, time, start, end, note)
            project.events.put(replace(event, details=details))
    export(project.folder, format, file := project.folder.with_name("exported"))
    import_events(other := new_project(), file)
    assert import_events(project.folder, file).known == len(listed)
    assert import_events(other, file).known == len(listed)
    return list(zip(events_of(project.folder), events_of(other), strict=True))


@pytest.mark.parametrize("format", ["json", "csv", "sportscode", "osl"])
@seeded
@given(listed=rows(texts.filter(bool)))
def test_events_come_back_whole(format, listed, new_project):
    for sent, back in round_trip(format, listed, new_project):
        assert (back.label, back.note, back.details) == (sent.label, sent.note, sent.details)
        assert [back.start, back.time, back.end] == pytest.approx([sent.start, sent.time, sent.end])


@pytest.mark.parametrize("format", ["soccernet", "soccernet-results"])
@seeded
@given(listed=rows(st.sampled_from(list(SOCCERNET_NAMES))))
def test_soccernet_keeps_labels_and_moments(format, listed, new_project):
    for sent, back in round_trip(format, listed, new_project):
        assert (back.label, back.time) == (sent.label, pytest.approx(sent.time))


@seeded
@given(listed=rows(st.sampled_from(list(SOCCERDB_NAMES))))
def test_soccerdb_keeps_classes_and_whole_seconds(listed, new_project):
    for sent, back in round_trip("soccerdb", listed, new_project):
        assert back.label == own_label(SOCCERDB_NAMES[sent.label])
        assert 0 <= sent.start - back.start < 1 and 0 <= back.end - sent.end < 1


@settings(seeded, max_examples=200)
@given(texts)
def test_no_cell_is_a_formula_and_each_comes_back(text):
    assert not protected(text).startswith(tuple("=+-@"))
    assert unprotected(protected(text)) == text


def test_no_heading_or_detail_is_a_formula(load, empty):
    load("label,time,=a\n@b,5,+c\n")
    header, row = csv.reader(io.StringIO(export(empty, "csv")))
    assert (header[-1], row[0], row[-1]) == ("'=a", "'@b", "'+c")


@settings(seeded, max_examples=100)
@given(st.integers(0, 200_000))
def test_every_spelling_of_a_time_is_the_same(tenths):
    minutes, seconds = divmod(tenths / 10, 60)
    hours, rest = divmod(int(minutes), 60)
    spellings = (
        f"{tenths / 10}",
        f"{tenths / 10:,.1f}",
        f"{minutes:.0f}:{seconds:04.1f}",
        f"{hours}:{rest:02}:{seconds:04.1f}",
    )
    for text in spellings:
        continental = text.translate(str.maketrans(".,", ",."))
        assert [parse_time(text), parse_time(continental, ",")] == pytest.approx([tenths / 10] * 2)
