"""Lists of events as people really save them."""

import pytest
from timelines import events_of, moments

from touchline import TouchlineError
from touchline.domain.tag import MOST_EVENTS

CLEAN = "label,time\ngoal,754.2\nyellow-card,3754\n"
SAVED = {
    "semicolons": "label;time\ngoal;754,2\nyellow-card;3754\n",
    "quoted commas": 'label,time\ngoal,"754,2"\nyellow-card,"3.754"\n',
    "thousands": 'label,time\ngoal,754.2\nyellow-card,"3,754.0"\n',
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "letter case": " TIME , Event \n754.2, GOAL\n3754 , Yellow Card",
    "empty rows": "\n,,\nlabel,time,,\n\ngoal,754.2,,\n,,\nyellow_card,3754\n\n",
    "title": 'sep=;\n"Cup" final, 3 May: time, goals\n\nlabel;time\ngoal;754.2\nyellow-card;3754\n',
    "joined": "label,time\ngoal,754.2\nlabel,time\nyellow-card,3754\n",
    "minutes": "label,time\ngoal,12:34.2\nyellow-card,62:34\n",
    "hours": "label;time\ngoal;0:12:34,2\nyellow-card;01:02:34\n",
    "units": "label,time\ngoal,754.2 s\nyellow-card,1h02m34s\n",
    "halves": "label,gameTime\nGoal,1 - 12:34.2\nYellow card,2 - 12:34\n",
    "half column": "Half,Time (s),Label\n1st,754.2,goal\n2,754,yellow-card\n",
    "milliseconds": "label,time_ms\ngoal,754200\nyellow-card,3754000\n",
    "bounds": "code,Start time,End time\ngoal,750.2,758.2\nyellow-card,3750,3758\n",
    "durations": "Row,Start,Duration\ngoal,750.2,8\nyellow-card,3750,8\n",
    "files": "file,label,time\n1_224p.mp4,goal,754.2\nC:\\x\\2 #Ü.mov,yellow-card,754\n",
    "mac names": "file,label,time\n1_224p,goal,754.2\n2 #u\u0308.mp4,yellow-card,754\n",
    "match score": "label,time,score,status\ngoal,754.2,1-0,done\nyellow-card,3754,1-0,\n",
}


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_list_gives_the_same_as_a_clean_one(name, load, empty):
    assert load(SAVED[name]).added == 2
    assert moments(empty) == [("goal", 754.2), ("yellow-card", 3754)]
    assert (load(CLEAN).known, len(moments(empty))) == (2, 2)


WRONG = {
    "goal,754,2": "line 3: has more cells",
    "goal,": "line 3: has no time",
    "Total,10": "line 3: is a row of totals",
    ",12": "line 3: has no label",
    "goal,45+2": "line 3: '45+2' is not a time",
    "goal,12'": 'line 3: "12\'" is not a time',
    "goal,12:75": "line 3: '12:75' is not a time",
    "goal,00:12:34:05": "line 3: '00:12:34:05' is not a time",
    "goal,nan": "line 3: 'nan' is not a time",
    "goal,1e999": "line 3: '1e999' is not a time",
    "goal,-3": "line 3: 'goal' at -0:03 is before the recording",
    "goal,12:34:00": "line 3: 'goal' at 12:34:00 is past the end of the recording at 1:40:00; a s",
    "goal,1 - 55:00": "line 3: 'goal' at 55:00 is past the end of half 1",
    "goal,3 - 5:00": "line 3: is in half 3, whose start is not known",
    '"goal,5\nfoul,6': "line 3: a quotation mark is not closed",
}


@pytest.mark.parametrize("row", WRONG)
def test_a_wrong_row_is_named_and_nothing_is_imported(row, load, empty):
    with pytest.raises(TouchlineError) as refusal:
        load(f"label,time\nfoul,10\n{row}\n")
    assert f"list.csv: {WRONG[row]}" in str(refusal.value)
    assert moments(empty) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("label;time\ngoal;1,234\n", "line 2: '1,234' may be 1.234 or 1234 seconds"),
        ("label,time,TIME\ngoal,1,2\n", "line 1: two columns are called time"),
        ("label,minute\ngoal,12\n", "no line names a label column and a time"),
        ("label,half,time\ngoal,2,46:10\n", "line 2: all times of half 2 are past 45:00"),
        ("label,half,time\ngoal,1,5\nfoul,,6\n", "line 3: does not say which half"),
        ("label,start,end\ngoal,9,5\n", "line 2: ends at 5 s, before it starts"),
        ("label,time,start,end\ngoal,1,5,9\n", "line 2: its time, 1 s, is not from 5 to 9"),
        ("label,time,status\ngoal,5,added\ngoal,9,acepted\n", "line 3: the status 'acepted'"),
        ('label,time,note\ngoal,5,"a\nb"\ngoal,x\n', "line 4: 'x' is not a time"),
        ("label,time\nFreistoß,5\n".encode("cp1252"), "line 2: not UTF-8"),
        (b"PK\x03\x04sheet", "is a workbook"),
        (b"", "is empty"),
        ('{"a": 1}', "is JSON, but no list of events"),
        ('{"data": [{"events": [{"label": "a"}]}]}', "sample 1, event 1: position_ms"),
        ('{"annotations": [{"label": "Goal"}]}', "annotation 1: needs a gameTime"),
        ('{"annotations": [{"label": "Main", "change_type": ""}]}', "is a camera's shot"),
        ("<html/>", "not a Sportscode timeline"),
        ("<file><ALL_INSTANCES>\n<instance/>", "not valid XML"),
        ("<file>\n<instance><code>a</code></instance></file>", "line 2: the instance has no <st"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><file>&b;</file>', "declares XML entities"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(content, cause, load):
    with pytest.raises(TouchlineError) as refusal:
        load(content)
    assert cause in str(refusal.value)


def test_other_numbers_or_the_recordings_length_settle_a_doubtful_one(load, empty):
    load("label;time\na;1,234\nb;2,5\n")
    load("label;time\nc;12,345\n")
    assert moments(empty) == [("a", 1.234), ("b", 2.5), ("c", 12.345)]


def test_further_columns_are_kept_and_tell_two_events_of_one_moment_apart(load, empty):
    load("label,time,Player,Comment\nsubstitution,60:00,Müller,hurt\nsubstitution,60:00,07,\n")
    assert {(event.details, event.note) for event in events_of(empty)} == {
        ((("Player", "Müller"),), "hurt"),
        ((("Player", "07"),), ""),
    }


def test_too_many_rows_or_bytes_are_refused(load, empty):
    with pytest.raises(TouchlineError, match="over 100,000 events"):
        load("label,time\n" + "a,1\n" * (MOST_EVENTS + 1))
    with pytest.raises(TouchlineError, match="over 50 MB"):
        load(bytes(50_000_001))
    with pytest.raises(TouchlineError, match="line 2: is over 100,000 characters"):
        load("label,time\n" + "," * 200_000)
    with pytest.raises(TouchlineError, match="over 1,000,000 lists"):
        load('{"data": [' + "[]," * 1_000_000)
    assert moments(empty) == []
