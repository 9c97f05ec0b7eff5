"""One incident as a file to send: a page that holds all of it, or its views side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from touchline.domain.errors import TouchlineError
from touchline.domain.foul import FoulProperties
from touchline.domain.incident import Incident
from touchline.domain.laws import Facts, Outcome
from touchline.domain.wording import label_words, review_words
from touchline.formats.pages import render
from touchline.fouls.align import Alignment
from touchline.fouls.montage import Montage
from touchline.jobs.fouls.incident_review import aligned_views, present_incident
from touchline.media import is_image
from touchline.media.images import as_jpeg
from touchline.project import Project
from touchline.system.output import whole
from touchline.system.paths import StrPath

LARGEST_STILL = 1920, 1080
PAGES, VIDEOS = (".html", ".htm"), (".mp4", ".m4v")


def share_incident(project: StrPath, id: str, out: StrPath, *, overwrite: bool = False) -> Path:
    """Write an incident as one HTML file or as a side-by-side MP4, as the name `out` says.

    A contact that nobody has confirmed is shown where the alignment proposes it, and marked so.
    """
    path = Path(out)
    if path.suffix.lower() not in (*PAGES, *VIDEOS):
        raise TouchlineError(f"{path}: give a name that ends in .html or .mp4")
    incident = present_incident(project, id)
    with (
        Project(project) as opened,
        whole(path, overwrite=overwrite, inputs=opened.files()) as draft,
    ):
        aligned = aligned_views(incident)
        captions = [", ".join(_caption(number, one)) for number, one in enumerate(aligned, 1)]
        montage = Montage([one.view for one in aligned], captions)
        montage.write(draft)
        if path.suffix.lower() in PAGES:
            page = _page(opened, incident, montage, captions, draft.read_bytes())
            draft.write_text(page, "utf-8", newline="")
    return path


def _caption(number: int, aligned: Alignment) -> Iterator[str]:
    view = aligned.view
    kind = "still" if is_image(view.source) else "replay" if view.replay else "live"
    yield f"View {number}: {kind}"
    if view.speed != 1:
        yield f"source at {view.speed:.2g}x"
    if not view.confirmed:
        yield "contact unknown" if aligned.problem else "contact unconfirmed"


def _page(
    project: Project, incident: Incident, montage: Montage, captions: Sequence[str], clip: bytes
) -> str:
    ruling = incident.properties and incident.ruling(incident.properties)
    stills = [as_jpeg(angle.still(LARGEST_STILL), 88) for angle in montage.angles]
    return render(
        "incident",
        name=project.name,
        title=f"{label_words(incident.label)}, {project.when(incident)}",
        incident=incident,
        ruling=ruling,
        cases=_other_cases(*ruling.outcomes) if ruling else [],
        review=ruling and review_words(ruling.outcomes[0]),
        found=_entered(incident.properties) | _entered(incident.facts),
        truth=_entered(incident.truth),
        verdicts=project.incidents.verdicts_of(incident.id),
        montage=montage,
        clip=clip,
        stills=zip(captions, stills, strict=True),
    )


def _other_cases(first: Outcome, *others: Outcome) -> list[Outcome]:
    return [one for one in others if (one.restarts, one.cards) != (first.restarts, first.cards)]


def _entered(record: FoulProperties | Facts | None) -> dict[str, object]:
    """The fields that are not blank."""
    if record is None:
        return {}
    blank = asdict(type(record)())
    return {name: value for name, value in asdict(record).items() if value != blank[name]}
