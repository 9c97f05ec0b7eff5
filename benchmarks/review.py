"""Times the review room on a 100-minute project with 2,000 events: its page, and its HTTP calls.

The video is benchmarks/playback.py's match, and the events are generated.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playback import match
from project import fill_project

import touchline

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browser import launch, new_page
from rooms import Client, review_command

USABLE_TARGET_MS, LOADS, CALLS = 1000, 5, 15

# From the start of navigation until the events, the timeline and the picture have been painted.
WATCH = """window.usable = new Promise((resolve) => {
  const parts = [".option", ".tick", ".screen[data-state=picture]"];
  const check = () => parts.every((part) => document.querySelector(part))
    ? setTimeout(() => resolve(performance.now()))
    : requestAnimationFrame(check);
  check();
});"""
# From a key press until what it changes has been painted.
PRESS = """async ([key, part]) => {
  const read = () => document.querySelector(part).textContent;
  const [start, before] = [performance.now(), read()];
  const code = /\\d/.test(key) ? `Digit${key}` : key;
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, code, bubbles: true }));
  while (read() === before) {
    if (performance.now() > start + 20000) throw new Error(`${key} changed nothing`);
    await new Promise(requestAnimationFrame);
  }
  await new Promise((done) => setTimeout(done));
  return performance.now() - start;
}"""


def time_page(link, incident):
    with launch() as browser:
        loads = []
        for _ in range(LOADS):
            with new_page(browser) as page:
                page.add_init_script(WATCH)
                page.goto(link, wait_until="commit")
                loads.append(page.evaluate("usable"))
        target = f"target {USABLE_TARGET_MS} ms"
        print(f"{'Usable, the first time':36} {loads[0]:6.0f} ms  {target}")
        print(f"{'Usable, in later tabs':36} {statistics.median(loads[1:]):6.0f} ms  {target}")
        with new_page(browser) as page:
            page.goto(link)
            page.wait_for_selector(".screen[data-state=picture]")
            time_key(page, "Next event: its picture shown", "ArrowDown", ".readout")
            time_key(page, "Tag: saved and shown", "1", "[role=tab]")
            time_key(page, "Zoom the timeline", "+", ".ticks")
            page.goto(link.replace("/match", f"/incidents/{incident}"))
            page.wait_for_selector(".view:nth-child(4) [data-state=picture]")
            time_key(page, "Step four views", "ArrowRight", ".offset", "  target 100 ms")


def time_key(page, name, key, part, target=""):
    taken = [page.evaluate(PRESS, [key, part]) for _ in range(7)]
    print(f"{name:36} {statistics.median(taken):6.0f} ms{target}")


def median_ms(work):
    taken = []
    for number in range(CALLS):
        start = time.perf_counter()
        work(number)
        taken.append(time.perf_counter() - start)
    return 1000 * statistics.median(taken)


def time_calls(client, folder):
    with touchline.Project(folder) as project:
        proposals = [event.id for event in project.events if event.status == "proposed"]
        foul, revision = next(iter(project.incidents)).id, project.revision

    def edit(method, resource, **body):
        nonlocal revision
        answer = client.edit(method, resource, revision, **body)
        revision = answer.raise_for_status().json()["revision"]

    def in_python(work):
        def run(number):
            nonlocal revision
            with touchline.Project(folder) as project:
                work(project, number)
                revision = project.revision

        return run

    calls = {
        "Read the match": (
            lambda _: client.read("match"),
            lambda p, _: (p.events.listed(rejected=True), list(p.incidents)),
        ),
        "Read an incident": (
            lambda _: client.read(f"incidents/{foul}"),
            lambda p, _: (p.incidents[foul].ruling(), p.incidents.verdicts_of(foul)),
        ),
        "Tag an event": (
            lambda n: edit("POST", "tags", label="goal", time=n),
            lambda p, n: p.events.tag("goal", n),
        ),
        "Accept a proposal": (
            lambda _: edit("PATCH", f"events?id={proposals.pop()}"),
            lambda p, _: p.events.accept(proposals.pop()),
        ),
        "Change an incident's note": (
            lambda n: edit("PATCH", f"incidents/{foul}", note=f"over HTTP {n}"),
            lambda p, n: p.incidents.change(foul, note=f"in Python {n}"),
        ),
        "Undo": (lambda _: edit("POST", "undo"), lambda p, _: p.undo()),
    }
    print(f"\n{'':36} {'HTTP':>9} {'Python':>9}")
    for name, (over_http, direct) in calls.items():
        print(f"{name:36} {median_ms(over_http):6.1f} ms {median_ms(in_python(direct)):6.1f} ms")


def main(scratch):
    """It runs blind, so that no model is judging while the views are stepped."""
    for kind in ("DATA", "CONFIG", "CACHE"):  # no recent projects, and no cached pictures
        os.environ[f"XDG_{kind}_HOME"] = str(scratch / kind)
    folder = fill_project(match(), scratch / "match.touchline")
    with touchline.Project(folder) as project:
        incident = project.incidents.add(3003).id
        for moment in (3015, 3027, 3039):
            project.incidents.add_replay(incident, moment)
    start = time.perf_counter()
    with review_command(folder, "--no-browser", "--blind") as (_, link), Client(link) as client:
        print(f"{'The command prints its link':36} {1000 * (time.perf_counter() - start):6.0f} ms")
        time_page(link, incident)
        time_calls(client, folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
