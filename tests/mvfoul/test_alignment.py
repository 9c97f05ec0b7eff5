import json
from fractions import Fraction

import numbered
import numpy as np
import pytest
from support import refusal, touchline

from touchline import TouchlineError, align, sync_cameras
from touchline.domain.span import Span
from touchline.domain.view import View
from touchline.fouls.align import bound_by_cuts, propose_contacts
from touchline.fouls.align_sound import SAMPLE_RATE as HEARD_RATE
from touchline.fouls.align_sound import Soundtrack, synchronise
from touchline.media import SAMPLE_RATE, Video, VideoWriter

FRAME = 0.04
SIZE = (128, 72)


def crowd(seconds, rate, seed):
    """Noise whose loudness changes about ten times a second."""
    random, count = np.random.default_rng(seed), round(seconds * rate)
    lengths = random.integers(rate // 20, rate // 6, round(seconds * 20))
    swell = random.lognormal(0, 0.7, len(lengths)).astype(np.float32).repeat(lengths)[:count]
    return 0.05 * swell * random.standard_normal(count, np.float32)


def film(path, pictures, sound=None, rate=25):
    with VideoWriter(path, SIZE, Fraction(rate), sound=sound is not None) as writer:
        for picture in pictures:
            writer.add_picture(picture)
        if sound is not None:
            writer.add_sound(np.stack([sound, sound]))
    return path


def camera(path, start, end, seed=0, rate=25):
    """What a camera with its own noise records of a ground's sound."""
    heard = crowd(12, SAMPLE_RATE, seed)[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)]
    noise = np.random.default_rng(round(start * 100) + 9).normal(0, heard.std(), len(heard))
    return film(
        path, [numbered.picture(0, SIZE)] * round((end - start) * rate), heard + noise, rate
    )


def pictures_of(path, span=None):
    return [frame.pixels for frame in Video(path).frames(span, SIZE, 25)]


@pytest.fixture(scope="module")
def cameras(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cameras")
    return (
        camera(folder / "main.mp4", 0, 8),
        camera(folder / "late.mp4", 2.37, 11, rate=30),
        camera(folder / "elsewhere.mp4", 1, 7, seed=1),
    )


def test_another_camera_gets_its_contact_from_the_sound(cameras):
    given, heard, unrelated = align(cameras, contacts=[5.0])
    assert (given.view.contact, given.view.confirmed) == (5, True)
    assert heard.view.contact == pytest.approx(5 - 2.37, abs=FRAME)
    assert (heard.method, heard.view.confirmed, heard.view.replay) == ("sound", False, False)
    assert (unrelated.method, unrelated.sync.trusted) == ("pictures", False)


def test_a_camera_that_missed_the_contact_is_refused(cameras):
    with pytest.raises(TouchlineError, match=r"late\.mp4: by its sound it was not recording"):
        align(cameras[:2], contacts=[1.0])


def test_the_commands_show_what_is_unconfirmed_or_unmatched(cameras):
    shown = touchline(
        "align", *(one.name for one in cameras[:2]), "--contact", 5, cwd=cameras[0].parent
    )
    assert "2.63 s" in shown
    assert "unconfirmed, from the sound" in shown
    late, elsewhere = json.loads(touchline("sync", *cameras, "--json"))["cameras"]
    assert (late["offset"], late["drift"]) == (pytest.approx(-2.37, abs=FRAME), None)
    assert (late["trusted"], elsewhere["trusted"]) == (True, False)
    assert "outside its 8.00 s" in refusal("align", cameras[0], "--contact", 9)


def test_drift_over_a_long_recording():
    sound, late, drift = crowd(400, HEARD_RATE, 0), 33.3, 5e-4
    taken = np.arange(late * HEARD_RATE, len(sound) - 1, 1 / (1 + drift)).astype(int)
    noisy = sound[taken] + np.random.default_rng(1).normal(0, sound.std(), len(taken))
    first, other = (Soundtrack([one], len(one) / HEARD_RATE) for one in (sound, noisy))
    sync = synchronise(first, other)
    assert sync.trusted
    for time in (late, 400):
        assert sync.time_in_other(time) == pytest.approx((time - late) * (1 + drift), abs=FRAME)


@pytest.mark.parametrize("seconds", [0.2, 1.5, 3])
def test_short_unrelated_sounds_and_silence_never_match(seconds):
    sounds = [crowd(seconds, HEARD_RATE, seed) for seed in range(12)]
    tracks = [Soundtrack([sound], seconds) for sound in (*sounds, 0 * sounds[0], 0 * sounds[0])]
    assert not any(synchronise(a, b).trusted for i, a in enumerate(tracks) for b in tracks[:i])


def test_offset_of_a_real_broadcast_under_noise(real_data, tmp_path):
    source = real_data / "clips/other/broadcast-with-sound.mp4"
    sound = np.hstack([*Video(source).sound(Span(3.21, 9.21), SAMPLE_RATE)])[0]
    sound += np.random.default_rng(0).normal(0, sound.std(), len(sound))
    phone = film(tmp_path / "phone.mp4", [numbered.picture(0, SIZE)] * 150, sound)
    (sync,) = sync_cameras([source, phone])
    assert (sync.offset, sync.trusted) == (pytest.approx(-3.21, abs=FRAME), True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"contacts": [1, 2]}, "more contacts"),
        ({"contacts": [float("nan")]}, "outside its"),
        ({"speeds": [0]}, "must be above 0"),
    ],
)
def test_impossible_contacts_and_speeds_are_refused(clip, options, cause):
    with pytest.raises(TouchlineError, match=cause):
        align([clip], **options)


