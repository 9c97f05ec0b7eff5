"""The player in Chromium. Numbers are read from what it has drawn, and times from the reader."""

from fractions import Fraction

import awkward
import numbered
import numpy as np
import pytest
from browser import new_page, screenshot
from numbered import number_of
from PIL import Image
from screening import screening

from touchline.media import Recording, Still, Video

NTSC = Fraction(30_000, 1001)
HEVC = awkward.FILES["hevc.mp4"]
UNEVEN = np.cumsum([0, *np.random.default_rng(0).choice([1, 1, 2, 3, 5], 59)]) / 60
UNEVEN[40:] += 5  # the picture stands still

WALK = """async (steps) => {
  const seen = [[g.time, drawnNumber(g.view)]];
  for (const frames of steps) {
    await g.step(frames);
    seen.push([g.time, drawnNumber(g.view)]);
  }
  return seen;
}"""
# Each moment that is shown until the end: the clock, then each view's time and number.
WATCH = """async () => {
  const seen = [];
  const note = () => seen.push([g.time, ...g.views.map((v) => [v.frameTime, drawnNumber(v)])]);
  g.addEventListener("time", note);
  g.play();
  await next(g, "ended");
  g.removeEventListener("time", note);
  return seen;
}"""


@pytest.fixture(scope="module")
def room(browser, tmp_path_factory):
    with new_page(browser) as page, screening(page, tmp_path_factory.mktemp("cache")) as room:
        yield room


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return Video(numbered.write(tmp_path_factory.mktemp("plain") / "plain.mp4", beep_at=1))


def as_read(footage):
    return [[frame.time, number_of(frame.pixels)] for frame in footage.frames()]


def check_every_step(room, footage):
    frames = as_read(footage)
    room.player(footage)
    assert room.run(WALK, [1] * len(frames)) == [*frames, frames[-1]]
    assert room.number() == frames[-1][1]
    room.player(footage, time=footage.duration)
    assert room.run(WALK, [-1] * len(frames)) == [*frames[::-1], frames[0]]


@pytest.mark.parametrize("name", awkward.FILES)
def test_any_file_shows_the_readers_frame_at_the_readers_time(room, tmp_path, name):
    video = Video(awkward.write(tmp_path / name))
    frames = as_read(video)
    room.player(video, time=2.47)
    assert room.number() == 61
    steps = [-1, -1, 1, 1, 38, -70, 1, -30, 1]
    assert room.run(WALK, steps) == [frames[place] for place in np.cumsum([61, *steps])]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("ntsc.mp4", {"rate": NTSC}),
        ("ntsc.mkv", {"rate": NTSC, **HEVC}),
        ("uneven.mp4", {"times": UNEVEN, "rate": Fraction(60), "gop_size": 12}),
        ("uneven.mkv", {"times": UNEVEN, "rate": Fraction(60), "pixel_format": "yuv420p10le"}),
        ("long.mp4", {"times": np.arange(250) / 25, **awkward.FILES["long-gop.mkv"]}),
        ("intra.mov", {"gop_size": 1}),
        ("one.mp4", {"times": [0]}),
    ],
)
def test_steps_visit_every_frame_both_ways(room, tmp_path, name, settings):
    check_every_step(room, Video(numbered.write(tmp_path / name, **settings)))


def test_files_of_different_kinds_play_as_one_recording(room, tmp_path):
    recording = Recording(
        [
            numbered.write(tmp_path / "a.mp4", np.arange(40) / NTSC, rate=NTSC),
            numbered.write(tmp_path / "b.ts", np.arange(40) / 25, first=40, start=50, **HEVC),
            numbered.write(
                tmp_path / "c.mov", np.arange(40) / 25, first=80, size=(320, 192), turns=1
            ),
        ]
    )
    check_every_step(room, recording)
    room.run("g.rate = 4")
    frames = as_read(recording)
    assert all(shown in frames for _, shown in room.run(WATCH))


