"""The start and match pages in Chromium."""

import re
import shutil

import numpy as np
import pytest
from browser import screenshot, shown_number
from playwright.sync_api import expect
from rooms import MARKUP, press, review_command, saved

import touchline
from touchline.domain.boxes import Boxes
from touchline.media import Video
from touchline.objects.tracks import Tracks


def go_to(page, time):
    press(page, "g")
    page.get_by_label("Time in the video").fill(time)
    press(page, "Enter")
    expect(page.locator(".readout strong")).to_have_text(time)


def test_a_newcomer_opens_a_video_analyses_it_and_finds_it_again(visit, video):
    page = visit()
    expect(page.get_by_text("No projects yet")).to_be_visible()
    press(page, "o")
    expect(page.get_by_role("button", name="season")).to_be_focused()
    press(page, "Enter")
    expect(page.get_by_role("button", name=video.name)).to_be_focused()
    press(page, "Enter")
    expect(page.get_by_label("Analyse now")).to_be_checked()
    page.get_by_role("button", name="Open", exact=True).click()
    expect(page.locator(".names").get_by_text("Shots")).to_be_visible()
    expect(page.get_by_text("only for an edited broadcast")).to_be_visible()
    press(page, "?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Play or pause")
    press(page, "Escape")
    page.get_by_role("link", name="Start page").click()
    page.get_by_role("link", name="Spiel #1 ü").click()
    expect(page.locator(".strip img.ready").first).to_be_visible()


def test_a_tag_is_saved_at_the_frame_on_screen_at_29_97(visit, camera):
    page = visit(camera)
    screen = page.wait_for_selector(".screen[data-state=picture]")
    press(page, "j", "j", "j", "Space")  # so slowly that it cannot reach its end
    expect(page.locator(".readout strong")).not_to_have_text(re.compile(r"0:00\.[01]"))
    press(page, "Space", "3")
    expect(page.get_by_role("option", name="Foul")).to_be_visible()
    with touchline.open_project(camera) as project:
        (event,) = project.events
    assert event.time == pytest.approx(shown_number(screen) * 1001 / 30000, abs=1e-4)


def test_proposals_are_accepted_rejected_trimmed_and_relabelled_from_the_keyboard(match, project):
    press(match, "ArrowDown", "a", "x")
    expect(match.locator(".readout strong")).to_have_text("0:29.00")
    press(match, "ArrowRight", "ArrowRight")
    expect(match.locator(".readout strong")).to_have_text("0:29.40")
    press(match, "i", "r")
    match.keyboard.type(f"{MARKUP} 1a\n")
    expect(match.get_by_role("option", name=MARKUP)).to_be_visible()
    saved(match)
    listed = [(e.label, e.status, e.start) for e in project.events.listed(rejected=True)]
    assert listed == [
        ("goal", "accepted", 4),
        ("corner", "rejected", 14),
        (f"{MARKUP} 1a", "accepted", pytest.approx(29.4)),
    ]
    press(match, *["Control+z"] * 4)
    expect(match.get_by_role("button", name="Undo")).to_be_disabled()
    assert {event.status for event in project.events} == {"proposed"}
    press(match, "Control+Shift+z")
    expect(match.get_by_role("img", name="Accepted")).to_be_visible()


def test_own_categories_the_match_clock_and_reviewed_stretches(match, project):
    match.get_by_role("button", name="Edit the categories").click()
    match.get_by_role("button", name="Add a category").click()
    for text, key in (("High press", "Tab"), ("e", "Tab"), ("2", "Tab"), ("3", "Enter")):
        match.keyboard.type(text)
        press(match, key)
    expect(match.get_by_role("button", name="High press")).to_be_visible()
    go_to(match, "0:10.00")
    press(match, "e", "Shift+e", "c", "Enter")
    expect(match.get_by_label("First half", exact=True)).to_have_value("0:10.00")
    match.get_by_label("First half", exact=True).fill("-45:10")
    press(match, "Tab")
    saved(match)
    press(match, "Escape")
    go_to(match, "0:22.00")
    expect(match.locator(".readout .badge")).to_have_text("45:00 +0:32")
    assert project.clock().reading(22) == "45:00 +0:32"
    press(match, "Shift+e", "v", "Enter")
    expect(match.get_by_role("dialog")).to_be_hidden()
    assert {(e.start, e.end) for e in project.events if e.label == "High press"} == {
        (8, 13),
        (10, 22),
    }
    assert [(span.start, span.end) for span in project.reviewed()] == [(0, 22)]