def test_videos_that_cannot_be_aligned_say_why(clip, tmp_path):
    with pytest.raises(TouchlineError, match="has no sound"):
        sync_cameras([clip, clip])
    match = film(tmp_path / "match.mp4", [numbered.picture(0, SIZE)] * 90, rate=1)
    with pytest.raises(TouchlineError, match=r"too long to search.*--contact"):
        align([match])


def test_mvfouls_clips_need_no_alignment(tmp_path, make_split):
    action = make_split(tmp_path / "Test", [("Dive", "Offence", "3.0")]) / "action_0"
    aligned = align([action / "clip_1.mp4", action / "clip_0.mp4"])
    views = [(one.view.contact, one.view.speed, one.view.replay) for one in aligned]
    assert views == [(3, 1, True), (3, 1, False)]
    assert all(one.view.confirmed for one in aligned)


@pytest.mark.parametrize("blend", [0, 6, 12])
def test_a_view_ends_at_a_cut_or_a_dissolve(real_data, tmp_path, blend):
    first, second = (pictures_of(real_data / f"clips/close/close{n}.mp4") for n in (1, 2))
    share = np.clip((np.arange(80) - 39.5) / (blend + 1) + 0.5, 0, 1)[:, None, None, None]
    edited = (np.array(first[:80]) * (1 - share) + np.array(second[:80]) * share).astype(np.uint8)
    path = film(tmp_path / "edited.mp4", edited)
    before, after = (bound_by_cuts(View(path, contact)).span for contact in (1.0, 2.2))
    assert (before.start, after.end) == (0, pytest.approx(3.2))
    assert 1.2 < before.end <= 1.6 + 1e-6
    assert 1.6 - 1e-6 <= after.start < 2.0


@pytest.mark.parametrize("slowdown", [1, 3])
def test_a_replays_contact_and_speed_come_from_its_pictures(real_data, tmp_path, slowdown):
    """The sample's replay holds cuts and is cropped off-centre, so the middle is 0.6 s wrong."""
    pictures = pictures_of(real_data / "mvfoul-sample/action_0/clip_1.mp4", Span(0.8, 4.0))
    path = film(tmp_path / "replay.mp4", np.repeat(pictures, slowdown, axis=0))
    (view,) = propose_contacts([View(path, 0.0, replay=True)])
    assert view.speed == pytest.approx(1 / slowdown, rel=0.15)
    assert view.contact / slowdown == pytest.approx(3 - 0.8, abs=0.3)
    assert view.span.holds(view.contact)
    assert view.span.duration < 1.6 * slowdown
    assert not view.confirmed
    (given,) = align([path], contacts=[2.2 * slowdown])
    assert (given.view.speed, given.view.replay) == (pytest.approx(view.speed, 0.1), slowdown > 1)
    assert align([path], speeds=[1])[0].view.speed == 1


def test_a_wide_view_is_not_taken_for_slow_motion_nor_a_fading_caption_for_an_edit(real_data):
    live = real_data / "mvfoul-sample/action_0/clip_0.mp4"
    for span in (Span(0, 5), Span(0.76, 4.72)):
        (view,) = propose_contacts([View(live, 0.0, span=span, replay=True)])
        assert (view.speed, view.span) == (1, span)


def test_what_a_person_set_is_kept(real_data):
    path = real_data / "clips/close/close0.mp4"
    confirmed = View(path, 0.4, replay=True, confirmed=True)
    live = View(path, 0.4, span=Span(0, 3))
    *kept, slow = propose_contacts([live, confirmed, View(path, 0.4, 0.8, replay=True)])
    assert (kept, slow.speed) == ([live, confirmed], 0.8)