@pytest.mark.parametrize(
    ("name", "noise"), [("a.mp4", True), ("a.mp4", False), ("a.ts", False), ("a.mkv", True)]
)
def test_damage_is_stepped_over_as_the_reader_does(room, tmp_path, name, noise):
    path = numbered.write(tmp_path / name, np.arange(150) / 25)
    check_every_step(room, Video(awkward.damage(path, 1.6, 2.2, noise)))


def test_a_copy_that_the_browser_cannot_decode_is_encoded(room, plain):
    spoilt = []

    def spoil(route):
        spoilt.append(route.request.url)
        head, data = route.fetch().body().split(b"\n", 1)
        route.fulfill(body=head + b"\n" + bytes(len(data)))

    with room.page.route("**/piece?*encode=false", spoil):
        room.player(plain, time=1)
        assert room.number() == 25 and spoilt
        room.run("g.destroy()")
        room.page.unroute_all(behavior="ignoreErrors")


def test_the_last_of_many_seeks_and_steps_wins(room, tmp_path):
    room.player(Video(numbered.write(tmp_path / "a.mp4", np.arange(250) / 25, **HEVC)))
    room.run("Promise.all([9, 2, 7.5, 0.3, 5].map((time) => g.seek(time)))")
    assert (room.run("g.time"), room.number()) == (5, 125)
    room.run("Promise.all([g.seek(8), ...Array.from({length: 30}, () => g.step(-1)), g.step(1)])")
    assert (room.run("g.time"), room.number()) == (6.84, 171)
    room.run("Promise.all([g.step(-100), g.seek(9)])")
    assert (room.run("g.time"), room.number()) == (9, 225)


def test_a_pause_keeps_the_frame_that_was_on_screen(room, tmp_path):
    video = Video(numbered.write(tmp_path / "a.mp4", np.arange(250) / NTSC, rate=NTSC))
    times = [time for time, _ in as_read(video)]
    room.player(video)
    for _ in range(4):
        paused = room.run(
            """async () => {
              const start = g.time;
              g.play();
              while (g.time < start + 0.15) await next(g, "time");
              g.pause();
              return g.time;
            }"""
        )
        assert times[room.number()] == paused == room.run("g.time")


def test_play_goes_either_way_within_a_clip_and_loops(room, plain):
    room.player(plain)
    for rate in 2, -2:
        room.run("rate => Object.assign(g, {rate, clip: {start: 2, end: 3}}) && 0", rate)
        numbers = [number for _, (_, number) in room.run(WATCH)][:: np.sign(rate)]
        assert numbers == sorted(numbers) and (numbers[0], numbers[-1]) == (50, 74)
    assert room.run(
        """async () => {
          Object.assign(g, {rate: 4, loop: true});
          await g.playClip({start: 1, end: 2});
          for (let [laps, last] = [0, 0]; laps < 2; last = g.time) {
            await next(g, "time");
            if (g.time < 1 || g.time >= 2) return false;
            laps += g.time < last;
          }
          await g.seek(3);
          return g.playing && g.clip === null;
        }"""
    )


def test_sound_is_scheduled_on_the_pictures_clock_at_true_speed_only(room, tmp_path):
    path = numbered.write(tmp_path / "a.mkv", np.arange(150) / 25, beep_at=4.5, start=7)
    room.player(Video(path))
    listen = """async (settings) => {
      const [heard, {start}] = [[], AudioBufferSourceNode.prototype];
      AudioBufferSourceNode.prototype.start = function (when, offset) {
        const beep = this.buffer.getChannelData(0).findIndex((sample) => sample > 0.15) / 48000;
        const wait = when - offset + beep - this.context.getOutputTimestamp().contextTime;
        if (beep > 0) heard.push(g.time + wait);
        start.call(this, when, offset);
      };
      Object.assign(g, {loop: true, ...settings}).playClip({start: 3.8, end: 4.2});
      for (let ticks = 0; settings.rate ? ticks < 30 : heard.length < 3; ticks++) {
        await next(g, "time");
      }
      g.pause();
      AudioBufferSourceNode.prototype.start = start;
      return heard;
    }"""
    room.box().click()  # a browser allows sound once the page has been used
    assert np.abs(np.array(room.run(listen, {})) - 4.5).min() < 0.15
    assert room.run(listen, {"rate": 0.5}) == room.run(listen, {"rate": 1, "muted": True}) == []


