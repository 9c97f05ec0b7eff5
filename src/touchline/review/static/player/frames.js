// Keeps the frames around the playhead decoded, so that a step either way only has to draw.

import { Decoder } from "./decoder.js";

const BUDGET_BYTES = 240e6;
const BYTES_A_PIXEL = 1.5;
const FEWEST_FRAMES = 20;
const MOST_FRAMES = 84;
const LOAD_AHEAD_SECONDS = 3;

/** Runs `work` again and again while it finds something to do, never twice at a time. */
function worker(work, fail) {
  let running = false;
  let woken = false;
  return async () => {
    woken = true;
    if (running) return;
    running = true;
    try {
      while (woken) {
        woken = false;
        await null; // the caller finishes first
        for (let task = work(); task; task = work()) await task;
      }
    } catch (error) {
      fail(error);
    }
    running = false;
  };
}

export class Frames {
  /** Views refill one at a time, which leaves a core for drawing. */
  static #queue = new Set();
  #footage;
  #changed;
  #pictures = new Map();
  #time = 0;
  #rate = 0;
  #closed = false;
  #counts;
  /** The frame times to keep, from the playhead outwards, as `Footage.walk` gives them. */
  #ahead = { times: [] };
  #behind = { times: [] };
  /** One decoder stays ahead of the playhead while the other fetches what lies behind it. */
  #decoders;
  #workers;
  #refilling = false;
  #unreadable = null;

  /** `changed()` is called when a picture has come, and `failed(error)` when none will. */
  constructor(footage, changed, failed) {
    this.#footage = footage;
    this.#changed = changed;
    const fit = BUDGET_BYTES / (footage.info.width * footage.info.height * BYTES_A_PIXEL);
    const room = Math.max(FEWEST_FRAMES, Math.min(MOST_FRAMES, Math.floor(fit)));
    const ahead = Math.max(10, Math.floor(room / 3));
    this.#counts = { ahead, behind: room - ahead };
    const take = (time, frame, piece) => this.#take(time, frame, piece);
    this.#decoders = {
      ahead: new Decoder((time) => this.#lacks(time), take),
      behind: new Decoder((time) => this.#lacks(time) && time <= this.#ahead.times[0], take),
    };
    const jobs = [this.#loadPlayhead, this.#loadAround, this.#decodeAhead, this.#decodeBehind];
    this.#workers = jobs.map((job) =>
      worker(
        () => !this.#closed && job.call(this),
        (error) => this.#closed || failed(error),
      ),
    );
  }

  /** `{time, frame, piece}` at the playhead, once it is decoded. */
  get current() {
    return this.#pictures.get(this.#ahead.times[0]);
  }

  /** Move the playhead. `rate` is how fast it is going, in the footage's seconds a second. */
  moveTo(time, rate) {
    const backwards = time < this.#time;
    this.#time = time;
    this.#rate = rate;
    this.#survey();
    // What the decoder gave beyond the window is kept: to get it again, it would have to restart.
    const last = backwards ? (this.#ahead.times.at(-1) ?? time) : Infinity;
    const first = this.#behind.times.at(-1) ?? time;
    for (const stamp of this.#pictures.keys()) {
      if (stamp < first || stamp > last) this.#drop(stamp);
    }
    const margin = LOAD_AHEAD_SECONDS + 1;
    this.#footage.trim(first - margin, (this.#ahead.times.at(-1) ?? time) + margin);
  }

  close() {
    this.#closed = true;
    this.#decoders.ahead.close();
    this.#endRefill();
    for (const time of this.#pictures.keys()) this.#drop(time);
  }

  #wake() {
    for (const wake of this.#workers) wake();
  }

  #survey() {
    this.#ahead = this.#footage.walk(this.#time, this.#counts.ahead);
    this.#behind = this.#footage.walk(this.#time, -this.#counts.behind);
    this.#wake();
  }

  #lacks(time) {
    return !this.#closed && !this.#pictures.has(time) && time >= this.#behind.times.at(-1);
  }

  #take(time, frame, piece) {
    if (!this.#lacks(time)) {
      frame.close();
      return;
    }
    this.#pictures.set(time, { time, frame, piece });
    if (time !== this.#ahead.times[0]) return;
    this.#wake();
    this.#changed();
  }

  #drop(time) {
    this.#pictures.get(time).frame.close();
    this.#pictures.delete(time);
  }

