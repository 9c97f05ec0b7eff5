"""Making and changing the views of an incident, with each value checked against its file."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from touchline.domain.analysis import Analysis
from touchline.domain.errors import ProjectError
from touchline.domain.incident import Incident
from touchline.domain.span import Span
from touchline.domain.view import View
from touchline.project.sources import Part, locate

SLOWEST, FASTEST = 0.01, 10.0


def recorded_view(time: float, parts: Sequence[Part], analysis: Analysis, replay: bool) -> View:
    """The recording with its contact at `time`, bounded by the shot there if shots are known."""
    duration = sum(part.duration for part in parts)
    if not (parts and 0 <= time <= duration):
        raise ProjectError(f"{time:g} s is outside the recording, of {duration:g} s")
    part, contact = locate(parts, time)
    shot = next((shot for shot in analysis.shots if shot.holds(time)), None)
    inside = shot and shot.later_by(-part.start).within(Span(0.0, part.duration))
    return View(part.path, contact, span=inside, replay=replay, confirmed=True)


def camera_view(path: Path, contact: float | None = None, guess: float | None = None) -> View:
    """Another file. Without a contact it is unconfirmed, at the `guess` or else in its middle."""
    from touchline.media import is_image, read_image  # listing needs no decoder

    if is_image(path):
        read_image(path)
        return View(path.resolve(), 0.0, confirmed=True)
    file = _span_of(path)
    view = View(path.resolve(), file.middle)
    if contact is not None:
        return changed_view(view, contact, None, None)
    return replace(view, contact=guess) if guess is not None and file.holds(guess) else view


def in_step(camera: Path, incident: Incident, others: Iterable[Incident]) -> float | None:
    """A camera that ran all along keeps the offset that it has in the nearest incident."""
    live = incident.views[0]
    known = [
        (abs(shift := live.contact - other.views[0].contact), view.contact + shift)
        for other in others
        if other.views[0].source == live.source != camera
        for view in other.views
        if view.source == camera and view.confirmed and view.speed == 1
    ]
    return min(known)[1] if known else None


def changed_view(
    view: View, contact: float | None, speed: float | None, replay: bool | None
) -> View:
    if speed is not None:
        if not SLOWEST <= speed <= FASTEST:
            raise ProjectError(f"a view's speed is {SLOWEST:g} to {FASTEST:g}, not {speed:g}")
        view = replace(view, speed=speed)
    if contact is not None:
        file = _span_of(view.source)
        if not 0 <= contact <= file.end:
            raise ProjectError(
                f"{view.source}: the contact at {contact:g} s is outside its {file.end:.2f} s"
            )
        span = view.span if view.span and view.span.holds(contact) else None
        view = replace(view, contact=contact, span=span, confirmed=True)
    return view if replay is None else replace(view, replay=replay)


def _span_of(path: Path) -> Span:
    from touchline.media import Video, is_image

    return Span(0.0, 0.0) if is_image(path) else Video(path).span
