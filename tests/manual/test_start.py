"""What a first run prints must be of use as it stands."""

import os
import runpy
import shlex
import subprocess
import sys

import pytest
from pages import ROOT
from support import refusal, touchline

from touchline import TouchlineError
from touchline.demo import GeneratedMatch
from touchline.system import extras


def test_the_demo_points_to_the_review_room(demo):
    assert "touchline review" in (demo / "printed.txt").read_text("utf-8")


def test_through_start_py_the_suggested_commands_name_its_own_program(demo, monkeypatch):
    main, printed = runpy.run_path(str(ROOT / "start.py"))["main"], []
    monkeypatch.setitem(main.__globals__, "install", lambda *words: None)
    monkeypatch.setattr(sys, "argv", ["start.py"])
    monkeypatch.setattr(
        subprocess, "call", lambda words, env: printed.append(touchline(*words[3:], env=env))
    )
    main(["inspect", str(demo / "match.touchline")])
    steps = printed[0].partition("Next:\n")[2].splitlines()
    program = ".venv\\Scripts\\touchline" if os.name == "nt" else ".venv/bin/touchline"
    assert {shlex.split(step, posix=False)[0] for step in steps} == {program}


def test_an_extra_is_installed_where_touchline_is(monkeypatch):
    monkeypatch.setenv("TOUCHLINE_SCRIPTS", "scripts")
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(TouchlineError, match=r"run scripts.pip install"):
        extras.require_ray_extra()


def test_a_reel_of_crowd_peaks_says_when_there_are_none(tmp_path):
    video = GeneratedMatch(4, edited=False, size=(128, 72)).write(tmp_path / "quiet.mp4", 5)
    touchline("analyze", video, "--out", project := tmp_path / "quiet.touchline")
    line = refusal("highlights", project, "--cues", "--out", tmp_path / "reel.mp4")
    assert "no crowd peaks" in line
