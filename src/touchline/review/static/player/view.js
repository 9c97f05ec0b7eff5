// One footage in one element, tied to a group's clock by a contact and a speed (domain/view.py).

import { Footage, TOLERANCE } from "./footage.js";
import { Frames } from "./frames.js";
import { Screen } from "./screen.js";

const MESSAGES = {
  loading: "Loading…",
  picture: "",
  before: "This view has not started yet",
  after: "This view has ended",
};
const TOO_OLD =
  "This browser cannot show video here. Use a current Chrome, Edge, Firefox or Safari.";

export class View extends EventTarget {
  /** "loading", "picture", "before", "after" or "error". */
  state = "loading";
  error = null;
  /** The time, in its footage, of the frame on screen. Null when there is none. */
  frameTime = null;
  footage;
  #screen;
  #frames = null;
  #goal = null;
  #shown = null;

  /** It tells its group when it is "open", of a new "state", and of "progress" to a frame. */
  constructor(element, url, { contact = 0, speed = 1, span = null, overlay = null } = {}) {
    super();
    Object.assign(this, { element, url, contact, speed, span });
    this.#screen = new Screen(element);
    this.#screen.overlay = overlay;
    this.reload();
  }

  get info() {
    return this.footage.info;
  }

  get zoom() {
    return this.#screen.zoom;
  }

  get overlay() {
    return this.#screen.overlay;
  }

  set overlay(draw) {
    this.#screen.overlay = draw;
    this.redraw();
  }

  zoomBy(factor) {
    this.#screen.zoomBy(factor);
  }

  resetZoom() {
    this.zoomBy(0);
  }

  panBy(right, down) {
    this.#screen.panBy(right, down);
  }

  redraw() {
    this.#screen.draw();
  }

  stillUrl() {
    return `${this.url}/still?time=${this.frameTime ?? this.contact}`;
  }

  /** Start afresh, as after an error or once the video is relinked. */
  async reload() {
    this.#close();
    const footage = new Footage(this.url);
    this.footage = footage;
    this.#enter("loading");
    try {
      if (!globalThis.VideoDecoder) throw new Error(TOO_OLD);
      await footage.open();
      const progress = () => this.dispatchEvent(new Event("progress"));
      this.#frames = new Frames(footage, progress, (error) => this.fail(error));
      this.dispatchEvent(new Event("open"));
    } catch (error) {
      if (!footage.closed) this.fail(error);
    }
  }

  destroy() {
    this.#close();
    this.#screen.destroy();
  }

  // The rest is for its group.

  /** Whether it has opened, and has not failed since. */
  get working() {
    return this.#frames !== null;
  }

  /** The stretch of its footage that it shows. */
  get extent() {
    const { start, end } = (!this.info.still && this.span) || { start: 0, end: Infinity };
    return { start: Math.max(0, start), end: Math.min(end, this.info.duration) };
  }

  /** The time in its footage that shows the play at this time of the group's clock. */
  timeAt(clock) {
    return this.info?.still ? 0 : this.contact + clock / this.speed;
  }

  clockAt(time) {
    return (time - this.contact) * this.speed;
  }

  /** "before", "picture" or "after": where a time of its footage lies. */
  placeOf(time) {
    const { start, end } = this.extent;
    if (time + TOLERANCE < start) return "before";
    return time + TOLERANCE < end ? "picture" : "after";
  }

  /** Get the frame of `time` ready. Outside its extent, get ready to enter it. */
  prepare(time, rate) {
    const { start, end } = this.extent;
    this.#goal = this.placeOf(time);
    const nearest = Math.max(start, Math.min(time, end - 2 * TOLERANCE));
    this.#frames.moveTo(this.#goal === "picture" ? time : nearest, rate);
  }

  get prepared() {
    if (!this.working) return this.state === "error";
    return this.#goal !== "picture" || this.#frames.current !== undefined;
  }

  /** Keep the frame on screen, and say that another is on its way. */
  wait() {
    this.element.toggleAttribute("data-waiting", !this.prepared);
  }

  /** Put on screen what was prepared. */
  present() {
    this.wait();
    if (!this.working) return;
    this.#show(this.#goal === "picture" ? this.#frames.current : null);
    if (this.state !== this.#goal) this.#enter(this.#goal);
  }

  fail(error) {
    this.#close();
    this.#enter("error", error.message);
    this.dispatchEvent(new Event("progress"));
  }

  #show(picture) {
    if (picture === this.#shown) return;
    this.#shown = picture;
    this.frameTime = picture?.time ?? null;
    this.#screen.show(picture && { ...picture, stillUrl: this.stillUrl() }, this.info);
  }

  #enter(state, error = null) {
    Object.assign(this, { state, error });
    this.#screen.say(state, error ?? MESSAGES[state]);
    this.dispatchEvent(new Event("state"));
  }

  #close() {
    this.#show(null);
    this.#frames?.close();
    this.#frames = null;
    this.footage?.close();
  }
}
