"""`evaluate` on files of predictions, which needs the labels and no video."""

import json

import numbered
import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import average_precision_score
from support import refusal
from support import touchline as run
from tagged import tagged_project

import touchline
from touchline import evaluate_events, evaluate_proposals, evaluate_replays
from touchline.domain.analysis import Analysis, FootageKind
from touchline.domain.event import Event
from touchline.metrics.curve_plot import Curve, Panel, plot_curves

SEGMENTS = """\
seg_id,video_name,start_time,end_time,event_start_time,event_end_time,cls_id,highlight_cls
a,one.mp4,00:00:00,00:00:20,00:00:00,00:00:20,0,0
b,one.mp4,00:00:20,00:00:40,00:00:25,00:00:35,3 10,3
c,one.mp4,00:00:40,00:00:50,00:00:40,00:00:50,3 10,1
d,one.mp4,00:00:50,00:01:10,00:01:00,00:01:04,3,0
e,one.mp4,00:01:10,00:01:20,00:01:10,00:01:20,0,0
f,one.mp4,00:01:20,00:01:30,00:01:22,00:01:26,2,0
t,two.mp4,00:00:00,00:00:20,00:00:05,00:00:10,9,0
"""
LABELS = ["background", "card", "shot", "goal", "replay"]
TRUTH = np.array(
    [[int(c) for c in row] for row in ["10000", "00110", "00111", "00100", "10000", "01000"]]
)
SCORES = np.random.default_rng(1).random(TRUTH.shape).round(3)
ROWS = [
    (id, label, score)
    for id, scores in zip("abcdef", SCORES, strict=True)
    for label, score in zip(LABELS, scores, strict=True)
]
LONG = "seg_id,label,score\n" + "".join(f"{id},{label},{score}\n" for id, label, score in ROWS)
WIDE = "seg_id,Background,Red/Yellow Card,Shot,GOAL,highlight\n" + "".join(
    f"{id},{','.join(map(str, row))}\n" for id, row in zip("abcdef", SCORES, strict=True)
)
SPANS = "video,label,start,end,score\n"


@pytest.fixture
def data(tmp_path):
    (folder := tmp_path / "soccerdb").mkdir()
    (folder / "seg_info.csv").write_text(SEGMENTS)
    (folder / "val_seg_key.csv").write_text("\n".join("abcdef"))
    (folder / "train_seg_key.csv").write_text("t")
    return folder


@pytest.fixture
def saved(tmp_path):
    def save(text, name="p.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return save


def precisions(scores):
    return {label: score.average_precision for label, score in scores.labels.items()}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (LONG, "utf-8"),
        (LONG + LONG.replace("shot", "Shot.") + "t,shot,0.5\n", "utf-8"),
        (WIDE, "utf-8-sig"),
        ("Run 3\n\n" + WIDE.replace(",", ";").replace(".", ","), "utf-16"),
    ],
)
def test_tables_6_8_and_9_are_scikit_learns(data, saved, text, encoding):
    wanted = 100 * average_precision_score(TRUTH, SCORES, average=None)
    path = saved(text, encoding=encoding)
    (events,) = evaluate_events(data, predictions=path).rows
    assert precisions(events.recognition) == pytest.approx(
        dict(zip(LABELS, wanted[:4], strict=False))
    )
    (replays,) = evaluate_replays(data, predictions=path).rows
    assert replays.highlights.mean == pytest.approx(wanted[4])
    assert replays.recognition.mean == pytest.approx(wanted[:4].mean())


def test_a_file_gains_nothing_by_leaving_out_labels_or_segments(data, saved):
    (row,) = evaluate_events(data, predictions=saved("seg_id,cls_id,score\nf,2,0.9\n")).rows
    wanted = {"background": 40, "card": 100, "shot": 50, "goal": 100 / 3}
    assert precisions(row.recognition) == pytest.approx(wanted)
    assert row.unanswered == 5


