// The timeline's frame: what stretch it shows, the playhead, and what the pointer does on it.

import { button, drag, h, onResize, setStyle, tool } from "../lib/dom.js";
import { clamp, clock } from "../lib/format.js";
import { askReviewed } from "./marks.js";
import { Rows } from "./rows.js";
import { Ruler } from "./ruler.js";

const SHORTEST_SECONDS = 4;
const DRAG_PIXELS = 3;

export class Timeline {
  start = 0;
  width = 1;
  #drawing = 0;
  #playhead = h(".playhead");
  #stretch = h(".stretch", { hidden: true });
  #window = h(".window");

  constructor(match) {
    this.match = match;
    this.seconds = match.duration;
    this.ruler = new Ruler(this);
    this.rows = new Rows(this);
    this.#build();
    onResize(this.element, match.signal, () => this.draw());
    match.player.addEventListener("time", () => this.#follow());
    match.on("events", () => this.draw());
    match.on("selection", () => this.draw());
  }

  x(time) {
    return ((time - this.start) / this.seconds) * this.width;
  }

  timeAt({ clientX }) {
    const share = (clientX - this.ruler.element.getBoundingClientRect().left) / this.width;
    return clamp(this.start + share * this.seconds, 0, this.match.duration);
  }

  /** Keep `around` where it is. A factor of 0 shows all. */
  zoom(factor, around = this.match.player.time) {
    const share = clamp((around - this.start) / this.seconds, 0, 1);
    this.seconds = Math.min(Math.max(this.seconds / factor, SHORTEST_SECONDS), this.match.duration);
    this.#scrollTo(around - share * this.seconds);
  }

  draw() {
    this.#drawing ||= requestAnimationFrame(() => {
      this.#drawing = 0;
      this.width = this.ruler.element.clientWidth || 1;
      this.ruler.draw();
      this.rows.draw();
      this.#placePlayhead();
      this.#cover(
        this.#window,
        this.start / this.match.duration,
        this.seconds / this.match.duration,
      );
      this.#window.hidden = this.seconds === this.match.duration;
    });
  }

  #build() {
    const over = h(".over", this.#stretch, this.#playhead);
    const scroller = h(
      ".scroller",
      { onpointerdown: (down) => this.#dragWindow(down) },
      this.#window,
    );
    const zooming = h(
      ".zooming",
      tool("minus", "Zoom out", () => this.zoom(0.5), { key: "-" }),
      tool("plus", "Zoom in", () => this.zoom(2), { key: "+" }),
      button("All", () => this.zoom(0), { kind: "quiet", key: "Z", ariaLabel: "Show all" }),
    );
    const head = h(".head", zooming, this.ruler.element);
    this.element = h(
      "section.timeline",
      { ariaLabel: "Timeline" },
      head,
      this.rows.element,
      scroller,
      over,
    );
    // Not for each new label, which would move the video while one tags.
    this.match.on("analysis", () => setStyle(this.element, { "--rows": this.rows.rows.length }));
    this.element.prepend(splitter(this.element));
    this.ruler.element.onpointerdown = (down) => this.#press(down);
    this.rows.canvas.onpointerdown = (down) => this.#press(down, this.rows.hit(down));
    this.element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  #cover(element, left, width) {
    setStyle(element, { left: `${left * 100}%`, width: `${width * 100}%` });
  }

  #scrollTo(start) {
    this.start = clamp(start, 0, this.match.duration - this.seconds);
    this.draw();
  }

  #follow() {
    const { time } = this.match.player;
    const outside = time < this.start || time > this.start + this.seconds;
    if (outside) this.#scrollTo(time - this.seconds / 10);
    this.#placePlayhead();
  }

  #placePlayhead() {
    const { time } = this.match.player;
    this.#playhead.style.translate = `${this.x(time)}px`;
    Object.assign(this.ruler.element, { ariaValueNow: time, ariaValueText: clock(time) });
  }

  /** The wheel zooms, except over the rows, which it scrolls. Sideways it pans. */
  #wheel(event) {
    const sideways = event.shiftKey ? event.deltaY || event.deltaX : event.deltaX;
    if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) {
      this.#scrollTo(this.start + (sideways / this.width) * this.seconds);
    } else if (event.ctrlKey || !this.rows.element.contains(event.target)) {
      this.zoom(2 ** clamp(-event.deltaY / 100, -0.5, 0.5), this.timeAt(event));
    } else return;
    event.preventDefault();
  }

  #dragWindow(down) {
    const box = down.currentTarget.getBoundingClientRect();
    const at = ({ clientX }) => ((clientX - box.left) / box.width) * this.match.duration;
    const grip = down.target === this.#window ? at(down) - this.start : this.seconds / 2;
    this.#scrollTo(at(down) - grip);
    drag(down, (event) => this.#scrollTo(at(event) - grip));
  }

  #press(down, hit = {}) {
    if (down.button !== 0) return;
    const seek = (event) => this.match.player.seek(this.timeAt(event));
    if (down.shiftKey || hit.row?.marks) this.#dragStretch(down);
    else if (hit.bound) this.#trim(down, hit.item, hit.bound);
    else if (hit.item && hit.row.open) hit.row.open(hit.item);
    else {
      seek(down);
      drag(down, seek);
    }
  }

  #trim(down, event, bound) {
    const [low, high] = bound === "start" ? [0, event.end] : [event.start, this.match.duration];
    const move = (pointer) => {
      if (!this.rows.trimmed && Math.abs(pointer.clientX - down.clientX) < DRAG_PIXELS) return;
      this.rows.trimmed = { ...event, [bound]: clamp(this.timeAt(pointer), low, high) };
      this.match.player.seek(this.rows.trimmed[bound]);
      this.draw();
    };
    drag(down, move, async () => {
      if (!this.rows.trimmed) return;
      // The frame that is on screen is the one that is saved.
      await this.match.player.seek(this.rows.trimmed[bound]);
      await this.match.editEvent("PATCH", event, { [bound]: this.match.player.time });
      this.rows.trimmed = null;
      this.draw();
    });
  }

  #dragStretch(down) {
    const span = (event) => [this.timeAt(down), this.timeAt(event)].sort((a, b) => a - b);
    const move = (event) => {
      const [start, end] = span(event);
      this.#cover(this.#stretch, (start - this.start) / this.seconds, (end - start) / this.seconds);
      this.#stretch.hidden = false;
    };
    drag(down, move, (event) => {
      const [start, end] = span(event);
      this.#stretch.hidden = true;
      if (this.x(end) - this.x(start) > DRAG_PIXELS) askReviewed(this.match, { start, end });
      else this.match.player.seek(start);
    });
  }
}

function splitter(timeline) {
  const resize = (height) => {
    element.ariaValueNow = Math.round(clamp(height, 100, innerHeight * 0.6));
    timeline.style.height = `${element.ariaValueNow}px`;
  };
  const element = h(".splitter", {
    role: "separator",
    ariaLabel: "Height of the timeline",
    ariaValueMax: 2000,
    tabIndex: 0,
    onfocus: () => resize(timeline.offsetHeight),
    onpointerdown: (down) => drag(down, ({ clientY }) => resize(innerHeight - clientY)),
    onkeydown: ({ key }) =>
      resize(timeline.offsetHeight + ({ ArrowUp: 20, ArrowDown: -20 }[key] ?? 0)),
  });
  return element;
}
