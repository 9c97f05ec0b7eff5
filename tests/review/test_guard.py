"""Only the owner gets in, and only at the project's own files."""

import os
import shutil
import signal
import socket
import sys
from urllib.parse import quote, unquote

import psutil
import pytest
from rooms import MARKUP, PATIENCE, Client, review_command
from support import refusal


def names(client, path=None):
    listing = client.get("api/files", params={"path": quote(str(path))} if path else {})
    return [entry["name"] for entry in listing.raise_for_status().json()["entries"]]


def test_the_command_prints_and_opens_its_link_and_listens_on_loopback(
    video, tmp_path, monkeypatch
):
    os.mkfifo(opened := tmp_path / "opened")
    (browser := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    with review_command(video) as (process, link), Client(link) as client:
        assert opened.read_text().strip() == link
        assert client.read("heading")["name"] == "Spiel #1 ü"
        sockets = psutil.Process(process.pid).net_connections()
        assert [one.laddr.ip for one in sockets if one.status == "LISTEN"] == ["127.0.0.1"]
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 0


def test_a_mistake_at_the_start_is_one_line(home):
    assert "no such file" in refusal("review", home / "gone.mp4", "--no-browser")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot be used" in refusal("review", "--port", taken.getsockname()[1])


def test_nothing_is_served_without_the_token(client, project):
    owner, other = client(project), client()
    footage = owner.read("heading")["footage"]
    origin, token = str(owner.base_url.join("/")), owner.base_url.path.strip("/")
    assert len(token) >= 32
    for path in ("", "static/js/main.js", "api/files", f"footage/{footage}/still?time=1"):
        assert owner.get(path).status_code == 200
        for wrong in ("", f"{token[:-1]}/", f"{token}x/", "ü/", other.base_url.path[1:]):
            assert owner.get(origin + wrong + path).status_code == 403
    assert not owner.cookies  # they would go to every port of this host
    assert owner.get(origin + token, follow_redirects=True).url == owner.base_url


def test_another_host_or_origin_is_refused_even_with_the_token(client, project):
    owner = client(project)
    port, tag = owner.base_url.port, {"label": "goal", "time": 3}
    for headers, status in (
        ({"Host": f"rebound.example:{port}"}, 403),
        ({"Host": f"127.0.0.1:{port + 1}"}, 403),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": f"http://127.0.0.1:{port + 1}"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}, 200),
    ):
        assert project.revision == 0
        headers["Touchline-Revision"] = "0"
        assert owner.post(f"{owner.project}/tags", json=tag, headers=headers).status_code == status
    assert project.revision == 1


def test_pages_may_load_nothing_from_elsewhere(client):
    headers = client().get("").headers
    policy = dict(part.split(" ", 1) for part in headers["content-security-policy"].split("; "))
    assert set(policy.values()) == {"'none'", "'self'", "'script'"}
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert headers["referrer-policy"] == "same-origin"


@pytest.fixture
def outside(tmp_path, films, home):
    """A folder beside the home, whose name starts as the home's does, and links into it."""
    (folder := tmp_path / "home-of-another").mkdir()
    shutil.copy(films / "camera.mp4", folder / "private.mp4")
    (home / "shortcut").symlink_to(folder)
    (home / "linked.mp4").symlink_to(folder / "private.mp4")
    return folder


def test_the_picker_lists_only_folders_and_videos(client, home, outside):
    for name in ("half 10.MTS", "half 2.mkv", "diary.txt", ".hidden.mp4"):
        (home / name).touch()
    (home / "diary.mp4").symlink_to(home / "diary.txt")
    (home / "loop").symlink_to(home / "loop")
    (home / "this season").symlink_to(home / "season")
    os.mkfifo(home / "pipe.mp4")
    assert names(client()) == ["season", "this season", "half 2.mkv", "half 10.MTS"]


def test_the_picker_stays_under_home_and_the_folders_given(client, home, outside, project):
    owner = client(project)
    for folder in (outside, home / "shortcut", home / "..", home / "season/../../home-of-another"):
        assert owner.get("api/files", params={"path": str(folder)}).status_code == 403
    for video in (outside / "private.mp4", home / "linked.mp4", "private.mp4", "/no/such", "/%00"):
        path = str(video)
        assert owner.post("api/projects", json={"paths": [path]}).status_code == 403
        assert owner.edit("POST", "incidents/foul-30/cameras", path=path).status_code == 403
        assert owner.post(f"{owner.project}/relink", json={"path": path}).status_code == 403
        assert owner.post("api/models", json={"path": path}).status_code == 403
    assert names(client(folders=[outside]), home / "shortcut") == ["private.mp4"]
    assert names(client(outside)) == ["private.mp4"]


def test_only_the_projects_own_footage_is_served(client, project, video, camera):
    owner = client(project)
    for path in ("static/%2e%2e/guard.py", f"footage/{quote(str(camera), safe='')}", "docs"):
        assert owner.get(path).status_code == 404
    assert owner.get(f"api/projects/{quote(project.folder.name)}/match").status_code == 400
    shutil.copy(camera, video)  # other footage has taken the video's place
    assert owner.read("heading")["footage"] is None
    views = owner.read("incidents/foul-30")["incident"]["views"]
    assert [view["footage"] for view in views] == [None, None]


@pytest.mark.parametrize("name", [f"{MARKUP};\r\nSet-Cookie: a=b", os.fsdecode(b"Z\xfcrich")])
@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_any_file_name_opens_and_stays_text_in_a_download(client, home, films, name):
    shutil.copy(films / "camera.mp4", home / f"{name}.mp4")
    owner = client()
    chosen = owner.get("api/files").json()["entries"][-1]["path"]
    key = owner.post("api/projects", json={"paths": [chosen]}).raise_for_status().json()["key"]
    owner.project = f"api/projects/{key}"
    owner.edit("POST", "tags", label=MARKUP, time=1).raise_for_status()
    answer = owner.download("exports/sportscode")
    assert answer.headers["content-type"] == "application/octet-stream"
    assert answer.headers["content-disposition"].startswith("attachment;")
    assert not {"<", "\r", "\n"} & set(unquote(answer.headers["content-disposition"]))
    assert "&lt;img" in answer.text
    assert not owner.cookies
    assert len(owner.get("api/projects").json()) == 1
