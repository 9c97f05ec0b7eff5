"""Keys and clicks that come before the last one is saved, and what people type."""

import pytest
from playwright.sync_api import expect
from rooms import press, saved

import touchline


def at_once(page, *keys):
    """All in one turn of the page, so that no answer of the server can come between them."""
    page.evaluate(
        """keys => keys.forEach(([key, more]) => document.body.dispatchEvent(
            new KeyboardEvent("keydown", {key, bubbles: true, ...more})))""",
        [(key, {}) if isinstance(key, str) else key for key in keys],
    )


def test_a_key_straight_after_a_tag_works_on_that_tag(match, project):
    press(match, "ArrowDown")
    expect(match.locator(".readout strong")).to_have_text("0:04.00")
    at_once(match, "7", "x")
    expect(match.get_by_role("button", name="Undo")).to_have_attribute(
        "title", "Undo: Delete corner at 0:04"
    )
    assert [event.status for event in project.events.listed(rejected=True)] == ["proposed"] * 3


def test_jumps_add_up_and_a_second_press_makes_no_second_incident(match, project):
    at_once(match, *[("ArrowRight", {"ctrlKey": True})] * 3)
    expect(match.locator(".readout strong")).to_have_text("0:15.00")
    at_once(match, "n", "n")
    expect(match.get_by_role("heading", name="Foul at 0:15")).to_be_visible()
    assert [incident.time for incident in project.incidents] == [15, 30]


def test_quick_clicks_in_the_reel_all_count(match, project):
    match.get_by_role("tab", name="Reel").click()
    match.get_by_role("button", name="Add the 3 shown").click()
    expect(match.locator(".clips li")).to_have_count(3)
    match.locator(".clips").evaluate("""list => {
        const tools = (name) => list.querySelectorAll(`[aria-label="${name}"]`);
        for (const one of [tools("Take out")[0], tools("Later")[1]]) one.click();
    }""")
    saved(match)
    assert [clip.start for clip in project.reel] == [29, 14]


def test_after_deciding_from_the_keyboard_an_arrow_changes_no_answer(visit, mvfoul):
    page = visit(mvfoul, blind=True)
    page.get_by_role("option", name="action 0").click()
    expect(page.get_by_role("heading", name="action 0")).to_be_visible()
    press(page, "q", "Space", "Control+Enter", "ArrowDown")
    expect(page.get_by_role("heading", name="action 1")).to_be_visible()
    with touchline.open_mvfoul(mvfoul) as project:
        assert project.incidents["test-0"].form == touchline.FoulProperties("offence")


def test_a_typed_label_joins_its_kind(client, project):
    owner, own = client(project), project.events.add("high-press", 20)
    owner.edit("PATCH", "events?id=goal@5.00", label="Foul ")
    owner.edit("PATCH", "events?id=corner@15.00", label="High press")
    assert [event.label for event in project.events] == ["foul", *["high-press"] * 2, "foul"]
    assert len(list(project.incidents)) == 2
    owner.edit("DELETE", "events?id=corner@15.00")
    owner.edit("PATCH", f"events?id={own.id}", label="High Press")
    assert project.events[own.id].label == "High Press"
    owner.edit("PUT", "categories", categories=[{"label": "Throw in"}, {"label": "Ecke"}])
    assert [category.label for category in project.categories] == ["throw-in", "Ecke"]


def test_setting_the_moment_keeps_the_trimmed_bounds(client, project):
    owner, goal = client(project), "events?id=goal@5.00"
    owner.edit("PATCH", goal, time=5.6)
    event = project.events["goal@5.00"]
    assert (event.start, event.time, event.end) == pytest.approx((4, 5.6, 6))
    assert "after its end" in owner.edit("PATCH", goal, start=9).json()["detail"]


def test_taking_a_decision_back_keeps_its_answers(client, project):
    decision = touchline.FoulProperties("offence", "holding")
    project.incidents.decide("foul-30", decision)
    client(project).edit("DELETE", "incidents/foul-30/decision")
    incident = project.incidents["foul-30"]
    assert (incident.properties, incident.form) == (None, decision)


def test_a_note_that_is_being_typed_outlasts_a_reload(match, project):
    match.get_by_role("option", name="Goal").click()
    match.get_by_label("Note").fill("far post")
    match.reload()
    expect(match.get_by_role("option", name="Goal")).to_contain_text("far post")
