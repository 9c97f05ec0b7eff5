"""The three sources of labelled video, their segments and their splits."""

import json
import pickle
import shutil
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import touchline as run
from tabletop import Tabletop
from tagged import broadcasts, tagged_project

from touchline import Project, read_labelled
from touchline.domain.analysis import Analysis, FootageKind
from touchline.domain.errors import DataError
from touchline.domain.event import Event
from touchline.domain.span import Span
from touchline.events.data.labelled import BACKGROUND, LabelledVideo
from touchline.events.data.segments import balance, segments_of
from touchline.events.data.stored_boxes import stored_boxes
from touchline.formats.soccerdb_segments import COLUMNS, Highlight
from touchline.jobs.events.data import training_data

MATCH = "spain_laliga/2015-2016/2015-08-29 - 23-30 Real Madrid 5 - 0 Betis"
ROWS = [
    "a,x_1.mkv,00:00:00,00:00:10,00:00:02,00:00:05,0,0",
    "b,x_1.mkv,00:00:10,00:00:28,00:00:16,00:00:22,3 10,3",
    "c,x_1.mkv,00:00:40,00:00:50,00:00:40,00:00:50,3 10,1",
    "d,x_2.mkv,00:00:00,00:00:09,00:00:04,00:00:04,9,2",
    "e,own.mp4,00:00:00,00:00:09,00:00:01,00:00:07,9,0",
    "f,withheld.mp4,00:00:00,00:00:09,00:00:01,00:00:07,6,0",
]


def small_soccerdb(folder, train="abcd", valid="e", rows=ROWS):
    """Its videos are only names: nothing here decodes them."""
    (folder / "net" / MATCH).mkdir(parents=True)
    for name in (f"net/{MATCH}/1_224p.mkv", f"net/{MATCH}/2_720p.mkv", "own.mp4", "withheld.mp4"):
        (folder / name).write_text(name)
    (folder / "seg_info.csv").write_text("\n".join([",".join(COLUMNS), *rows]))
    (folder / "train_seg_key.csv").write_text("\n".join(train))
    (folder / "val_seg_key.csv").write_text("\n".join(valid))
    names = [f"x_{half}.mkv,{MATCH}/{half}.mkv" for half in (1, 2)]
    header = "SoccerDB Name,SoccerNet Name"
    (folder / "SoccerDB2SoccerNet.csv").write_text("\n".join([header, *names, "own.mp4,"]))
    return folder


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    return [Tabletop(seed, 40, (32, 18)).write(folder / f"{seed}.mp4") for seed in range(2)]


def tags(label, *times):
    return [Event(time - 1, time + 1, label, time) for time in times]


def test_soccerdb_is_read_with_its_lists_and_soccernets_videos(tmp_path):
    first, second, own, withheld = read_labelled(small_soccerdb(tmp_path))
    assert [video.split for video in (first, second, own, withheld)] == [
        *("train", "train", "valid", "test")
    ]
    assert first.match == second.match == MATCH
    assert [video.paths[0].name for video in (first, second)] == ["1_224p.mkv", "2_720p.mkv"]
    assert first.events == (Event(16, 22, "shot", 19), Event(16, 22, "goal", 19))
    assert first.known == (Span(0, 28), Span(40, 50))
    assert [(replay.start, replay.end) for replay in first.replays] == [(40, 50)]
    plain, live, playback, foul = segments_of([first, second])
    assert [s.highlight for s in (plain, live, playback, foul)] == [0, 3, 1, 2]
    assert playback.is_replay and playback.labels == live.labels == {"shot", "goal"}
    assert foul.events[0].duration == 1
    assert plain.targets([BACKGROUND, "goal"]).tolist() == [1, 0]
    assert live.targets([BACKGROUND, "goal", "foul"]).tolist() == [0, 1, 0]


