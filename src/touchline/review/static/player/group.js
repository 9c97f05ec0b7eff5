// One clock for any number of views: play, seek, step and loop.

import { TOLERANCE } from "./footage.js";
import { Sound } from "./sound.js";
import { Stage } from "./stage.js";
import { View } from "./view.js";

/** A shorter wait for a frame is made up by skipping. After a longer one, play goes on from there. */
const LONGEST_CATCH_UP = 0.25;
/** The share of its distance from the sound that the clock gives way on a tick. */
const PULL_OF_SOUND = 0.05;
const AFTER_A_WAIT = 0.04;
const SPEED_TOLERANCE = 0.002;

/** Sends "time" when a new moment is on screen, "state" for any other change, and "ended". */
export class Group extends EventTarget {
  /** Resolves once the first moment is on screen. */
  ready;
  #stage;
  #sound = new Sound();
  #settings = { playing: false, rate: 1, loop: false, muted: false, clip: null, lead: null };
  #range = null;
  #animation = 0;
  /** When the clock last moved, in seconds; null until what was sought is on screen. */
  #ticked = null;
  /** Steps and nudges wait for frame times, so they take turns. A seek calls off those waiting. */
  #turns = Promise.resolve();
  #seeks = 0;
  #pauseIfHidden = () => document.hidden && this.pause();

