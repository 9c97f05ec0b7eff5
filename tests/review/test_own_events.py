"""An analyst's round without a terminal: import tags, train on them, and take the results away."""

import pytest
from playwright.sync_api import expect
from rooms import press
from tabletop import Tabletop
from tagged import tagged_project

import touchline
from touchline.review.advice import for_page


def test_events_are_imported_in_the_page_and_one_undo_takes_them_back(match, project, console):
    table = "Time;Label;Note\n0:20;Ecke <b>;für Köln\n0:59;Goal;\n".encode("utf-8-sig")
    match.get_by_role("button", name="Import…").click()
    dialog = match.get_by_role("dialog")
    dialog.get_by_label("File", exact=True).set_input_files(
        {"name": "tags é.csv", "mimeType": "text/csv", "buffer": table}
    )
    dialog.get_by_role("button", name="Import").click()
    expect(dialog.get_by_role("alert")).to_contain_text("tags é.csv: line 3")
    expect(dialog.get_by_role("alert")).to_contain_text("or leave out what is outside")
    assert "400" in console.pop()
    dialog.get_by_label("Leave out").check()
    dialog.get_by_role("button", name="Import").click()
    expect(match.get_by_role("option", name="Ecke <b>")).to_contain_text("für Köln")
    expect(match.get_by_text("Added 1 event. Left out, outside the video: 1.")).to_be_visible()
    press(match, "Control+z")
    expect(match.get_by_role("option", name="Ecke")).to_have_count(0)
    assert len(list(project.events)) == 3


def test_an_export_outlasts_the_tab_that_asked_for_it(match, project):
    link = match.url.split("#")[0]
    match.request.post(f"{link}api/projects/{match.url.split('/')[-2]}/exports/csv", data={})
    match.reload()
    with match.expect_download() as download:
        match.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "Spiel #1 ü.csv"


def test_a_model_is_trained_in_the_page_and_offered_for_the_next_match(
    visit, home, mvfoul, monkeypatch
):
    monkeypatch.setattr("touchline.training.light.recipe.EPOCHS", 1)
    table = Tabletop(0, 360)
    folder = home / "may.touchline"
    tagged_project(folder, table.write(home / "may.mp4"), table.events, [(0, 360)])
    touchline.open_project(mvfoul).close()  # a recent project with no recording
    page = visit(folder)
    page.get_by_role("button", name="Analyse", exact=True).click()
    page.get_by_role("button", name="Train a model").click()
    expect(page.get_by_label("6:00 reviewed")).to_be_checked()
    page.get_by_label("Name").fill("Club: é/1")
    page.get_by_label("Look at players").uncheck()
    page.get_by_role("button", name="Train", exact=True).click()
    outcome = page.wait_for_selector("#notices [role=status]", timeout=900_000)
    assert "is ready" in outcome.inner_text()
    page.get_by_role("button", name="Analyse", exact=True).click()
    expect(page.get_by_label("Club- é-1")).to_be_checked()


def test_refusals_give_advice_that_the_pages_can_follow(client, project, video):
    owner = client(project)
    project.events.add("press", 7)
    key = owner.project.split("/")[-1]
    (tracks,) = owner.ended(owner.post(f"{owner.project}/exports/mot", json={}))["messages"]
    assert tracks.startswith("Spiel #1 ü: has no tracks; analyse again, with “Track")
    video.unlink()
    moved = owner.post(f"{owner.project}/analysis", json={}).json()["detail"]
    assert moved.startswith(video.name) and moved.endswith("use “Find the video”")
    assert key not in owner.get("api/training").text


def test_a_data_sets_review_is_no_match_to_learn_from(mvfoul):
    with (
        touchline.open_mvfoul(mvfoul) as project,
        pytest.raises(touchline.TouchlineError, match="no recording"),
    ):
        touchline.read_labelled(project)


def test_advice_for_the_command_line_alone_is_left_out():
    assert for_page("/a/b --c; d.mp4: is odd; pass --device cpu") == "b --c; d.mp4: is odd"
    assert for_page("it is odd; try again") == "It is odd; try again"