def test_table_7_is_the_same_from_activitynets_json(data, saved):
    table = "seg_id,start,end,score\nb,25,35,0.9\nc,0:40,0:45,0.5\nd,50,52,0.5\nf,82,86,0.1\n"
    results = {"b": (5, 15), "c": (0, 5), "d": (0, 2), "f": (2, 6)}
    document = {"results": {id: [{"segment": at, "score": 0.5}] for id, at in results.items()}}
    files = saved(table), saved(json.dumps(document), "p.json")
    for row in evaluate_proposals(data, predictions=files).rows:
        assert row.proposals.recall[1] == pytest.approx(100 * (2 + 0.2 + 0 + 1) / 6)
        assert row.detection is None


def test_a_timeline_is_scored_on_live_events_and_cut_into_segments(data, saved):
    found = ["Shots on target,25,35,0.9", "shot-off-target,41,49,0.8", "shot,60,64,0.7"]
    found += ["goal,25,30.5,0.6", "goal,200,210,1", "replay,40,55,0.9"]
    path = saved(SPANS + "".join(f"one,{row}\n" for row in found))
    (row,) = evaluate_events(data, predictions=path).rows
    # The second shot is a playback. No one has labelled the time of the second goal.
    wanted = {"card": 0, "shot": 100 * (1 + 2 / 3) / 2, "goal": 60}
    assert precisions(row.whole_matches) == pytest.approx(wanted)
    assert precisions(row.recognition)["shot"] == 100
    (live,) = evaluate_events(data, predictions=path, live=True).rows
    assert precisions(live.recognition)["goal"] == 100 > precisions(row.recognition)["goal"]
    assert evaluate_replays(data, predictions=path).rows[0].highlights.mean == 100


def test_in_a_project_only_reviewed_stretches_count(tmp_path, saved):
    video = numbered.write(tmp_path / "a.mp4", list(range(30)))
    tags = [Event(2, 6, "High press", 4), Event(22, 26, "High press", 24)]
    project = tagged_project(tmp_path / "club", video, tags, reviewed=[(0, 15)])
    path = saved("label,start,end,score\nhigh press,16,20,0.9\nhigh press,2,6,0.5\n")
    (row,) = evaluate_events(project, predictions=path).rows
    assert precisions(row.whole_matches) == {"High press": 100}


def test_false_alarms_count_though_the_project_has_them_as_open_proposals(tmp_path, saved, caplog):
    video = numbered.write(tmp_path / "a.mp4", list(range(30)))
    project = tagged_project(tmp_path / "club", video, [Event(2, 6, "press", 4)])
    path = saved("label,start,end,score\npress,20,24,0.9\npress,2,6,0.5\n")
    before = evaluate_events(project, predictions=path)
    with touchline.Project(project) as opened:
        false_alarm = Event(20, 24, "press", 22, 0.9)
        opened.save_analysis(Analysis(FootageKind.UNEDITED, events=(false_alarm,)))
    after = evaluate_events(project, predictions=path)
    assert after.rows[0].whole_matches.mean == before.rows[0].whole_matches.mean == 50
    assert after.segments == before.segments
    assert "(1) count as no event" in caplog.text


def test_a_project_without_background_gets_no_score(tmp_path, saved):
    video = numbered.write(tmp_path / "a.mp4", list(range(30)))
    project = tagged_project(tmp_path / "club", video, [Event(2, 6, "press", 4)], reviewed=[])
    path = saved("label,start,end,score\npress,20,24,0.9\npress,2,6,0.5\n")
    with pytest.raises(touchline.TouchlineError, match="touchline reviewed"):
        evaluate_events(project, predictions=path)


def test_the_best_proposal_of_each_segment_is_scored_where_their_numbers_differ(data, saved):
    right = "seg_id,start,end,score\nb,25,35,0.9\nc,40,50,0.9\nd,60,64,0.9\nf,82,86,0.9\n"
    assert "best N" not in run("evaluate", "proposals", data, "--predictions", saved(right))
    path = saved(right + "f,80,81,0.1\n")
    (row,) = evaluate_proposals(data, predictions=path).rows
    # ActivityNet's rule keeps four fifths of each segment's proposals, rounded down.
    assert row.proposals.recall[1] == pytest.approx(100 / 6)
    assert row.proposals.recall_of_best[1] == 100
    assert "best N" in run("evaluate", "proposals", data, "--predictions", path)


