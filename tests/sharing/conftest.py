from dataclasses import replace
from fractions import Fraction

import numbered
import pytest

import touchline
from touchline.domain.span import Span

SIZE = 320, 96
OTHER_RATE = Fraction(30000, 1001)


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    """Ten seconds at 25 frames a second with a beep at 4 s, and six at 29.97."""
    folder = tmp_path_factory.mktemp("videos")
    live = numbered.write(folder / "live.mp4", [n / 25 for n in range(250)], size=SIZE, beep_at=4)
    times = [n / OTHER_RATE for n in range(180)]
    return live, numbered.write(folder / "camera.mp4", times, rate=OTHER_RATE, size=SIZE)


@pytest.fixture
def project(videos, tmp_path):
    """One incident, whose contact is at frame 100 live, 200 in a replay and 30 in the camera."""
    with touchline.create_project(videos[0], tmp_path / "Rot <b>&amp; Weiß.touchline") as project:
        id = project.incidents.add(4.0).id
        project.incidents.add_replay(id, 8.0)
        project.incidents.change_view(id, 1, speed=0.5)
        incident = project.incidents.add_camera(id, videos[1], float(30 / OTHER_RATE))
        live, replay, camera = incident.views
        replay, camera = replace(replay, span=Span(6, 9)), replace(camera, span=Span(0, 6))
        project.incidents.save(replace(incident, views=(live, replay, camera)))
        yield project


@pytest.fixture
def id(project):
    return next(iter(project.incidents)).id
