"""Proposes each view's contact and speed: by sound for other cameras, by sight for replays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from touchline.domain.span import Span, clock
from touchline.domain.view import View
from touchline.fouls.align_pictures import Strip, find_contact, find_speed
from touchline.fouls.align_sound import Soundtrack, Sync, synchronise
from touchline.media import Video, is_image

# A longer video holds more than one duel, and the pictures cannot say which is meant.
LONGEST_SEARCH = 60.0
REACH = 1.5


class Method(StrEnum):
    """How a contact was found. `GIVEN` is a person's, a data set's or the event's own time."""

    GIVEN = "given"
    SOUND = "sound"
    PICTURES = "pictures"


@dataclass(frozen=True)
class Alignment:
    """`sync` is the best match with the first view's sound, where one was looked for.

    Attributes:
        problem: Why no contact could be proposed. The view is then as it was given.
    """

    view: View
    method: Method
    sync: Sync | None = None
    problem: str | None = None


def propose_contacts(views: Sequence[View]) -> list[View]:
    """The same views, with better guesses in place of the contacts that are not confirmed.

    A view in which no contact can be proposed is left out.
    """
    return [one.view for one in align_unconfirmed(views) if not one.problem]


def align_unconfirmed(views: Sequence[View]) -> list[Alignment]:
    """A confirmed view's speed stays, as does any other than 1, which someone has set."""
    return align_views(views, [view.confirmed or view.speed != 1 for view in views])


def align_views(views: Sequence[View], speed_given: Sequence[bool]) -> list[Alignment]:
    """Align each view. What is proposed stays unconfirmed.

    A view without a span is a whole file. If it heard what the first view heard, it is another
    camera and follows the first view's contact. Otherwise its pictures decide, as they do for a
    replay with a span. A live view with a span keeps its event's time.

    Args:
        speed_given: For each view, whether to trust its speed. Otherwise its pictures say.
    """
    if not views:
        return []
    first = _by_sight(views[0], speed_given[0])
    others = views[1:]
    syncs = [None] * len(others) if first.problem else _hear(first.view, others)
    aligned = [first]
    for view, sync, keep_speed in zip(others, syncs, speed_given[1:], strict=True):
        if sync and sync.trusted:
            aligned.append(_by_sound(view, first.view, sync))
        else:
            aligned.append(replace(_by_sight(view, keep_speed), sync=sync))
    return aligned


def _hear(first: View, others: Sequence[View]) -> list[Sync | None]:
    """Match the first view's sound with that of each other whole file that needs a contact."""
    videos = [None if view.confirmed or view.span else _audible(view) for view in others]
    reference = _audible(first) if any(videos) else None
    if reference is None:
        return [None] * len(others)
    heard = Soundtrack.read(reference)
    return [synchronise(heard, Soundtrack.read(video)) if video else None for video in videos]


def bound_by_cuts(view: View, reach: float = REACH) -> View:
    """Give a view whose contact is known the span between the cuts around it, if it has none.

    Args:
        reach: The seconds of play on each side of the contact that are searched.
    """
    if view.span or is_image(view.source):
        return view
    strip = Strip.read(Video(view.source), Span(view.time_at(-reach), view.time_at(reach)))
    return replace(view, span=strip.shot_at(view.contact))


def _audible(view: View) -> Video | None:
    video = None if is_image(view.source) else Video(view.source)
    return video if video and video.has_sound else None


def _by_sound(view: View, first: View, sync: Sync) -> Alignment:
    contact = sync.time_in_other(first.contact)
    if not Video(view.source).span.holds(contact):
        problem = f"by its sound it was not recording at {first.contact:.2f} s of {first.source}"
        return Alignment(view, Method.GIVEN, sync, f"{problem}, where the contact is")
    # It runs in step with the first view, so it is a replay only if that is one.
    view = replace(view, contact=contact, speed=first.speed, replay=first.replay)
    return Alignment(bound_by_cuts(view), Method.SOUND, sync)


def _by_sight(view: View, keep_speed: bool) -> Alignment:
    if is_image(view.source) or (view.span and not view.replay):
        return Alignment(view, Method.GIVEN)
    if view.confirmed:
        return Alignment(view if keep_speed else _with_speed_near_contact(view), Method.GIVEN)
    video = Video(view.source)
    span = view.span or video.span
    if span.duration > LONGEST_SEARCH:
        if view.span:
            return Alignment(view, Method.GIVEN)
        problem = f"{clock(span.duration)} is too long to search for a contact"
        return Alignment(view, Method.GIVEN, problem=problem)
    strip = Strip.read(video, span)
    video.warn_of_damage()
    return Alignment(_from_strip(view, strip, keep_speed), Method.PICTURES)


def _from_strip(view: View, strip: Strip, keep_speed: bool) -> View:
    contact = find_contact(strip, view.speed)
    run = None if contact is None else strip.run_at(contact)
    if contact is None or run is None:
        return view
    view = replace(view, contact=contact, span=strip.span_of(run))
    timed = view if keep_speed else _with_speed(view, strip, run)
    # In slow motion the collision looks different, so it is sought again at the pace of the play.
    return view if timed == view else _from_strip(timed, replace(strip, runs=[run]), True)


def _with_speed_near_contact(view: View) -> View:
    strip = Strip.read(Video(view.source), Span(view.contact - REACH, view.contact + REACH))
    run = strip.run_at(view.contact)
    return _with_speed(view, strip, run) if run else view


def _with_speed(view: View, strip: Strip, run: range) -> View:
    speed = find_speed(strip, run)
    return replace(view, speed=speed, replay=view.replay or speed < 1)