def test_accented_letters_are_not_plotted_as_boxes():
    def plotted(name):
        return plot_curves([Panel(name, 1, ("x", "y"), "AP", {name: Curve(50, [100, 0])})])

    assert plotted("Pressão à Évian") == plotted("Pressao a Evian") != plotted("Press?o ? ?vian")


def test_the_command_prints_rows_counts_and_curves(data, saved, tmp_path):
    files = [
        word
        for text, name in ((LONG, "a.csv"), (WIDE, "b.csv"))
        for word in ("--predictions", saved(text, name).name)
    ]
    lines = run("evaluate", "events", data, *files, "--plot", "c.png", cwd=tmp_path).splitlines()
    rows = [line.split() for line in lines if line.startswith(("a.csv", "b.csv", "Examples"))]
    assert rows[0][1:] == rows[1][1:] and rows[0][1].endswith("*")
    assert rows[2] == ["Examples", "2", "1", "3", "2"]
    assert any("Table 6" in line for line in lines)
    colours = {colour for _, colour in Image.open(tmp_path / "c.png").getcolors(1 << 16)}
    assert {(0, 114, 178), (213, 94, 0)} <= colours
    printed = run("evaluate", "replays", data, *files, cwd=tmp_path)
    assert "Table 8" in printed and "Table 9" in printed
    path = saved(SPANS + "one.mp4,goal,25,35,1\n")
    printed = run("evaluate", "proposals", data, "--predictions", path)
    assert "Table 7" in printed and "over whole matches" in printed
    assert "line 2" in refusal("evaluate", "events", data, "--predictions", saved(SPANS + "x\n"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no line names the columns"),
        ("seg_id,label\na,goal\n", "line 1: has no column called score"),
        ("seg_id,label,score,confidence\n", "line 1: two columns"),
        ("seg_id,label,score\n", "predicts nothing"),
        ("seg_id,label,score\nt,goal,1\n", "predicts nothing"),
        (LONG + "z,goal,0.5\n", "line 32: the data has no segment 'z'"),
        (LONG + "\na,Goal,nan\n", "line 33: the score 'nan'"),
        (LONG + "a,goal,0,5\n", "line 32: has 4 cells"),
        (LONG + "a,goal,1\n", "line 32: gives a a second score for goal"),
        (LONG + "a,,1\n", "line 32: has a score but no label"),
        ("seg_id,goal,note\na,1,seen\n", "line 2: under 'note', which is taken for a label"),
        ("seg_id,cls_id,score\na,11,1\n", "line 2: cls_id is '11'"),
        ("seg_id,label,score\na,3,1\n", "none of its labels, such as '3'"),
        (SPANS + "three.mp4,goal,1,2,1\n", "line 2: the data has no videos called"),
        (SPANS + "one.mp4,goal,5,2,1\n", "line 2: ends at 2, before"),
        (SPANS + "one.mp4,goal,soon,2,1\n", "line 2: 'soon' is not a time"),
        (SPANS + "one.mp4,goal,5,,1\n", "line 2: has only one of start and end"),
        ("seg_id,label,start,end,score\nd,goal,1,5,1\n", "line 2: lies outside its segment"),
        (
            "seg_id,label,start,end,score\nb,goal,21,25,1\nb,goal,,,1\n",
            "line 3: is of another kind",
        ),
        ('{"results": {"a": [{"segment": [1], "score": 1}]}}', "results.a.0.segment"),
    ],
)
def test_bad_rows_are_named(data, saved, text, cause):
    with pytest.raises(touchline.TouchlineError, match=cause):
        evaluate_events(data, predictions=saved(text))


def test_bad_requests_are_refused(data, saved):
    for options, cause in (
        ({}, "give --model or --predictions"),
        ({"model": "shots"}, "a model for shots"),
        ({"predictions": saved(LONG), "split": "test"}, "no test match"),
        ({"predictions": saved(LONG), "plot": "curves.pdf"}, "end its name with .png"),
        ({"model": "shots", "out": data / "seg_info.csv", "overwrite": True}, "other than predic"),
    ):
        with pytest.raises(touchline.TouchlineError, match=cause):
            evaluate_events(data, **options)
    with pytest.raises(touchline.TouchlineError, match="has no spans"):
        evaluate_proposals(data, predictions=saved(LONG))
