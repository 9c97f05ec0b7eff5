"""The formats of analysts and of data sets, held to outside readers where there are any."""

import io
import json
import zipfile

import pytest
from timelines import events_of, moments

from touchline import TouchlineError, export, import_events
from touchline.domain.span import Span
from touchline.formats.soccerdb_segments import COLUMNS, Highlight, read_segments
from touchline.formats.soccernet import SoccerNet

SEGMENTS = """\
001-a,x_1.mkv,00:14:55,00:15:10,00:15:00,00:15:05,0,0
011-b,x_1.mkv,00:20:50,00:21:08,00:20:56,00:21:02,3 6,2
012-c,x_1.mkv,00:21:10,00:21:20,00:21:10,00:21:20,3,1
x_2_7,x_2.mkv,00:00:20,00:00:35,00:00:24,00:00:30,10,3
y_1,y.mp4,02:00:00,02:00:09,02:00:01,02:00:05,9,0
"""


def test_sportscode_goes_through_kloppy_and_back(match, load, empty):
    from kloppy import sportscode

    load("label,time,Card,detail:\n<b>&Tor ü]]>,100,Yellow,Reviewed\n", match)
    text = export(match, "sportscode", offset=60)
    dataset = sportscode.load(io.BytesIO(text.encode("ascii")))
    assert [
        (code.code, code.timestamp.total_seconds(), code.end_timestamp.total_seconds())
        for code in dataset.codes
    ] == [(e.label, round(e.start + 60, 3), round(e.end + 60, 3)) for e in events_of(match)]
    assert dataset.codes[0].labels.items() >= {"Card": "Yellow", "Reviewed": True}.items()
    theirs = io.BytesIO()
    sportscode.save(dataset, theirs)
    load(theirs.getvalue(), offset=-60)
    assert moments(empty) == moments(match)


def test_a_timeline_as_other_tools_write_it(load, empty):
    text = """<?xml version="1.0" encoding="utf-16"?><file><SORT_INFO/><ALL_INSTANCES>
      <instance><ID>a</ID><code> Foul </code><start>751,250</start><end>759,250</end>
        <label><group>Player</group><text>07</text></label><free_text>spät</free_text>
        <label><group>Player</group><text>9</text></label><pos_x>3</pos_x></instance>
      <instance><start>-4</start><end>6</end><code>Warm-up</code></instance>
    </ALL_INSTANCES><ROWS><row><code>Foul</code></row></ROWS></file>"""
    load(text.encode("utf-16"))
    first, foul = events_of(empty)
    assert (first.label, first.start, first.time, first.end) == ("Warm-up", 0, 3, 6)
    assert (foul.label, foul.start, foul.time, foul.note) == ("foul", 751.25, 755.25, "spät")
    assert foul.details == (("Player", "07"), ("Player", "9"))


def test_soccernets_evaluator_reads_labels_and_predictions(match, caplog):
    spotting = pytest.importorskip("SoccerNet.Evaluation.ActionSpotting")
    names = {"num_classes": 17, "EVENT_DICTIONARY": spotting.EVENT_DICTIONARY_V2}
    labels, results = (json.loads(export(match, f)) for f in ("soccernet", "soccernet-results"))
    expected = [
        {(1508, "Goal"), (3000, "Yellow card")},
        {(1508, "Foul"), (2005, "Foul"), (4000, "Substitution")},
    ]
    for vectors in (
        spotting.label2vector(labels, **names),
        spotting.predictions2vector(results, **names),
    ):
        found = [zip(*(half > 0).nonzero(), strict=True) for half in vectors]
        label = spotting.INVERSE_EVENT_DICTIONARY_V2
        assert [{(tick, label[kind]) for tick, kind in half} for half in found] == expected
    assert labels["UrlLocal"] == "league/2026/A 1 - 0 B"
    assert "no label for: 'Pressing' (1)" in caplog.text


def test_real_soccernet_files_come_back_as_they_went_in(real_data, soccernet, new_project, load):
    with zipfile.ZipFile(real_data / "soccernet/netvlad-test-predictions.zip") as archive:
        name = min(name for name in archive.namelist() if name.endswith(".json"))
        predictions = archive.read(name)
    file = soccernet.joinpath(*name.split("/")[-4:-1], "Labels-v2.json")
    import_events(project := new_project(), file, half_starts=[0, 2900])

    def rows(text):
        keys = ("label", "position", "team", "visibility")
        return {(r["gameTime"][0], *map(r.get, keys)) for r in json.loads(text)["annotations"]}

    assert rows(export(project, "soccernet", half_starts=[0, 2900])) == rows(file.read_bytes())
    done = load(predictions, half_starts=[0, 2900])
    assert (done.added, done.proposed) == (0, len(json.loads(predictions)["predictions"]))


