// A footage's pieces, fetched on demand, and the frame times that they carry.

/** As in the reader: a frame shows from this long before its stamp, which may be rounded. */
export const TOLERANCE = 0.0006;
const NEWLINE = 10;
const SPARE_BYTES = 32e6;

/** Fetch from the server. The error's message is fit to show. */
export async function request(url, signal) {
  const response = await fetch(url, { signal }).catch(() => {
    throw new Error("Touchline does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : "The video could not be read.");
}

/** The browser's side of media/pieces.py. */
class Piece {
  constructor(bytes) {
    let offset = bytes.indexOf(NEWLINE) + 1;
    Object.assign(this, JSON.parse(new TextDecoder().decode(bytes.subarray(0, offset))));
    this.bytes = bytes.length;
    this.packets = this.packets.map(([size, kind, place]) => {
      offset += size;
      return { kind, place, data: bytes.subarray(offset - size, offset) };
    });
  }

  holds(time) {
    return this.start <= time + TOLERANCE && time + TOLERANCE < this.end;
  }

  /** The number of the packet from which the picture of `time` is decoded. */
  keyFor(time) {
    const place = this.times.indexOf(time);
    return this.packets.findLastIndex((packet) => packet.kind === "key" && packet.place <= place);
  }
}

export class Footage {
  /** `{duration, width, height, rate, has_sound, still}`, once it is open. */
  info = null;
  #pieces = [];
  #loading = new Map();
  #refused = [];
  #abort = new AbortController();

  constructor(url) {
    this.url = url;
  }

  async open() {
    this.info = await (await request(this.url, this.#abort.signal)).json();
  }

  get closed() {
    return this.#abort.signal.aborted;
  }

  close() {
    this.#abort.abort();
    this.#pieces = [];
  }

  /** The nearest time that has a picture. */
  inside(time) {
    return Math.max(0, Math.min(time, this.info.duration - 2 * TOLERANCE));
  }

  /** The piece that shows `time`, if it has arrived. */
  pieceAt(time) {
    return this.#pieces.find((piece) => piece.holds(time));
  }

  /** A piece that has the frame of this very time. */
  pieceWith(time) {
    return this.#pieces.find((piece) => piece.times.includes(time));
  }

  /** Have the piece that shows `time`. */
  async load(time) {
    if (this.pieceAt(time)) return;
    if (!this.#loading.has(time)) {
      this.#loading.set(
        time,
        this.#fetch(time).finally(() => this.#loading.delete(time)),
      );
    }
    await this.#loading.get(time);
  }

  /** The browser could not decode this copy of the file's packets, so the server is to encode. */
  refuse(piece) {
    this.#pieces = this.#pieces.filter((other) => other !== piece);
    this.#refused.push({ start: piece.start - TOLERANCE, end: piece.end });
  }

  /**
   * The times of the frame on screen at `time` and of up to `count` after it; before it, if
   * `count` is negative. `missing` is the time to load where the pieces ran out first.
   */
  walk(time, count) {
    const forwards = count >= 0;
    const times = [];
    let at = this.inside(time);
    while (times.length <= Math.abs(count)) {
      const piece = this.pieceAt(at);
      if (!piece) return { times, missing: at };
      const shown = Math.max(
        0,
        piece.times.findLastIndex((stamp) => stamp <= at + TOLERANCE),
      );
      const run = forwards ? piece.times.slice(shown) : piece.times.slice(0, shown + 1).reverse();
      times.push(...(run[0] === times.at(-1) ? run.slice(1) : run));
      at = forwards ? piece.end : piece.start - 2 * TOLERANCE;
      if (at !== this.inside(at)) break;
    }
    return { times: times.slice(0, Math.abs(count) + 1) };
  }

  /** The time of the frame `count` frames from the one at `time`, or of the last that way. */
  async step(time, count) {
    for (;;) {
      const { times, missing } = this.walk(time, count);
      if (missing === undefined) return times.at(-1);
      await this.load(missing);
      if (times.length > 1) {
        return this.step(times.at(-1), count - Math.sign(count) * (times.length - 1));
      }
    }
  }

  async #fetch(time) {
    const encode = this.#refused.some(({ start, end }) => start <= time && time < end);
    const url = `${this.url}/piece?time=${time}&encode=${encode}`;
    const response = await request(url, this.#abort.signal);
    const piece = new Piece(new Uint8Array(await response.arrayBuffer()));
    if (!piece.holds(time)) throw new Error("The video has changed since it was opened.");
    this.#pieces.push(piece);
  }

  /** Let go of the pieces that lie outside `start` to `end`, but for the latest few. */
  trim(start, end) {
    const near = (piece) => piece.end >= start && piece.start <= end;
    let spare = SPARE_BYTES;
    const kept = this.#pieces.toReversed().filter((piece) => {
      if (!near(piece)) spare -= piece.bytes;
      return near(piece) || spare >= 0;
    });
    this.#pieces = kept.reverse();
  }
}
