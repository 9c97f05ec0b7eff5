import json
import shutil

import pytest
import pyzipper
from support import refusal, touchline

from touchline import TouchlineError, inspect_mvfoul
from touchline.formats.mvfoul import read_split, write_annotations
from touchline.jobs.fouls.data import read_foul_data

TACKLE, HOLD = ("Tackling", "Offence", "3.0"), ("Holding", "No offence", "")
SPELLINGS = {
    "Offence": ["Offence", "No offence", "No Offence", "Between", ""],
    "Contact": ["With contact", "Without contact"],
    "Bodypart": ["Under body", "Upper body", ""],
    "Upper body part": ["Use of arms", "Use of shoulder", "Use of shoulders", ""],
    "Action class": [
        *("Standing tackling", "Tackling", "Challenge", "Holding", "Elbowing", "High leg"),
        *("Pushing", "Dont know", "Dive", ""),
    ],
    "Severity": ["1.0", "2.0", "3.0", "4.0", "5.0", ""],
    "Multiple fouls": ["No", "Yes", "yes", ""],
    "Try to play": ["Yes", "No", ""],
    "Touch ball": ["Yes", "No", "Maybe", ""],
    "Handball": ["No handball", "Handball"],
    "Handball offence": ["Offence", "No offence", ""],
}


def zip_up(folder, path, password=b"secret", prefix=""):
    with pyzipper.AESZipFile(path, "w", encryption=pyzipper.WZ_AES) as archive:
        archive.setpassword(password)
        for file in sorted(folder.rglob("*.*")):
            archive.write(file, prefix + file.relative_to(folder).as_posix())
    return path


def actions(incidents):
    return {one.id: (one.properties.action, len(one.views)) for one in incidents}


def test_every_spelling_is_read_and_written_back(tmp_path, make_split):
    records = [{k: v[row % len(v)] for k, v in SPELLINGS.items()} for row in range(10)]
    incidents = read_split(make_split(tmp_path / "Test", records)).incidents
    assert [one.properties.upper_body_part for one in incidents[1:3]] == ["shoulder"] * 2
    assert [one.properties.offence for one in incidents[1:3]] == ["no-offence"] * 2
    write_annotations(tmp_path, incidents, "test")
    written = json.loads((tmp_path / "annotations.json").read_text())["Actions"]
    assert [{key: one[key] for key in SPELLINGS} for one in written.values()] == records


def test_the_published_sample_survives_a_round_trip(real_data, tmp_path):
    sample = real_data / "mvfoul-sample"
    split = read_split(sample)
    assert split.problems == ["action_4/clip_2.mp4 is missing"]
    assert {(view.contact, view.speed) for one in split.incidents for view in one.views} == {(3, 1)}
    write_annotations(tmp_path, split.incidents, "test")
    theirs, ours = (json.loads((f / "annotations.json").read_text()) for f in (sample, tmp_path))
    del theirs["Actions"]["4"]["Clips"][2]
    for record in (*theirs["Actions"].values(), *ours["Actions"].values()):
        for clip in record["Clips"]:
            del clip["Url"]
    assert ours == theirs


@pytest.mark.parametrize(
    "names",
    [
        ("Train", "Valid", "Chall"),
        ("train_720p", "VALID", "challenge"),
        ("a/train", "val", "chall"),
    ],
)
def test_splits_are_found_in_any_spelling(tmp_path, make_split, names):
    for name in names:
        make_split(tmp_path / "data" / name, [TACKLE], name="")
    (tmp_path / "data" / names[2] / "annotations.json").unlink()
    found = read_foul_data([tmp_path / "data"])
    assert list(found) == ["train", "valid", "challenge"]
    assert found["challenge"][0].properties is None


def test_gaps_and_strays_never_shift_a_label(tmp_path, make_split, caplog):
    split = make_split(tmp_path / "Train", {10: HOLD, 0: TACKLE, 1: HOLD, 2: TACKLE})
    shutil.rmtree(split / "action_1")
    (split / "action_2/clip_0.mp4").unlink()
    (split / ".ipynb_checkpoints").mkdir()
    (split / "action_0/._clip_1.mp4").write_bytes(b"resource fork")
    found = read_foul_data([split])["train"]
    assert actions(found) == {"10": ("holding", 2), "0": ("tackling", 2), "2": ("tackling", 1)}
    assert found[2].views[0].replay
    assert "action_1 has no clips" in caplog.text