def test_a_data_sets_keywords_may_be_in_any_case(tmp_path):
    row = {"gameTime": "1 - 00:05", "label": "Goal", "team": "Home", "visibility": "Not shown "}
    (match := tmp_path / "league/season/match").mkdir(parents=True)
    (match / "Labels-v2.json").write_text(json.dumps({"annotations": [row]}))
    (tmp_path / "splits.json").write_text("{}")
    (goal,), _ = SoccerNet(tmp_path).events("league/season/match")
    assert (goal.team, goal.visible) == ("home", False)


def test_soccerdbs_segments_are_picked_by_video(load, empty):
    with pytest.raises(TouchlineError, match=r"nothing on 1_224p.mp4, but on x_1.mkv.*--video"):
        load(SEGMENTS)
    load(SEGMENTS, videos=["x_1.mkv", "x_2"])
    assert moments(empty) == [("corner", 1259), ("shot", 1259), ("goal", 3027)]


def test_segments_are_written_with_their_playbacks(match, tmp_path):
    export(match, out=tmp_path / "seg_info.csv")
    goal, replay, card, foul, *_ = read_segments(tmp_path / "seg_info.csv")
    assert (goal.event, goal.classes, goal.highlights) == (Span(748, 759), (10,), (Highlight.GOAL,))
    assert (replay.span, replay.highlights) == (Span(770, 780), (Highlight.PLAYBACK,))
    assert (card.classes, foul.video, foul.event) == ((2,), "2 #ü.mp4", Span(748, 758))


def test_the_table_of_segments_as_a_spreadsheet_saves_it(tmp_path):
    (clean := tmp_path / "clean.csv").write_text(SEGMENTS)
    header = ",".join(COLUMNS).upper()
    text = f"SoccerDB\n\n{header}\n{SEGMENTS}\n{header}\n{SEGMENTS}".replace(",00:", ",0:")
    (saved := tmp_path / "saved.csv").write_text(text.replace(",", ";"), "utf-8-sig")
    assert [row[:-1] for row in read_segments(saved)] == [row[:-1] for row in read_segments(clean)]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("3 6", "3 11", "line 2: cls_id is '3 11'"),
        ("3 6", "3,6", "line 2: has 9 cells"),
        ("00:14:55", "soon", "line 1: 'soon' is not a time"),
        ("00:21:02", "00:20:02", "line 2: from 00:20:56 to 00:20:02"),
        ("012-c", "001-a", "line 3: has the seg_id of line 1"),
    ],
)
def test_a_bad_segment_is_named_by_its_line(old, new, cause, tmp_path):
    (file := tmp_path / "seg_info.csv").write_text(SEGMENTS.replace(old, new))
    with pytest.raises(TouchlineError, match=cause):
        read_segments(file)


def test_osl_points_at_the_videos_from_its_own_folder(match, halves, tmp_path):
    document = json.loads(export(match, "osl", tmp_path / "osl.json"))
    first, second = document["data"]
    assert [(tmp_path / s["inputs"][0]["path"]).resolve() for s in (first, second)] == halves
    assert [event["position_ms"] for event in second["events"]] == [754000, 1002500, 2000000]
    assert {e["label"] for e in first["events"]} <= set(document["labels"]["action"]["labels"])


def test_an_event_that_was_moved_in_osls_tool_gets_new_bounds(match, load, empty):
    load(export(match, "osl", labels=["goal"]).replace("754200", "800000"))
    assert [(e.start, e.time, e.end) for e in events_of(empty)] == [(792, 800, 805)]


def test_one_match_is_taken_from_an_osl_data_set(load, empty):
    event = {"head": "action", "label": "Goal", "position_ms": "5000", "team": "home"}
    paths = ("league/2026/C 0 - 0 D/1_224p.mkv", "league/2026/A 1 - 0 B/1_224p.mkv")
    samples = [
        {"inputs": [{"type": "video", "path": path}], "events": [event | {"position_ms": ms}]}
        for path, ms in zip(paths, ("9000", "5000"), strict=True)
    ]
    load(json.dumps({"data": samples}))
    assert [(e.label, e.time, e.details) for e in events_of(empty)] == [
        ("goal", 5, (("team", "home"),))
    ]
    with pytest.raises(TouchlineError, match="say which with --video"):
        load(json.dumps({"data": samples}).replace("A 1 - 0 B", "E 2 - 2 F"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"format": "pdf"}, "unknown format 'pdf'; choose from json"),
        ({"format": "otio", "offset": 3}, "--offset"),
        ({"format": "csv", "half": 2}, "--half"),
        ({"format": "soccernet", "half_starts": [50, 10]}, "in order"),
        ({"format": "clips"}, "--out"),
        ({"out": "events.xlsx"}, "no workbook can be written"),
        ({"out": "goals.mp4"}, "--format clips"),
        ({"labels": ["gaol"]}, "the project has Pressing, card"),
    ],
)
def test_an_export_that_makes_no_sense_is_refused(options, cause, match):
    with pytest.raises(TouchlineError, match=cause):
        export(match, **options)
