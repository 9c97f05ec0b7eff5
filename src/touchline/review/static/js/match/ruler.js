// The top of the timeline: times, kick-offs and the strip of thumbnails.

import { fill, h, setStyle } from "../lib/dom.js";
import { clock } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { thumbnail } from "../lib/thumbnail.js";

const STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400];
const TICK_PIXELS = 70;
const NARROWEST_PICTURE = 56;

export class Ruler {
  #ticks = h(".ticks");
  #strip = h(".strip");
  #pictures = new Map();

  constructor(timeline) {
    this.timeline = timeline;
    const slider = { role: "slider", ariaLabel: "Time", ariaValueMax: timeline.match.duration };
    this.element = h(".ruler", { ...slider, tabIndex: 0 }, this.#ticks, this.#strip);
  }

  draw() {
    const { timeline } = this;
    const perPixel = timeline.seconds / timeline.width;
    const at = (time) => ({ style: { left: `${timeline.x(time)}px` } });
    const step = STEPS.find((seconds) => seconds >= TICK_PIXELS * perPixel) ?? STEPS.at(-1);
    const ticks = this.#grid(step).map((time) => h("span.tick", at(time), clock(time)));
    const kickoffs = Object.entries(timeline.match.session.project.clock.kickoffs);
    const flags = kickoffs.map(([half, time]) => h("span.kickoff", at(time), icon("flag"), half));
    fill(this.#ticks, ticks, flags);
    // Powers of two, so that zooming and scrolling meet the same pictures again.
    this.#drawPictures(2 ** Math.ceil(Math.log2(NARROWEST_PICTURE * perPixel)));
  }

  #grid(step) {
    const { start, seconds } = this.timeline;
    const first = Math.floor(start / step);
    const length = Math.ceil((start + seconds) / step) - first;
    return Array.from({ length }, (_, index) => (first + index) * step);
  }

  #drawPictures(step) {
    const { timeline } = this;
    const { footage, duration } = timeline.match.session.project;
    const pictures = new Map();
    for (const time of this.#grid(step)) {
      const middle = (time + Math.min(time + step, duration)) / 2;
      const picture = this.#pictures.get(middle) ?? h("div", thumbnail(footage, middle, step / 2));
      const [left, right] = [time, time + step].map((edge) => timeline.x(edge));
      setStyle(picture, { left: `${left}px`, width: `${right - left - 1}px` });
      pictures.set(middle, picture);
    }
    this.#pictures = pictures;
    fill(this.#strip, [...pictures.values()]);
  }
}
