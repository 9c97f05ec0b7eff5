"""`demo`: the real pipeline on a generated match."""

from dataclasses import dataclass
from pathlib import Path

from touchline.demo import GeneratedMatch
from touchline.domain.errors import TouchlineError
from touchline.domain.event import Event
from touchline.jobs.match.analyze import analyze
from touchline.jobs.reels.highlights import highlights
from touchline.system.output import whole
from touchline.system.paths import StrPath


@dataclass(frozen=True)
class Demo:
    """What the demo made. `staged` is what really happens in its match."""

    video: Path
    project: Path
    reel: Path
    staged: list[Event]


def run_demo(out: StrPath = "touchline-demo") -> Demo:
    """Generate a short broadcast in a new folder, analyse it, and cut a reel."""
    out, match = Path(out), GeneratedMatch()
    names = "match.mp4", "match.touchline", "reel.mp4"
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise TouchlineError(f"{out}: already exists; delete it, or choose another --out")
    with whole(out, overwrite=out.is_dir()) as draft:
        draft.mkdir()
        video, project, reel = (draft / name for name in names)
        with analyze(match.write(video), project) as made:
            highlights(made, reel, minutes=1)
    video, project, reel = (out / name for name in names)
    return Demo(video, project, reel, match.events)