def test_training_leaves_out_test_matches_and_counts_rare_labels(tmp_path):
    extra = "g,x_2.mkv,00:00:20,00:00:29,00:00:22,00:00:26,9,0"
    data = training_data(small_soccerdb(tmp_path, "abcdg", rows=[*ROWS, extra]), least=2)
    assert [video.name for video in data.train + data.valid] == ["x_1.mkv", "x_2.mkv", "own.mp4"]
    assert (data.counts, data.too_few) == ({"foul": 2}, {"goal": 1, "shot": 1})
    with pytest.raises(DataError, match="needs 5 examples to be learnt; foul has 2, goal has 1"):
        training_data(tmp_path)


@pytest.mark.parametrize(
    ("train", "valid", "message"),
    [
        ("abc", "d", "both sides of the split: x_1.mkv is for training, and x_2.mkv for valid"),
        ("ab", "c", "of x_1.mkv, line 2 is for training, and line 4 for validation"),
        ("abcd", "ea", "val_seg_key.csv: line 2: a is in both key lists"),
        ("abcd", "", "val_seg_key.csv: lists no segment"),
        ("abcd", "yz", "val_seg_key.csv: line 1: names no segment"),
    ],
)
def test_a_bad_split_is_refused(tmp_path, train, valid, message):
    with pytest.raises(DataError, match=message):
        training_data(small_soccerdb(tmp_path, train, valid), least=1)


def test_bad_rows_are_named_by_line(tmp_path):
    small_soccerdb(tmp_path, rows=[*ROWS[:2], ROWS[2].replace("3 10", "11")])
    with pytest.raises(DataError, match=r"seg_info\.csv: line 4: cls_id"):
        read_labelled(tmp_path)
    small_soccerdb(other := tmp_path / "other")
    (other / "SoccerDB2SoccerNet.csv").write_text("SoccerDB Name;SoccerNet Name\n\nx_1.mkv;1.mkv")
    with pytest.raises(DataError, match=r"line 3: '1\.mkv' is not league/season/match"):
        read_labelled(other)


def test_key_lists_are_read_as_spreadsheets_save_them(tmp_path):
    small_soccerdb(tmp_path)
    (tmp_path / "val_seg_key.csv").write_text(";Seg ID;note\r\n\r\n0; e ;seen\r\n", "utf-16")
    assert [video.name for video in read_labelled(tmp_path, split="valid")] == ["own.mp4"]


def test_missing_videos_are_left_out_or_asked_for(tmp_path, caplog):
    small_soccerdb(labels := tmp_path / "labels")
    shutil.move(labels / "net", tmp_path / "elsewhere")
    assert len(read_labelled(labels)) == 2
    assert "2 of 4 videos are not found" in caplog.text
    with pytest.raises(DataError, match="name their folder with --videos"):
        read_labelled(labels, split="train")
    assert len(read_labelled(labels, split="train", videos=tmp_path)) == 2


def test_soccernets_videos_may_lie_in_a_tree_beside_its_labels(tmp_path):
    (small_soccerdb(tmp_path) / "labels" / MATCH).mkdir(parents=True)
    assert [video.paths[0].name for video in read_labelled(tmp_path, split="train")] == [
        *("1_224p.mkv", "2_720p.mkv")
    ]


def test_a_video_is_not_taken_for_its_namesake(tmp_path):
    def table(*names):
        rows = [f"{name},{name},00:00:00,00:00:09,00:00:01,00:00:07,9,0" for name in names]
        (tmp_path / "seg_info.csv").write_text("\n".join([",".join(COLUMNS), *rows]))

    for folder in ("april", "may"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "1.mp4").write_text(folder)
    table("may/1.mp4", "april/1.mp4", "june/1.mp4")
    assert [video.paths[0].read_text() for video in read_labelled(tmp_path)] == ["may", "april"]
    table("1.mp4")
    with pytest.raises(DataError, match=r"1\.mp4: may be .*april.* or .*may"):
        read_labelled(tmp_path)
    (video,) = read_labelled(tmp_path, videos=tmp_path / "may")
    assert video.paths[0].read_text() == "may"