  /** The clock counts seconds of play from the contact. */
  constructor(views, { time = 0 } = {}) {
    super();
    this.#stage = new Stage(time, {
      shown: () => this.#send("time"),
      changed: () => this.#send("state"),
      opened: () => this.#refresh(),
    });
    this.#stage.setViews(views);
    this.ready = this.#stage.refresh();
    document.addEventListener("visibilitychange", this.#pauseIfHidden);
  }

  get views() {
    return this.#stage.views;
  }

  get time() {
    return this.#stage.time;
  }

  /** The moment that is on screen or on its way there. Jumps in quick succession add up from it. */
  get goal() {
    return this.#stage.goal;
  }

  get playing() {
    return this.#settings.playing;
  }

  /** Seconds of play a second: 1 is true speed, and less than 0 is backwards. */
  get rate() {
    return this.#settings.rate;
  }

  set rate(rate) {
    this.#set({ rate });
  }

  get loop() {
    return this.#settings.loop;
  }

  set loop(loop) {
    this.#set({ loop });
  }

  get muted() {
    return this.#settings.muted;
  }

  set muted(muted) {
    this.#set({ muted });
  }

  /** `{start, end}` to play in place of the whole range, until a seek leaves it; or null. */
  get clip() {
    return this.#settings.clip;
  }

  set clip(clip) {
    this.#set({ clip });
  }

  /** The view whose frames are stepped and whose sound plays, as long as it has a picture. */
  get lead() {
    const { lead } = this.#settings;
    const working = this.views.filter((view) => view.working && !view.info.still);
    const showing = working.filter((view) => view.placeOf(this.#stage.timeIn(view)) === "picture");
    return showing.includes(lead) ? lead : (showing[0] ?? working[0] ?? null);
  }

  set lead(lead) {
    this.#set({ lead });
  }

  /** `{start, end}` that the clock is held to. Unless it is set, all that any view shows. */
  get range() {
    const extents = this.views.filter((view) => view.info && !view.info.still);
    if (this.#range || extents.length === 0) return this.#range ?? { start: 0, end: 0 };
    return {
      start: Math.min(...extents.map((view) => view.clockAt(view.extent.start))),
      end: Math.max(...extents.map((view) => view.clockAt(view.extent.end))),
    };
  }

  set range(range) {
    this.#range = range;
    this.#refresh();
  }

  /** Views that are left out are destroyed. */
  setViews(views) {
    this.#stage.setViews(views);
    return this.#refresh();
  }

  /** Change any of a view's `{contact, speed, span}`. */
  align(view, ties) {
    Object.assign(view, ties);
    return this.#refresh();
  }

  /** Move a view's contact by its own frames. Resolves to the new contact. */
  async nudge(view, frames) {
    await this.#inTurn(view, async () => {
      view.contact = await view.footage.step(view.contact, frames);
    });
    await this.#refresh();
    return view.contact;
  }

  /** Resolves once it is on screen. Play goes on from there. */
  seek(time) {
    this.#seeks += 1;
    if (this.clip && (time < this.clip.start || time > this.clip.end)) this.clip = null;
    // A view that failed at one place in its footage may well work at another.
    for (const view of this.views) if (view.error && view.info) view.reload();
    return this.#jump(time);
  }

  /** Pause, and move by the lead view's frames. Resolves once that is on screen. */
  async step(frames) {
    this.pause();
    const seeks = this.#seeks;
    if (!this.lead) await this.ready;
    let shown;
    await this.#inTurn(this.lead, async () => {
      const { lead } = this;
      const time = await this.#stepped(lead, frames);
      if (seeks === this.#seeks) shown = this.#stage.show(this.#held(time), 0, lead);
    });
    await shown;
  }

  play() {
    if (this.playing) return;
    this.#seeks += 1;
    this.#set({ playing: true });
    const { first, last } = this.#course();
    const left = (last - this.#stage.goal) * Math.sign(this.rate);
    const outside = left <= 0 || left > Math.abs(last - first) + TOLERANCE;
    this.#jump(this.lead && outside ? first : this.#stage.goal);
    cancelAnimationFrame(this.#animation);
    this.#animation = requestAnimationFrame(() => this.#tick());
  }

  /** What is on screen stays there, unless a seek is on its way. */
  pause() {
    if (!this.playing) return;
    const seeking = this.#ticked === null;
    this.#halt();
    if (seeking) this.#stage.show(this.#stage.goal, 0);
    else this.#stage.stay();
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  /** Play `{start, end}`. Resolves once its first frame is on screen. */
  playClip(clip) {
    this.clip = clip;
    const shown = this.seek(clip.start);
    this.play();
    return shown;
  }

  destroy() {
    this.#halt();
    this.#stage.setViews([]);
    document.removeEventListener("visibilitychange", this.#pauseIfHidden);
  }

  #set(settings) {
    Object.assign(this.#settings, settings);
    this.#send("state");
  }

  #send(type) {
    this.dispatchEvent(new Event(type));
  }

  #refresh() {
    const shown = this.#stage.refresh(this.#held(this.#stage.goal));
    this.#send("state");
    return shown;
  }

  /** The nearest time in the range, once that is known. */
  #held(time) {
    const known = this.#range || this.views.every((view) => view.info || view.error);
    if (!known || !this.views.some((view) => view.info)) return time;
    const { start, end } = this.range;
    return Math.max(start, Math.min(time, this.#justBefore(end)));
  }

  /** Spans leave out their end. */
  #justBefore(end) {
    return end - 2 * TOLERANCE * Math.max(1, ...this.views.map((view) => view.speed));
  }

  #jump(time) {
    this.#ticked = null;
    this.#sound.stop();
    return this.#stage.show(this.#held(time), this.playing ? this.rate : 0);
  }

  #inTurn(view, work) {
    this.#turns = this.#turns.then(async () => {
      if (!view?.working) return;
      const { footage } = view;
      await work().catch((error) => footage.closed || view.fail(error));
    });
    return this.#turns;
  }

  /** Where no view has a picture, the clock moves by the nominal rate. */
  async #stepped(view, frames) {
    const time = this.#stage.timeIn(view);
    const nominal = view.clockAt(time + frames / view.info.rate);
    if (view.placeOf(time) !== "picture") return nominal;
    const [from, to] = [await view.footage.step(time, 0), await view.footage.step(time, frames)];
    return from === to && this.#held(nominal) === nominal ? nominal : view.clockAt(to);
  }

  /** Where play starts and where it ends, in the direction that it goes. */
  #course() {
    const { start, end } = this.clip ?? this.range;
    const ends = [this.#held(start), this.#held(this.#justBefore(end))];
    const [first, last] = this.rate < 0 ? ends.reverse() : ends;
    return { first, last };
  }

  #tick() {
    this.#animation = requestAnimationFrame(() => this.#tick());
    const now = performance.now() / 1000;
    const waited = now - (this.#ticked ?? now);
    if (waited > LONGEST_CATCH_UP) this.#sound.stop();
    if (this.#stage.pending) return;
    if (!this.lead) {
      this.#halt();
      return;
    }
    this.#ticked = now;
    this.#advance(
      this.#stage.goal + this.rate * (waited > LONGEST_CATCH_UP ? AFTER_A_WAIT : waited),
    );
  }

  #advance(time) {
    const { first, last } = this.#course();
    const forwards = Math.sign(this.rate);
    if ((time - last) * forwards <= 0) {
      const pulled = time + PULL_OF_SOUND * this.#followSound(time);
      const onwards = (pulled - this.#stage.goal) * forwards > 0;
      this.#stage.show(onwards ? pulled : this.#stage.goal, this.rate);
    } else if (this.loop) {
      this.#jump(first);
    } else {
      this.#halt();
      const seeks = this.#seeks;
      this.#jump(last).then(() => seeks === this.#seeks && this.#send("ended"));
    }
  }

  /** Sound plays only at the speed that it was recorded at. */
  #followSound(time) {
    const { lead } = this;
    const natural = Math.abs(this.rate / lead.speed - 1) < SPEED_TOLERANCE;
    if (natural && !this.muted && lead.info.has_sound && lead.state === "picture") {
      return this.#sound.follow(lead.footage, lead.timeAt(time)) * lead.speed;
    }
    this.#sound.stop();
    return 0;
  }

  #halt() {
    cancelAnimationFrame(this.#animation);
    this.#sound.stop();
    this.#set({ playing: false });
  }
}

/** One footage, on its own clock. */
export class Player extends Group {
  constructor(element, url, { time = 0, overlay = null } = {}) {
    super([new View(element, url, { overlay })], { time });
    [this.view] = this.views;
  }

  /** The time of the frame on screen. */
  get time() {
    return this.view.frameTime ?? super.time;
  }
}
