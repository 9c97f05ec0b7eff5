"""Prints what a project holds, and what to do with it next."""

from pathlib import Path
from typing import TYPE_CHECKING

from touchline.cli.display import command, print_table
from touchline.domain.span import between, clock

if TYPE_CHECKING:
    from touchline.jobs.match.summary import ProjectReport

TIMES_SHOWN = 6
UNEDITED = "footage without a broadcast's editing"
FOOTAGE = {
    "broadcast": "an edited broadcast. Events are proposals, read from its editing",
    "unedited": f"{UNEDITED}, so no events can be read from it",
    "short-clip": "a clip too short to read events from",
}
CUES = {"whistle": "whistles (cues)", "crowd": "crowd peaks (cues)"}


def print_project(folder: Path) -> None:
    from touchline.jobs.match.summary import summarise

    report = summarise(folder)
    print(f"{folder}: {clock(report.duration)} of {_footage(report)}.\n")
    views = ", ".join(f"{count} {view}" for view, count in report.shots.items())
    rows: list[tuple[str, int, str]] = [("shots", sum(report.shots.values()), views)]
    if report.footage == "broadcast":
        rows.append(("replays", report.replays, ""))
    if report.footage == "broadcast" or report.incidents:
        rows.append(("incidents", report.incidents, ""))
    events = sorted(report.events.items(), key=lambda pair: len(pair[1]))
    for name, times in [*events, *((CUES[kind], times) for kind, times in report.cues.items())]:
        more = " ..." * (len(times) > TIMES_SHOWN)
        rows.append((name, len(times), " ".join(map(clock, times[:TIMES_SHOWN])) + more))
    print_table(["Found", "Count", ""], rows)
    for span in report.damaged:
        print(f"Damaged and skipped: {between(span)}.")
    print("\nNext:", *_next_steps(folder, report), sep="\n  ")


def _footage(report: "ProjectReport") -> str:
    if not report.analysed:
        return "footage that is not analysed"
    names = " and ".join(report.proposers)
    if names and report.footage == "broadcast":
        return f"an edited broadcast. Events are proposals, from {names} or else from its editing"
    if names and report.events:
        return f"{UNEDITED}. Events are proposals, from {names}"
    if names:
        return f"{UNEDITED}, in which {names} finds no likely event"
    return UNEDITED if report.footage == "unedited" and report.events else FOOTAGE[report.footage]


def _next_steps(folder: Path, report: "ProjectReport") -> list[str]:
    reel = command("highlights", folder, "--minutes", 3, "--out", "reel.mp4")
    steps = [(command("review", folder), "watch, tag and decide in the browser")]
    if report.events:
        steps.append((reel, ""))
    elif "crowd" in report.cues:
        steps.append((reel + " --cues", "a reel of the crowd peaks"))
    if report.incidents:
        steps.append((command("judge", folder), ""))
    if report.footage != "broadcast":
        steps.append((command("import", folder, "TAGS.csv"), "your own events: label,time"))
        steps.append((command("reviewed", folder), "once all of it is tagged"))
        steps.append((command("train", "events", folder, "--out", "MODEL"), "learn from your tags"))
        steps.append((command("judge", "VIDEO", "--contact", "SECONDS"), "judge a foul"))
        steps.append((command("detect", "VIDEO", "--out", "boxes.json"), "players and ball"))
    steps.append((command("export", folder, "--format", "json"), ""))
    return [f"{step}  # {purpose}" if purpose else step for step, purpose in steps]