def test_the_timeline_selects_trims_and_zooms_under_the_mouse(match, project):
    ruler = match.get_by_role("slider", name="Time", exact=True).bounding_box()
    row = match.locator(".names").get_by_role("button", name="Corner").bounding_box()

    def at(time):
        return ruler["x"] + ruler["width"] * time / 50, row["y"] + row["height"] / 2

    match.mouse.click(*at(15))
    expect(match.get_by_label("Label", exact=True)).to_have_value("Corner")
    match.mouse.move(*at(16))
    match.mouse.down()
    match.mouse.move(*at(20.1), steps=2)
    match.mouse.up()
    expect(match.get_by_label("End", exact=True)).to_have_value("0:20.00")
    assert project.events["corner@15.00"].end == shown_number(match.locator(".screen")) / 5
    press(match, "+", "+", "+")
    expect(match.locator(".ticks")).to_contain_text("0:21")


def test_the_filter_plays_its_clips_and_they_become_a_reel_in_the_order_chosen(match, project):
    match.get_by_label("Lowest score").fill("0.5")
    match.get_by_role("button", name="Play 2").click()
    expect(match.get_by_role("option", name="Foul")).to_have_attribute("aria-selected", "true")
    expect(match.locator(".now-playing")).to_be_hidden()
    assert shown_number(match.locator(".screen")) == 31 * 5 - 1
    match.locator(".names").get_by_role("button", name="Goal").click()
    expect(match.get_by_role("listbox").get_by_role("option")).to_have_count(1)
    match.locator(".names").get_by_role("button", name="Foul").click()
    match.get_by_role("tab", name="Reel").click()
    match.get_by_role("button", name="Add the 2 shown").click()
    match.get_by_role("button", name="Later").first.click()
    expect(match.locator(".clips li").first).to_contain_text("Foul")
    with match.expect_download() as download:
        match.get_by_role("button", name="Render").click()
    assert download.value.suggested_filename.endswith(" reel.mp4")
    assert [clip.start for clip in project.reel] == [29, 4]
    assert Video(download.value.path()).duration == pytest.approx(4, abs=0.3)


def test_boxes_are_drawn_once_they_are_switched_on(match, project):
    def yellow():
        pixels = screenshot(match.locator(".screen")).astype(int)
        return (np.abs(pixels - (255, 225, 40)).max(-1) < 40).any()

    ball = Boxes.of([[60, 40, 90, 70]], kind=1)
    project.save_tracks(Tracks((160, 96), np.zeros(1), ball, np.zeros((0, 3), np.uint8)))
    assert not yellow()
    press(match, "b")
    expect(match.get_by_role("button", name="Boxes")).to_have_attribute("aria-pressed", "true")
    assert yellow()


def test_an_analysis_with_objects_is_offered_and_can_be_cancelled(match, project):
    before = project.analysis()
    press(match, "b")
    expect(match.get_by_label("Track players")).to_be_checked()
    match.get_by_role("dialog").get_by_role("button", name="Analyse").click()
    task = match.get_by_role("region", name="Background work")
    task.get_by_role("button", name="Cancel").dispatch_event("click")
    expect(task).to_contain_text("Cancelled")
    assert project.analysis() == before


def test_two_tabs_do_not_overwrite_each_other_in_silence(match, project, console):
    other = match.context.new_page()
    other.goto(match.url)
    other.get_by_role("option", name="Goal").click()
    other.get_by_label("Label", exact=True).fill("header")  # typed, but not yet saved
    match.get_by_role("option", name="Goal").click()
    match.get_by_label("Label", exact=True).fill("volley")
    press(match, "Enter")
    expect(match.get_by_role("option", name="Volley")).to_be_visible()
    other.get_by_label("Label", exact=True).press("Tab")
    expect(other.get_by_role("dialog", name="Changed in another tab")).to_be_visible()
    assert project.events["goal@5.00"].label == "volley"
    other.get_by_role("button", name="Save mine too").click()
    expect(match.get_by_role("option", name="Header")).to_be_visible()
    assert "409" in console.pop()


def test_a_missing_video_is_relinked(visit, project, video, home):
    shutil.move(video, home / "renamed.mp4")
    page = visit(project)
    expect(page.get_by_role("alert")).to_contain_text(f"Cannot find {video.name}")
    expect(page.get_by_role("option", name="Goal")).to_be_visible()
    page.locator(".screen").get_by_role("button", name="Find the video").click()
    page.get_by_role("button", name="renamed.mp4").dblclick()
    page.wait_for_selector(".screen[data-state=picture]")
    assert project.sources.present() == [home / "renamed.mp4"]


def test_a_page_says_so_when_its_server_is_gone(page, project):
    with review_command(project.folder, "--no-browser") as (process, link):
        page.goto(link)
        page.wait_for_selector(".screen[data-state=picture]")
        process.kill()
        process.wait()
    press(page, "1")
    expect(page.locator(".saved")).to_have_text("Not saved")
    expect(page.get_by_text("The review room has stopped")).to_be_visible()