@pytest.mark.parametrize("prefix", ["", "Train/"])
def test_zips_open_with_the_password(tmp_path, make_split, prefix):
    (tmp_path / "zips").mkdir()
    zip_up(make_split(tmp_path / "x", [TACKLE, HOLD]), tmp_path / "zips/train.zip", prefix=prefix)
    (tmp_path / "zips/test.zip").write_bytes(b"not needed, so never opened")
    with pytest.raises(TouchlineError, match="needs the password"):
        read_foul_data([tmp_path / "zips"], splits=["train"])
    with pytest.raises(TouchlineError, match="password is wrong"):
        read_foul_data([tmp_path / "zips"], password="guess", splits=["train"])
    found = read_foul_data([tmp_path / "zips"], password="secret", splits=["train"])
    assert actions(found["train"]) == {"0": ("tackling", 2), "1": ("holding", 2)}


def test_a_damaged_clip_in_a_zip_is_skipped_and_a_cut_zip_refused(tmp_path, make_split, caplog):
    path = zip_up(make_split(tmp_path / "x", [TACKLE, HOLD]), tmp_path / "valid.zip")
    data = bytearray(path.read_bytes())
    data[500] ^= 0xFF
    path.write_bytes(data)
    found = read_foul_data([path], password="secret")
    assert actions(found["valid"]) == {"0": ("tackling", 1), "1": ("holding", 2)}
    assert "action_0/clip_0.mp4 is damaged" in caplog.text
    path.write_bytes(data[: len(data) // 2])
    with pytest.raises(TouchlineError, match="download it again"):
        read_foul_data([path], password="secret")


def test_a_zip_cannot_write_outside_the_cache(tmp_path, make_split):
    path = zip_up(make_split(tmp_path / "x", [TACKLE]), tmp_path / "test.zip", prefix="../../")
    with pytest.raises(TouchlineError, match="holds no annotations"):
        read_foul_data([path], password="secret")
    assert not list((tmp_path / "cache").rglob("*.mp4"))


def test_an_unknown_label_names_its_action_and_the_choices(tmp_path, make_split):
    split = make_split(tmp_path / "Test", [TACKLE, ("Biting", "Offence", "5.0")])
    with pytest.raises(TouchlineError, match=r"action 1: Action class is 'Biting'.*Tackling"):
        read_foul_data([split])


def test_an_unknown_value_of_a_minor_property_is_reported_and_left_blank(tmp_path, make_split):
    split = read_split(make_split(tmp_path / "Test", [{"Touch ball": "?", "Offence": "Offence"}]))
    assert split.incidents[0].properties.touch_ball is None
    assert split.problems == ["action_0: Touch ball is '?', read as blank"]


def test_borderline_labels_are_soft_targets(tmp_path, make_split):
    labels = [TACKLE, HOLD, ("Pushing", "Offence", "4.0"), ("Pushing", "Between", "2.0")]
    incidents = read_split(make_split(tmp_path / "Test", labels, views=0)).incidents
    assert [one.properties.sanction_shares for one in incidents] == [
        {"yellow-card": 1},
        {"no-offence": 1},
        {"yellow-card": 0.5, "red-card": 0.5},
        {"no-offence": 0.5, "no-card": 0.25, "yellow-card": 0.25},
    ]


def test_inspect_counts_classes_and_names_what_is_dropped_or_damaged(tmp_path, make_split):
    tackles = [("Offence", "3.0"), ("Offence", "1.0"), ("Offence", "2.0"), ("No offence", "")]
    labels = [*(("Tackling", *rest) for rest in tackles), ("Dont know", "Between", "1.0")]
    split = make_split(tmp_path / "Train", labels)
    (split / "action_1/clip_1.mp4").write_bytes(b"")
    report = inspect_mvfoul(tmp_path)
    train = report.splits["train"]
    assert (train.actions, train.scored, train.sizes) == (5, 3, {"160x96": 9})
    assert train.dropped == {"borderline severity": 1, "no type of foul": 1}
    assert ["action_1" in problem for problem in train.problems] == [True]
    assert report.properties["Offence"] == {"Offence": 3, "No offence": 1, "Between": 1}
    assert report.actions["tackling"].success == 0.75
    assert report.actions["tackling"].cards == {"no-card": 0.5, "yellow-card": 0.5, "red-card": 0}


def test_the_inspect_command_reads_a_zip(tmp_path, make_split):
    path = zip_up(make_split(tmp_path / "x", [TACKLE, HOLD]), tmp_path / "test_720p.zip")
    assert "TOUCHLINE_PASSWORD" in refusal("inspect", path)
    rows = [line.split() for line in touchline("inspect", path, "--password", "secret").split("\n")]
    assert ["test", "2", "4", "2", "1", "0", "1", "0"] in rows
    assert ["tackling", "1", "100%", "0%", "100%", "0%"] in rows
