import ipaddress
import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress

import numbered
import psutil
from support import command, refusal

import touchline


def watch(process, seen, addresses):
    """The processes under `process` that are reading a video. Notes all that they run and reach."""
    reading = []
    for child in process.children(recursive=True):
        with suppress(psutil.Error):
            seen[child] = " ".join(child.cmdline()) or seen.get(child, "")
            for link in child.net_connections():
                addresses.update(end.ip for end in (link.laddr, link.raddr) if end)
            reading += [child] * is_reading(child)
    return reading


def is_reading(process):
    return any(file.path.endswith(".mp4") for file in process.open_files())


def kill_if_midway(worker):
    with suppress(psutil.Error):
        worker.suspend()
        if is_reading(worker):
            worker.kill()
            return True
        worker.resume()
    return False


def exports(folder):
    return {path.name: touchline.export(path, "json") for path in folder.glob("*.touchline")}


def test_two_workers_with_one_killed_give_what_a_serial_run_gives(demo, tmp_path):
    (season := tmp_path / "season").mkdir()
    shutil.copy(demo / "match.mp4", season)
    for number in range(3):
        numbered.write(season / f"{number}.mp4", [n / 25 for n in range(500)], first=number)
    (season / "broken.mp4").touch()
    words = command("analyze", "--each", "season", "--out", "cluster", "--ray", "local")
    environment = os.environ | {"RAY_OVERRIDE_RESOURCES": '{"CPU": 2}'}
    seen, addresses, killed = {}, set(), False
    with psutil.Popen(words, cwd=tmp_path, env=environment, stdout=subprocess.PIPE) as driver:
        while not killed and driver.poll() is None:
            reading = watch(driver, seen, addresses)
            killed = any(map(kill_if_midway, reading))
            time.sleep(0.05)
        assert b"4 analysed, 0 skipped, 1 failed" in driver.communicate(timeout=600)[0]
    assert killed and driver.returncode == 1
    assert not any("dashboard.py" in line for line in seen.values())
    plain = {ipaddress.ip_address(address.removeprefix("::ffff:")) for address in addresses}
    assert plain and all(address.is_loopback for address in plain)
    assert not psutil.wait_procs(seen, timeout=60)[1]

    touchline.analyze_each(season, tmp_path / "serial")
    assert exports(tmp_path / "cluster") == exports(tmp_path / "serial")
    assert '"goal"' in exports(tmp_path / "cluster")["match.touchline"]
    again = touchline.analyze_each(season, tmp_path / "cluster")
    assert [one.state for one in again].count("skipped") == 4


def test_an_address_where_no_cluster_answers_is_refused(tmp_path):
    (tmp_path / "match.mp4").touch()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        line = refusal("analyze", "--each", tmp_path, "--ray", address, timeout=300)
    assert line.startswith(f"error: --ray {address}: ")