@pytest.fixture(scope="module")
def angles(plain, tmp_path_factory):
    """Live, a second camera at 29.97, a slow replay with a span, and a phone's uneven rate."""
    folder = tmp_path_factory.mktemp("angles")
    camera = Video(numbered.write(folder / "camera.mkv", rate=NTSC, **HEVC))
    replay = Video(numbered.write(folder / "replay.ts", np.arange(250) / 25, start=30))
    phone = Video(numbered.write(folder / "phone.mov", UNEVEN, rate=Fraction(60), turns=1))
    return [
        (plain, {"contact": 2}),
        (camera, {"contact": 1.001}),
        (replay, {"contact": 5, "speed": 0.25, "span": {"start": 3, "end": 7}}),
        (phone, {"contact": as_read(phone)[20][0]}),
    ]


def test_playing_views_show_the_same_moment(room, angles):
    room.group(*angles)
    room.run("g.range = {start: -0.7, end: 0.7}; g.seek(-9)")
    seen = room.run(WATCH)
    assert seen[0][0] == -0.7 and seen[-1][0] == pytest.approx(0.7, abs=0.002)
    for index, (video, ties) in enumerate(angles, 1):
        frames, span = as_read(video), ties.get("span", {"start": 0, "end": video.duration})
        for moment in seen:
            time = ties["contact"] + moment[0] / ties.get("speed", 1) + 0.0006
            due = [frame for frame in frames if frame[0] <= time][-1]
            assert moment[index] == (due if span["start"] <= time < span["end"] else [None, None])


def test_a_step_moves_every_view_by_the_lead_views_frame(room, angles):
    def numbers():
        return [room.number(index) for index in range(4)]

    room.group(*angles)
    assert numbers() == [50, 30, 125, 20]
    room.run("g.step(2)")
    assert numbers()[:3] == [52, 32, 133]
    room.run("g.seek(0); g.lead = g.views[2]; g.step(-1)")
    assert numbers() == [49, 29, 124, 19]
    assert room.run("g.time") == pytest.approx(-0.01)


def test_views_with_rounded_stamps_step_together(room, tmp_path):
    video = Video(numbered.write(tmp_path / "a.mkv", rate=NTSC))
    times = [time for time, _ in as_read(video)]
    room.group(*((video, {"contact": times[place]}) for place in (0, 1, 2, 14)))
    seen = room.run(
        """async () => {
          const seen = [];
          while (seen.length < 60) seen.push(await g.step(1).then(() => g.views.map(drawnNumber)));
          return seen;
        }"""
    )
    assert seen == [[step, step + 1, step + 2, step + 14] for step in range(1, 61)]


def test_a_view_is_nudged_marked_and_says_when_it_has_no_picture(room, angles):
    room.group(*angles[:3])
    assert room.run("g.nudge(g.views[1], -3)") == as_read(angles[1][0])[27][0]
    assert (room.number(0), room.number(1)) == (50, 27)
    room.run("g.step(5).then(() => g.align(g.views[0], {contact: g.views[0].frameTime}))")
    room.run("g.seek(0)")
    assert (room.number(0), room.number(1)) == (55, 27)
    for time, words in (-0.6, "not started"), (0.6, "has ended"):
        room.run(f"g.seek({time})")
        assert words in room.box(2).inner_text() and room.box(0).inner_text() == ""
        assert room.run("g.views[2].frameTime") is None
    room.run("g.setViews([g.views[1]])")
    assert room.page.locator("canvas").count() == 1


