"""The incident, decision and summary pages in Chromium."""

import re

import pytest
from browser import shown_number
from playwright.sync_api import expect
from rooms import MARKUP, press, saved

import touchline
from touchline.domain.foul import Action, Offence, Severity


def answer(page, question, choice):
    group = page.get_by_role("radiogroup", name=question, exact=True)
    group.get_by_role("radio", name=choice, exact=True).click()


def view(page, number):
    return page.get_by_role("region", name=f"View {number}")


def shows(page, number, time):
    expect(view(page, number).locator(".view-time")).to_have_text(time)
    return shown_number(view(page, number).locator(".screen"))


def test_an_incident_is_made_given_views_and_aligned(visit, project, camera):
    page = visit(project, blind=True)
    page.goto(f"{page.url}?t=10")
    expect(page.locator(".readout strong")).to_have_text("0:10.00")
    press(page, "n")
    page.get_by_role("button", name="Add a view").click()
    page.get_by_role("menuitem", name="A replay").click()
    expect(page.get_by_label("Go to")).to_have_value("0:40.00")
    page.get_by_role("button", name="The contact is here").click()
    assert (shows(page, 1, "0:10.00"), shows(page, 2, "0:40.00")) == (50, 200)

    view(page, 2).get_by_label("Speed").fill("0.5")
    view(page, 1).locator(".screen").click()
    saved(page)
    press(page, "ArrowRight")
    assert (shows(page, 1, "0:10.20"), shows(page, 2, "0:40.40")) == (51, 202)
    press(page, "v", "Shift+c")
    assert shows(page, 1, "0:10.00") == 50
    press(page, "]", "]")
    assert shows(page, 2, "0:40.80") == 204
    press(page, "[")
    assert shows(page, 2, "0:40.60") == 203

    page.get_by_role("button", name="Add a view").click()
    page.get_by_role("menuitem", name="Another camera").click()
    page.get_by_role("button", name=camera.name).dblclick()
    view(page, 3).get_by_role("button", name="Nudge a frame later").click()
    expect(view(page, 3).locator(".badge")).to_be_hidden()
    saved(page)
    live, replay, other = next(iter(project.incidents)).views
    assert (live.contact, replay.contact, replay.speed) == (10, pytest.approx(40.6), 0.5)
    on_screen = shown_number(view(page, 3).locator(".screen"))
    assert other.contact == pytest.approx(on_screen * 1001 / 30000, abs=1e-4)

    press(page, "2", "+")
    expect(view(page, 1)).to_be_hidden()
    expect(view(page, 2).locator(".screen")).to_have_attribute("data-zoomed", "")
    press(page, "0", "j", "j")
    expect(page.get_by_label("Playing speed")).to_have_value("0.25")
    press(page, "t")
    expect(page.get_by_label("Playing speed")).to_have_value("1")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()


def test_the_proposed_alignment_is_saved_only_when_it_is_taken(visit, real_data, tmp_path):
    clips = sorted((real_data / "mvfoul-sample/action_0").iterdir())[:2]
    copies = [tmp_path / f"camera {number}.mp4" for number in (1, 2)]
    for clip, copy in zip(clips, copies, strict=True):
        copy.write_bytes(clip.read_bytes())
    page = visit(*copies, cameras=True, blind=True)
    page.get_by_role("option", name="2 views").click()
    expect(page.get_by_text("a guess from the pictures")).to_be_visible()
    with touchline.open_project(copies[0]) as project:
        (before,) = project.incidents
        proposed = [one.view.contact for one in touchline.propose_alignment(project, before.id)]
        assert [view.contact for view in before.views] != proposed
        page.get_by_role("button", name="Take the alignment").click()
        saved(page)
        assert [view.contact for view in project.incidents[before.id].views] == proposed


def test_the_ruling_follows_the_form_and_the_decision_reaches_the_summary(visit, project):
    page = visit(project, blind=True)
    page.get_by_role("link", name="Incidents").click()
    page.get_by_role("option", name="Foul at 0:30").click()
    ruling = page.get_by_role("region", name="Ruling")
    expect(ruling.get_by_role("button", name="Decide")).to_be_disabled()
    press(page, "q", "Space", "Tab", "Space", "Tab", "ArrowRight")
    expect(ruling).to_contain_text("Direct free kick; no card or yellow card")
    answer(page, "In own area", "Yes")
    answer(page, "Stopped", "Obvious chance")
    expect(ruling).to_contain_text("Penalty; yellow card")
    answer(page, "In own area", "Yes")  # a second click takes the answer back
    expect(ruling).to_contain_text("Direct free kick; red card")
    answer(page, "Restart", "Play on")
    page.get_by_role("textbox", name="Notes").press_sequentially(MARKUP)
    assert project.incidents["foul-30"].properties is None

    ruling.get_by_role("button", name="Decide").click(delay=150)
    expect(page.get_by_text("Decided blind")).to_be_visible()
    (incident,) = project.incidents
    expected = Offence.OFFENCE, Action.TACKLING, Severity.NO_CARD_OR_YELLOW
    assert incident.properties == touchline.FoulProperties(*expected)
    assert (incident.call.restart, incident.note) == ("play-on", MARKUP)

    press(page, "e")
    with page.expect_download() as download:
        page.get_by_role("button", name="Page to send").click()
    sent = download.value.path().read_text("utf-8")
    assert "data:video/mp4" in sent and "&lt;img src=x" in sent
    page.get_by_role("link", name="Incidents").click()
    expect(page.get_by_role("option", name="Overturned")).to_contain_text(MARKUP)
    page.get_by_role("link", name="Summary").click()
    expect(page.get_by_role("row", name="Tackling")).to_contain_text("0 of 1")


def test_blind_mode_shows_the_truth_only_after_the_decision(visit, mvfoul):
    page = visit(mvfoul)
    expect(page.get_by_role("option", name="action 0")).to_contain_text("Elbowing · Red card")
    press(page, "b")
    expect(page.get_by_role("listbox")).not_to_contain_text("Elbowing")
    press(page, "ArrowDown", "Enter")
    expect(page.get_by_text("Hidden until you have decided")).to_be_visible()
    answer(page, "Offence", "Between")
    saved(page)
    expect(page.locator(".truth")).to_have_count(0)
    press(page, "Control+Enter")
    expect(page.locator(".truth")).to_contain_text("Offence · Elbowing · Red card")
    press(page, "ArrowDown")
    expect(page.get_by_role("heading", name="action 1")).to_be_visible()
    expect(page.locator(".truth")).to_have_count(0)


def test_a_real_foul_is_judged_again_when_a_view_is_unticked(visit, real_data):
    page = visit(real_data / "mvfoul-sample")
    page.get_by_role("option", name="action 0").click()
    suggestion = page.get_by_role("region", name="Model's suggestion")
    with touchline.open_mvfoul(real_data / "mvfoul-sample") as project:
        verdict = touchline.judge_incident(project, "test-0", [0, 2])
    expect(suggestion.locator(".weights")).to_have_text("1none250%350%")
    expect(suggestion.locator(".bar")).to_have_count(4)
    suggestion.get_by_label("Judge from view 2").uncheck()
    expect(suggestion.locator(".weights")).to_have_text("1none2none3100%")
    expect(suggestion.get_by_title("Offence", exact=True)).to_contain_text(f"{verdict.offence:.0%}")
    suggestion.get_by_role("button", name="Starter model").click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("Sanction.*Not learnt"))