def test_rows_past_the_end_of_their_video_are_no_examples(videos, tmp_path, caplog):
    rows = [f"{n},0.mp4,00:0{n}:10,00:0{n}:20,00:0{n}:12,00:0{n}:16,9,0" for n in range(3)]
    (tmp_path / "seg_info.csv").write_text("\n".join([",".join(COLUMNS), *rows]))
    (video,) = read_labelled(tmp_path, videos=videos[0].parent)
    assert [segment.id for segment in segments_of([video])] == ["0"]
    assert (len(video.events), video.known) == (1, (Span(10, 20),))
    assert "ends at 0:40, but is labelled up to 2:20" in caplog.text
    (tmp_path / "seg_info.csv").write_text("\n".join([",".join(COLUMNS), *rows[1:]]))
    with pytest.raises(DataError, match="past the end of its videos"):
        read_labelled(tmp_path, videos=videos[0].parent)


def test_a_part_of_soccernet_is_read_with_the_lists_of_all(tmp_path, caplog):
    goal = {"gameTime": "1 - 00:20", "position": "20000", "label": "Goal"}
    for match in ("a/b/listed", "a/b/stray"):
        (tmp_path / match).mkdir(parents=True)
        (tmp_path / match / "Labels-v2.json").write_text(json.dumps({"annotations": [goal]}))
    (tmp_path / "splits.json").write_text(json.dumps({"train": ["a/b/absent", "a/b/listed"]}))
    assert [video.match for video in read_labelled(tmp_path, need_videos=False)] == ["a/b/listed"]
    assert "without labels are left out (1), such as a/b/absent" in caplog.text
    assert "without a split are left out (1), such as a/b/stray" in caplog.text


def test_a_list_of_tags_is_to_be_imported_first(tmp_path):
    (tmp_path / "tags.csv").write_text("label,time\ngoal,12\n")
    with pytest.raises(DataError, match="touchline import"):
        read_labelled(tmp_path / "tags.csv")
    table = (small_soccerdb(tmp_path) / "seg_info.csv").rename(tmp_path / "renamed.csv")
    assert len(read_labelled(table)) == 4


def test_a_match_in_which_a_common_label_was_not_tagged_is_named(videos, tmp_path, caplog):
    tagged_project(tmp_path / "a", videos[0], tags("press", *range(3, 38, 5)) + tags("goal", 20))
    tagged_project(tmp_path / "b", videos[1], tags("corner", 5))
    training_data(tmp_path, least=1, hold_out=False)
    (said,) = caplog.messages
    assert said.startswith(f"{tmp_path / 'b'}: has no 'press'")


def test_stored_boxes_are_those_of_the_moment(soccerdb):
    (video,) = read_labelled(soccerdb, split="valid")
    segment = pickle.loads(pickle.dumps(segments_of([video])[3]))
    (boxes,) = stored_boxes(segment, [segment.span.start], (256, 144))
    true = broadcasts()[3].boxes(segment.span.start)
    assert len(true) > 3 and boxes.kind.tolist() == true.kind.tolist()
    assert np.abs(boxes.xyxy - 2 * true.xyxy).max() <= 2
    assert stored_boxes(segment._replace(id="another"), [0], (256, 144)) is None


