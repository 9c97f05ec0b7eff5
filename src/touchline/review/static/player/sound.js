// Plays a footage's sound beside a clock, from the pieces that media/previews.py makes.

import { request } from "./footage.js";

const SAMPLE_RATE = 48_000;
const PIECE_SECONDS = 4;
const START_DELAY = 0.04;
const FADE_SECONDS = 0.005;
/** Further apart than this, the sound starts again. Nearer, the clock is to give way. */
const MOST_LEAD = 0.15;

let shared = null;

function audioContext() {
  shared ??= new AudioContext({ sampleRate: SAMPLE_RATE });
  if (shared.state === "suspended") shared.resume();
  return shared;
}

export class Sound {
  #footage = null;
  /** By number: an AudioBuffer, or null while it loads and where it could not be loaded. */
  #pieces = new Map();
  /** `{gain, zero, sources}` while it sounds. `zero` is the footage's 0 on the context's clock. */
  #run = null;

  /**
   * Keep `footage` sounding at `time`. Call it on every tick of the clock.
   * Returns the seconds by which what is heard is ahead of `time`.
   */
  follow(footage, time) {
    if (footage !== this.#footage) {
      this.stop();
      this.#footage = footage;
      this.#pieces = new Map();
    }
    const context = audioContext();
    const number = Math.floor(time / PIECE_SECONDS);
    this.#keep([number, number + 1]);
    if (context.state !== "running") return 0;
    const heard = heardTime(context);
    if (this.#run && Math.abs(heard - this.#run.zero - time) > MOST_LEAD) this.stop();
    this.#run ??= startRun(context, heard - time);
    for (const [each, buffer] of this.#pieces) {
      if (buffer && !this.#run.scheduled.has(each)) this.#schedule(context, each, buffer);
    }
    return heard - this.#run.zero - time;
  }

  stop() {
    if (!this.#run) return;
    const { gain, sources } = this.#run;
    gain.gain.setTargetAtTime(0, shared.currentTime, FADE_SECONDS);
    for (const source of sources) source.stop(shared.currentTime + 10 * FADE_SECONDS);
    this.#run = null;
  }

  #keep(numbers) {
    const [pieces, footage] = [this.#pieces, this.#footage];
    for (const number of pieces.keys()) {
      if (Math.abs(number - numbers[0]) > 2) pieces.delete(number);
    }
    for (const number of numbers) {
      if (pieces.has(number) || number < 0 || number * PIECE_SECONDS >= footage.info.duration) {
        continue;
      }
      pieces.set(number, null);
      // Where the file cannot be read, the picture says so.
      load(footage.url, number).then(
        (buffer) => pieces.set(number, buffer),
        () => {},
      );
    }
  }

  #schedule(context, number, buffer) {
    const { gain, zero, scheduled, sources } = this.#run;
    scheduled.add(number);
    const due = zero + number * PIECE_SECONDS;
    const start = Math.max(due, wholeSamples(context.currentTime + START_DELAY));
    if (start - due >= buffer.duration) return;
    const source = new AudioBufferSourceNode(context, { buffer });
    // A piece that is joined late has missed its own fade.
    const fade = new GainNode(context, { gain: start > due ? 0 : 1 });
    fade.gain.setTargetAtTime(1, start, FADE_SECONDS);
    source.connect(fade).connect(gain);
    source.onended = () => sources.delete(source);
    source.start(start, start - due);
    sources.add(source);
  }
}

function startRun(context, zero) {
  const gain = new GainNode(context);
  gain.connect(context.destination);
  return { gain, zero: wholeSamples(zero), scheduled: new Set(), sources: new Set() };
}

/** The time of the context's clock that the loudspeaker is at. */
function heardTime(context) {
  const { contextTime, performanceTime } = context.getOutputTimestamp();
  if (!performanceTime) return context.currentTime;
  return contextTime + (performance.now() - performanceTime) / 1000;
}

function wholeSamples(seconds) {
  return Math.round(seconds * SAMPLE_RATE) / SAMPLE_RATE;
}

async function load(url, number) {
  const response = await request(`${url}/sound?number=${number}`);
  const samples = new Float32Array(await response.arrayBuffer());
  const length = samples.length / 2;
  const buffer = new AudioBuffer({ length, numberOfChannels: 2, sampleRate: SAMPLE_RATE });
  buffer.copyToChannel(samples.subarray(0, length), 0);
  buffer.copyToChannel(samples.subarray(length), 1);
  return buffer;
}