def test_a_photograph_stays_while_the_videos_move(room, plain, tmp_path):
    Image.fromarray(numbered.picture(7, (321, 193))).save(tmp_path / "photo.png")
    photo = Still(tmp_path / "photo.png")
    room.group((photo, {"span": {"start": 0, "end": 0}}), (plain, {"contact": 2}))
    room.run("g.step(-40)")
    assert (room.number(0), room.number(1)) == (7, 10)
    assert room.run("g.range") == {"start": -2, "end": 2}


def test_a_missing_video_is_named_while_the_others_go_on(room, plain, tmp_path):
    lost = Video(numbered.write(tmp_path / "<b>lost.mp4"))
    lost.path.rename(tmp_path / "moved.mp4")
    room.group((lost, {"contact": 1}), (plain, {"contact": 1}))
    room.run("g.step(1)")
    assert room.box(0).inner_text() == f"{lost.path.name}: no such file" and room.number(1) == 26
    (tmp_path / "moved.mp4").rename(lost.path)
    room.run("g.views[0].reload().then(() => g.step(1))")
    assert (room.number(0), room.number(1)) == (27, 27)
    room.run("g.destroy(); g = new Player(boxes[0], 'footage/unknown'); g.play(); g.ready")
    assert room.box(0).inner_text() == "unknown: the video is missing"
    room.page.wait_for_function("!g.playing")


def test_the_overlay_is_drawn_for_the_frame_shown_and_zooms_with_it(room, plain):
    def marked():
        rows, columns = np.nonzero((screenshot(room.box()) == (0, 0, 255)).all(-1))
        return [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]

    room.player(plain, time=1.61)
    room.run(
        """() => { g.view.overlay = (context, {time}) => {
          context.fillStyle = "#00f";
          context.fillRect(time * 25, 40, 10, 10);
        } }"""
    )
    assert marked() == [80, 80, 100, 100]
    room.page.mouse.move(80, 80)
    room.page.mouse.wheel(0, -300)
    room.page.wait_for_function("g.view.zoom === 2")
    assert marked() == pytest.approx([80, 80, 120, 120], abs=1)
    room.page.mouse.down()
    room.page.mouse.move(60, 50)
    room.page.mouse.up()
    room.run("g.step(1)")
    assert marked() == pytest.approx([64, 50, 104, 90], abs=1)
    room.run("g.view.resetZoom()")
    assert marked() == [82, 80, 102, 100] and room.number() == 41


def test_thumbnails_load_unless_they_have_left_the_page(room, plain):
    sizes = room.run(
        """async (url) => {
          const images = [0, 1, 2, 3].map(() => new Image());
          images.forEach((image, time) => showThumbnail(image, url, time, 0.5));
          document.body.append(...images.slice(1));
          await Promise.all(images.slice(1).map((image) => next(image, "load")));
          return images.map((image) => image.remove() ?? image.naturalWidth);
        }""",
        room.url_of(plain),
    )
    assert sizes == [0, 160, 160, 160]


def test_zooming_into_4k_shows_all_of_its_detail(room, tmp_path):
    def lines(number, size):
        return np.tile(np.uint8([[0], [255]]), (size[1], size[0] // 2, 3))

    path = numbered.write(tmp_path / "a.avi", [0], size=(3840, 2160), codec="mpeg4", draw=lines)
    room.player(Video(path))
    room.run("g.view.zoomBy(12)")
    room.page.wait_for_function(
        """() => {
          const row = boxes[0].firstChild.getContext("2d").getImageData(100, 100, 2, 1).data;
          return Math.abs(row[1] - row[5]) > 150;
        }"""
    )
    assert np.ptp(screenshot(room.box())[100, 100:102, 1]) > 150
