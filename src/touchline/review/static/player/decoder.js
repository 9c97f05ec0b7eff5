// Decodes its way through a piece, as far as it is asked to.

const MOST_QUEUED = 2;
// More than reordering and threads need. It slows the feeding of a decoder whose queue never fills.
const MOST_HELD = 24;
const PATIENCE_MS = 50;
const NEAR = 4;
// Stamps only name the pictures. They start well above zero, as some hidden pictures come first.
const STAMP_STEP = 40_000;
const FIRST_PLACE = 1000;

export class Decoder {
  #decoder = null;
  #piece = null;
  #firstPacket = 0;
  #nextPacket = 0;
  #held = 0;
  #given = new Set();
  #copying = new Set();
  #buffers = [];
  #finished = false;
  #error = null;
  #wake = () => {};
  #wants;
  #take;

  /** `take(time, frame, piece)` gets each picture for which `wants(time)` holds, and closes it. */
  constructor(wants, take) {
    this.#wants = wants;
    this.#take = take;
  }

  /** The piece that it is in. */
  get piece() {
    return this.#piece;
  }

  /** Whether going on is the shortest way to the picture of `time`. */
  reaches(time) {
    if (!this.#piece?.times.includes(time)) return false;
    if (this.#error) return true; // to start again would only hide it
    if (this.#given.has(time)) return false;
    const key = this.#piece.keyFor(time);
    return this.#firstPacket <= key && key <= this.#nextPacket;
  }

  /** Whether the picture of `time` is only a few packets away. */
  isNear(time) {
    return this.reaches(time) && this.#piece.times.indexOf(time) - this.#nextPacket < NEAR;
  }

  /** Stand at the key frame before the picture of `time`. */
  start(piece, time) {
    // Hardware is slow to set up, so a decoder that has given all that it held is used again.
    const reusable = this.#finished && this.#piece.codec === piece.codec;
    if (!reusable || this.#error) this.#open(piece.codec);
    this.#piece = piece;
    this.#firstPacket = this.#nextPacket = piece.keyFor(time);
    this.#held = 0;
    this.#given = new Set();
    this.#finished = false;
  }

  /** Do a little towards the picture of `time`. Throws if it will never come. */
  async advance(time) {
    const decoder = this.#decoder;
    const packet = this.#piece.packets[this.#nextPacket];
    if (this.#error) throw this.#error;
    if (this.#finished) throw new Error(`no picture came for ${time} s`);
    if (!packet) {
      await decoder.flush();
      this.#finished = true;
    } else {
      this.#nextPacket += 1;
      const shown = this.#piece.times[packet.place];
      if (packet.kind === "leaf" && !this.#wants(shown)) this.#given.add(shown);
      else await this.#feed(decoder, packet);
    }
  }

  /** Whether pictures are decoded but not yet handed over. `settle` waits for them. */
  get busy() {
    return this.#copying.size > 0;
  }

  settle() {
    return Promise.all(this.#copying);
  }

  close() {
    if (this.#decoder && this.#decoder.state !== "closed") this.#decoder.close();
    this.#piece = null;
    this.#finished = false;
    this.#wake();
  }

  async #feed(decoder, { kind, place, data }) {
    const timestamp = (FIRST_PLACE + place) * STAMP_STEP;
    const type = kind === "key" ? "key" : "delta";
    decoder.decode(new EncodedVideoChunk({ type, timestamp, data }));
    this.#held += 1;
    while (decoder.state !== "closed" && decoder.decodeQueueSize >= MOST_QUEUED) await this.#news();
    if (this.#held > MOST_HELD) {
      await Promise.race([this.#news(), new Promise((done) => setTimeout(done, PATIENCE_MS))]);
    }
  }

  #news() {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  #open(codec) {
    this.close();
    this.#error = null;
    this.#decoder = new VideoDecoder({
      output: (frame) => this.#output(frame),
      error: (error) => this.#fail(error),
    });
    this.#decoder.ondequeue = () => this.#wake();
    this.#decoder.configure({ codec });
  }

  #fail(error) {
    this.#error = error;
    this.#wake();
  }

  #output(frame) {
    const piece = this.#piece;
    const time = piece.times[Math.round(frame.timestamp / STAMP_STEP) - FIRST_PLACE];
    this.#given.add(time);
    this.#held -= 1;
    this.#wake();
    if (time === undefined || !this.#wants(time)) {
      frame.close();
      return;
    }
    const copying = copyOf(frame, this.#buffers)
      .then((copy) => this.#take(time, copy, piece))
      .catch((error) => this.#fail(error))
      .finally(() => this.#copying.delete(copying));
    this.#copying.add(copying);
  }
}

/**
 * A hardware decoder stops when a few of its own frames are held, so they are copied out.
 * They pass through one of the `spare` buffers, as a new one costs ten times the copying.
 */
async function copyOf(frame, spare) {
  let bytes = spare.pop();
  try {
    const { format, timestamp, colorSpace, visibleRect } = frame;
    const size = frame.allocationSize();
    if (bytes?.byteLength !== size) bytes = new ArrayBuffer(size);
    const layout = await frame.copyTo(bytes);
    return new VideoFrame(bytes, {
      format,
      timestamp,
      layout,
      colorSpace: colorSpace.toJSON(),
      codedWidth: visibleRect.width,
      codedHeight: visibleRect.height,
    });
  } finally {
    frame.close();
    spare.push(bytes);
  }
}