  // Each job below returns a promise of its next bit of work, or nothing when it has none.

  #loadPlayhead() {
    return this.#ahead.times.length === 0 && this.#load(this.#ahead.missing);
  }

  #loadAround() {
    if (!this.current) return false;
    const reach = Math.ceil(LOAD_AHEAD_SECONDS * this.#footage.info.rate);
    const onwards = this.#rate > 0 ? this.#footage.walk(this.#time, reach) : this.#ahead;
    const ways = this.#rate > 0 ? [onwards] : [onwards, this.#behind];
    const [nearest] = ways
      .filter((way) => way.missing !== undefined)
      .sort((one, other) => one.times.length - other.times.length);
    const near = nearest && Math.abs(nearest.missing - this.#time) < LOAD_AHEAD_SECONDS;
    if (!near || nearest.missing === this.#unreadable) return false;
    // It is an error only once the playhead gets there.
    return this.#load(nearest.missing).catch(() => {
      this.#unreadable = nearest.missing;
    });
  }

  async #load(time) {
    await this.#footage.load(time);
    this.#survey();
    if (this.current) this.#changed();
  }

  #decodeAhead() {
    const wanted = this.#rate < 0 ? this.#ahead.times.slice(0, 1) : this.#ahead.times;
    const time = wanted.find((stamp) => !this.#pictures.has(stamp));
    if (time === undefined) return false;
    const { ahead, behind } = this.#decoders;
    // Only a new start from a key frame takes so long that it needs the whole window's notice.
    if (wanted.indexOf(time) > this.#counts.ahead / 2 && ahead.isNear(time)) return false;
    // Stepping back has outrun the refill, which is already on its way to this frame.
    if (this.#refilling && behind.reaches(time) && !ahead.reaches(time)) return false;
    return this.#decode(ahead, time);
  }

  /** Each refill starts from a key frame, so it waits until a third of the window is empty. */
  #decodeBehind() {
    const { times } = this.#behind;
    const decoder = this.#decoders.behind;
    const lacking = (stamp) => !this.#pictures.has(stamp);
    const held = times.findIndex(lacking);
    if (this.#refilling && held >= 0 && decoder.reaches(times[held])) {
      return this.#decode(decoder, times[held]);
    }
    if (decoder.busy) return decoder.settle();
    const due = this.#rate <= 0 && held > 0 && held < (this.#counts.behind * 2) / 3;
    if (this.#refilling || !due) this.#endRefill();
    if (due) Frames.#queue.add(this);
    const [first] = Frames.#queue;
    this.#refilling = first === this;
    return this.#refilling && this.#decode(decoder, times[held]);
  }

  #endRefill() {
    this.#decoders.behind.close();
    this.#refilling = false;
    if (!Frames.#queue.delete(this)) return;
    for (const frames of [this, ...Frames.#queue]) frames.#wake();
  }

  async #decode(decoder, time) {
    if (decoder.busy) return decoder.settle();
    const piece = decoder.reaches(time) ? decoder.piece : this.#footage.pieceWith(time);
    try {
      if (!decoder.reaches(time)) decoder.start(piece, time);
      await decoder.advance(time);
    } catch (error) {
      decoder.close();
      // A browser takes decoders away from pages that it thinks idle.
      if (error.name === "QuotaExceededError") return;
      if (!piece.copied) throw new Error(`This browser cannot decode the video: ${error.message}`);
      this.#footage.refuse(piece);
      this.#survey();
    }
  }
}
