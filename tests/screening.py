"""The player on a bare page of four boxes, without the review room around it."""

from contextlib import contextmanager
from importlib.resources import files

from browser import serving, shown_number
from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from touchline.domain.errors import ProjectError
from touchline.review.playback import playback_router

PAGE = """<!doctype html>
<link rel="stylesheet" href="player/player.css"><link rel="icon" href="data:,">
<body style="margin: 0; display: grid; grid: repeat(2, %(height)dpx) / repeat(2, %(width)dpx)">
<div></div><div></div><div></div><div></div>
<script type="module">
  import * as player from "./player/index.js";
  const boxes = document.querySelectorAll("div");
  Object.assign(window, player, {boxes});
  window.next = (target, type) =>
    new Promise((resolve) => target.addEventListener(type, resolve, {once: true}));
  // As numbered.number_of, from the canvas, for pictures that fill their box.
  window.drawnNumber = (view) => {
    const canvas = view.element.querySelector("canvas");
    const {data} = canvas.getContext("2d").getImageData(0, canvas.height * 2 / 3, canvas.width, 1);
    if (data[3] === 0) return null;
    const green = (bit) => data[4 * Math.floor((bit + 0.5) * canvas.width / 8) + 1];
    return [0, 1, 2, 3, 4, 5, 6, 7].reduce((sum, bit) => sum + ((green(bit) > 110) << bit), 0);
  };
</script>"""
WITH_DEADLINE = """([script, given]) => new Promise((resolve, reject) => {
  setTimeout(reject, 180_000, new Error(`never finished: ${script}`));
  const value = window.eval(script);
  Promise.resolve(typeof value === "function" ? value(given) : value).then(resolve, reject);
})"""


def application(footages, cache, box=(320, 192)):
    """Serves the footage that `footages` holds, by name, at `/footage/NAME`."""

    def find(name):
        if name not in footages:
            raise ProjectError(f"{name}: the video is missing")
        return footages[name]

    app = FastAPI()
    app.include_router(playback_router(find, cache), prefix="/footage")
    app.mount("/player", StaticFiles(directory=str(files("touchline.review") / "static/player")))
    app.get("/")(lambda: HTMLResponse(PAGE % {"width": box[0], "height": box[1]}))
    return app


class Screening:
    """A page on which `g` is the player or the group that was last started."""

    def __init__(self, page, footages):
        self.page, self._footages = page, footages

    def run(self, script, given=None):
        """As Playwright's `evaluate`, which would wait for ever on a player that hangs."""
        return self.page.evaluate(WITH_DEADLINE, [script, given])

    def url_of(self, footage):
        name = str(len(self._footages))
        self._footages[name] = footage
        return f"footage/{name}"

    def player(self, footage, time=0):
        self._start(
            "new Player(boxes[0], given.url, given)", {"url": self.url_of(footage), "time": time}
        )

    def group(self, *views):
        """Each view is a footage and its options."""
        given = [[self.url_of(footage), options] for footage, options in views]
        self._start("new Group(given.map((view, i) => new View(boxes[i], ...view)))", given)

    def box(self, index=0):
        return self.page.locator("div").nth(index)

    def number(self, index=0):
        """The number of the frame in a box, from a screenshot."""
        return shown_number(self.box(index))

    def _start(self, making, given):
        self.run(f"given => {{ window.g?.destroy(); window.g = {making}; return g.ready }}", given)


@contextmanager
def screening(page, cache, **layout):
    footages = {}
    with serving(application(footages, cache, **layout)) as url:
        page.goto(url)
        yield Screening(page, footages)
        page.goto("about:blank")
