"""Commands that tie views to an incident's clock, and cameras to each other."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import touchline
from touchline.cli.app import app
from touchline.cli.display import print_json, print_table
from touchline.cli.options import AsJson, Contacts, Speeds

if TYPE_CHECKING:
    from touchline.fouls.align import Alignment
    from touchline.fouls.align_sound import Sync


@app.command("align")
def align(
    views: Annotated[list[Path], typer.Argument(help="Videos of one incident, the live first.")],
    contacts: Contacts = None,
    speeds: Speeds = None,
    as_json: AsJson = False,
) -> None:
    """Propose when the contact shows in each view, and how fast each plays."""
    aligned = touchline.align(views, contacts or (), speeds or ())
    if as_json:
        print_json({"views": [_alignment_json(one) for one in aligned]})
    else:
        print_table(["View", "Contact", "Speed", "Found"], map(_alignment_row, aligned))


@app.command("sync")
def sync(
    videos: Annotated[list[Path], typer.Argument(help="Recordings of one match, with sound.")],
    as_json: AsJson = False,
) -> None:
    """Find each camera's offset and drift against the first, from the sound."""
    syncs = list(zip(videos[1:], touchline.sync_cameras(videos), strict=True))
    if as_json:
        print_json({"cameras": [{"source": str(path), **_sync_json(s)} for path, s in syncs]})
        return
    print_table(["Camera", "Offset", "Drift", "Confidence"], (_sync_row(*one) for one in syncs))
    print(f"Second t of {videos[0]} is second offset + (1 + drift) t of each other camera.")


def _alignment_json(aligned: "Alignment") -> dict[str, Any]:
    view = aligned.view
    sync = aligned.sync and _sync_json(aligned.sync)
    return {**asdict(view), "source": str(view.source), "method": aligned.method, "sync": sync}


def _sync_json(sync: "Sync") -> dict[str, Any]:
    return {**asdict(sync), "trusted": sync.trusted}


def _alignment_row(aligned: "Alignment") -> list[object]:
    view, sync = aligned.view, aligned.sync
    found = "given" if view.confirmed else f"unconfirmed, from the {aligned.method}"
    if sync and sync.trusted:
        found += f" (confidence {sync.confidence:.2f})"
    return [view.source, f"{view.contact:.2f} s", f"{view.speed:g}", found]


def _sync_row(path: Path, sync: "Sync") -> list[object]:
    if not sync.trusted:
        return [path, "no match", "", f"{sync.confidence:.2f}"]
    drift = "too short to tell" if sync.drift is None else f"{sync.drift * 1e6:+.0f} ppm"
    return [path, f"{sync.offset:+.3f} s", drift, f"{sync.confidence:.2f}"]
