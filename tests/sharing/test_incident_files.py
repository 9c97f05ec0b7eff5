import base64
import io
import math
import re

import numbered
import numpy as np
import pytest
from browser import screenshot
from PIL import Image
from support import refusal
from support import touchline as run

import touchline
from touchline import Call, FoulProperties, TouchlineError
from touchline.domain.foul import Action, Sanction
from touchline.domain.laws import Card, Restart
from touchline.media import Video

NOTE = '</p></script><img src=x onerror="document.title=1">\n{{ 7 * 7 }} für 审判'


def tiles(pixels):
    """The three views of a montage, two above one, each under a bar of 24 pixels in 640."""
    pixels = np.array(Image.fromarray(pixels).resize((640, 264)))
    return [pixels[y : y + 96, x : x + 320] for x, y in ((0, 24), (320, 24), (160, 144))]


def numbers(pixels):
    """None for a view that is dimmed."""
    return [numbered.number_of(t) if t[8, 160, 0] > 150 else None for t in tiles(pixels)]


def expected(after_contact):
    live = math.floor(100 + 25 * after_contact + 0.001)
    replay = math.floor(200 + 50 * after_contact + 0.001)
    camera = math.floor(30 + after_contact * 30000 / 1001 + 0.018)
    return [live, replay if 150 <= replay < 225 else None, camera if camera >= 0 else None]


def test_the_views_play_on_one_clock_at_true_speed_and_then_slowly(project, tmp_path):
    run("export", project.folder, "--format", "side-by-side", "--out", tmp_path / "foul.mp4")
    video = Video(tmp_path / "foul.mp4")
    moments = [n / 25 for n in range(-75, 50)] + [n / 100 for n in range(-80, 80)]
    assert [numbers(frame.pixels) for frame in video.frames()] == list(map(expected, moments))
    assert numbered.beep_time(video.sound()) == pytest.approx(3.0, abs=0.04)


def test_a_still_a_portrait_view_and_a_contact_on_the_first_frame(videos, tmp_path):
    Image.fromarray(numbered.picture(77, (64, 90))).save(tmp_path / "photo.png")
    portrait = numbered.write(tmp_path / "phone.mov", size=(96, 160), turns=1)
    with touchline.create_project(portrait) as project:
        id = project.incidents.add(0.0).id
        project.incidents.add_camera(id, tmp_path / "photo.png")
        page = touchline.share_incident(project, id, tmp_path / "foul.html").read_text("utf-8")
    *stills, clip = (
        base64.b64decode(data)
        for kind in ("image/jpeg", "video/mp4")
        for data in re.findall(f'data:{kind};base64,([^"]+)', page)
    )
    pictures = [np.array(Image.open(io.BytesIO(still))) for still in stills]
    assert [(p.shape[:2], numbered.number_of(p)) for p in pictures] == [
        ((160, 96), 0),
        ((90, 64), 77),
    ]
    (tmp_path / "clip.mp4").write_bytes(clip)
    assert Video(tmp_path / "clip.mp4").duration == pytest.approx(2 + 3.2, abs=0.01)
    assert "Not decided yet" in page and str(tmp_path) not in page


def test_the_page_holds_everything_and_users_text_stays_text(project, id, page, tmp_path):
    project.set_kickoff(2, 1.0)
    project.incidents.change(id, note=NOTE, label="<i>x</i>", call=Call(Restart.PLAY_ON, Card.NONE))
    project.incidents.decide(id, FoulProperties.from_classes(Action.HOLDING, Sanction.RED_CARD))
    project.incidents.change(id, draft=FoulProperties(action=Action.DIVE))
    project.incidents.save_verdict(project.incidents[id], "<u>model", {"offence": 0.81})
    touchline.export(project, out=tmp_path / "foul.html")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((tmp_path / "foul.html").as_uri())
    assert page.title() == "<i>x</i>, 45:03 of the match · Rot <b>&amp; Weiß"
    assert page.locator(".note").text_content() == NOTE
    text = page.locator("body").inner_text()
    said = "Direct free kick, red card", "Holding, with excessive force", "restart is overturned"
    assert all(words in text for words in (*said, "<u>model", "81% likely")) and "Dive" not in text
    stills = [numbered.number_of(screenshot(still)) for still in page.locator("img").all()]
    assert stills == [100, 200, 30]

    def shown():
        page.wait_for_function("() => !video.seeking && video.readyState > 1")
        drawn = page.evaluate(
            """() => {
              const canvas = document.createElement("canvas");
              [canvas.width, canvas.height] = [640, 264];
              canvas.getContext("2d").drawImage(video, 0, 0);
              return canvas.toDataURL().split(",")[1];
            }"""
        )
        return numbers(np.array(Image.open(io.BytesIO(base64.b64decode(drawn))).convert("RGB")))

    assert shown() == expected(-3)
    page.get_by_role("button", name="Contact").click()
    assert shown() == expected(0)
    page.keyboard.press("ArrowRight")
    assert shown() == expected(0.04)
    page.get_by_role("button", name="Quarter speed").click()
    page.wait_for_function("() => video.currentTime > 5.1 && !video.paused")
    assert [url for url in asked if not url.startswith("data:")] == [page.url]


def test_nothing_is_replaced_unasked_and_a_cancelled_file_is_absent(project, id, videos, tmp_path):
    (tmp_path / "mine.html").write_text("mine")
    with pytest.raises(TouchlineError, match="already exists"):
        touchline.share_incident(project, id, tmp_path / "mine.html")
    with pytest.raises(TouchlineError, match="replace the input"):
        touchline.share_incident(project, id, videos[1], overwrite=True)

    def cancel(*progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), touchline.on_progress(cancel):
        touchline.share_incident(project, id, tmp_path / "mine.html", overwrite=True)
    assert (tmp_path / "mine.html").read_text() == "mine"
    assert set(tmp_path.iterdir()) == {project.folder, tmp_path / "mine.html"}


def test_the_command_lists_the_incidents_to_choose_from(project, id, tmp_path):
    other = project.incidents.add(9.0).id
    assert f"{id}, {other}" in refusal("export", project.folder, "--out", tmp_path / "foul.html")
    with pytest.raises(TouchlineError, match="--incident is for"):
        touchline.export(project, "csv", incident=id)