def test_real_soccernet_labels_are_cut_without_splitting_an_event(soccernet, tmp_path):
    match = json.loads((soccernet / "splits.json").read_text("utf-8"))["every_shot_labelled"][0]
    shutil.copytree(next(soccernet.glob(f"**/{match}")), tmp_path / match)
    (tmp_path / "splits.json").write_text(json.dumps({"train": [match]}))
    halves = read_labelled(tmp_path, need_videos=False)
    rows = json.loads((tmp_path / match / "Labels-v2.json").read_bytes())["annotations"]
    segments = segments_of(halves)
    live = [event for segment in segments if not segment.is_replay for event in segment.events]
    assert len(live) == sum(row["visibility"] != "not shown" for row in rows)
    assert all(3 - 1e-6 <= segment.span.duration <= 30 + 1e-6 for segment in segments)
    assert {segment.highlight for segment in segments} >= set(Highlight) - {Highlight.GOAL}
    (tmp_path / match / "Labels-cameras.json").unlink()
    assert {s.highlight for s in segments_of(read_labelled(tmp_path, need_videos=False))} == {None}


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.floats(0, 260), st.floats(0, 40)), max_size=10),
    st.floats(0, 150),
    st.floats(150, 300),
)
def test_segments_hold_whole_events_and_only_reviewed_background(bounds, first, last):
    events = tuple(Event(start, start + length, "a", start) for start, length in bounds)
    segments = segments_of([LabelledVideo("v", "v", (), 300, events, (Span(first, last),))])
    assert Counter(event for segment in segments for event in segment.events) == Counter(events)
    assert all(a.span.end <= b.span.start + 1e-5 for a, b in pairwise(segments))
    for segment in segments:
        span, own = segment.span, segment.events
        assert all(span.overlap(event) < 1e-5 for event in events if event not in own)
        reach = max(e.end for e in own) - min(e.start for e in own) + 3 if own else 0
        assert 3 - 1e-6 <= span.duration <= max(30, reach) + 1e-6
        assert own or (first <= span.start and span.end <= last)


def test_rare_labels_are_drawn_as_often_as_common_ones():
    chances = balance([[]] * 900 + [["shot"]] * 97 + [["penalty"]] * 3)
    assert np.add.reduceat(chances, [0, 900, 997]) == pytest.approx([1 / 3] * 3)


def test_only_a_persons_decisions_are_examples(videos, tmp_path, caplog):
    folder = tagged_project(tmp_path / "a", videos[0], tags("Press", 5), reviewed=[])
    proposals = [
        Event(t - 1, t + 1, label, t, 0.9) for label, t in zip("xyz", (12, 22, 32), strict=True)
    ]
    with Project(folder) as project:
        project.save_analysis(Analysis(FootageKind.UNEDITED, events=tuple(proposals)))
        project.events.accept("x@12.00")
        project.events.reject("y@22.00")
    with pytest.raises(DataError, match=r"no stretch is reviewed.*touchline reviewed"):
        training_data(folder, least=1)
    assert "0:30 of 0:40 is reviewed" in run("reviewed", folder, "--from", "0:10")
    (video,) = training_data(folder, least=1).train
    assert "open proposals in reviewed stretches (1)" in caplog.text
    assert [event.label for event in video.events] == ["Press", "x"]
    background = [segment.span for segment in segments_of([video]) if not segment.events]
    assert any(span.holds(22) for span in background)
    assert not any(span.start < 10 or span.holds(32) for span in background)


def test_one_label_in_two_spellings_is_learnt_as_one(videos, tmp_path):
    tagged_project(tmp_path / "a", videos[0], tags("High Press", 5, 15, 25) + tags("Goal", 30))
    tagged_project(tmp_path / "b", videos[1], tags("high press", 5, 15) + tags("goal", 30))
    data = training_data(tmp_path, hold_out=False)
    assert (data.counts, data.too_few) == ({"High Press": 5}, {"Goal": 2})
    assert training_data(tmp_path, labels=["GOAL"], least=1).labels == ["Goal"]
    with pytest.raises(DataError, match="nothing is tagged 'corner'"):
        training_data(tmp_path, labels=["corner"])


def test_the_same_footage_in_two_projects_is_one_match(videos, tmp_path):
    copy = shutil.copy(videos[0], tmp_path / "copy.mp4")
    first, again, other = (
        tagged_project(tmp_path / name, video, tags("press", 5, 15))
        for name, video in (("a", videos[0]), ("b", copy), ("c", videos[1]))
    )
    with pytest.raises(DataError, match="one match is on both sides"):
        training_data([first, other], valid=again, least=1)
    data = training_data([first, other, again], least=1)
    assert [video.name for video in data.valid] == [str(first), str(again)]
    assert training_data([first, again], least=1).counts == {"press": 2}
