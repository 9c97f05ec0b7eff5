// Times, numbers and labels as people read and type them.

const two = (number) => String(number).padStart(2, "0");

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const percent = (share) => `${Math.round(share * 100)}%`;
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** `12:34` or `1:02:34`, with `digits` after the point. */
export function clock(seconds, digits = 0) {
  const scale = 10 ** digits;
  const ticks = (digits ? Math.round : Math.floor)(Math.abs(seconds) * scale);
  const whole = Math.floor(ticks / scale);
  const [hour, minute] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const front = hour ? `${hour}:${two(minute)}` : minute;
  const fraction = digits ? `.${String(ticks % scale).padStart(digits, "0")}` : "";
  return `${seconds < 0 && ticks ? "-" : ""}${front}:${two(whole % 60)}${fraction}`;
}

/** The seconds in `1:02:34.5`, `62:34,5` or `3754.5`; otherwise null. */
export function parseTime(text) {
  const found = /^(-?)((?:\d+:){0,2}\d+(?:\.\d*)?)$/.exec(text.trim().replace(",", "."));
  if (!found) return null;
  const seconds = found[2].split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  return found[1] ? -seconds : seconds;
}

/** The match clock at `time`, from the project's periods; null before the first kick-off. */
export function matchClock(periods, time) {
  const period = periods.findLast(({ kickoff }) => kickoff <= time);
  if (!period) return null;
  const played = Math.floor(time - period.kickoff);
  const shown = period.before + Math.min(played, period.length);
  const added = played > period.length ? ` +${clock(played - period.length)}` : "";
  return `${Math.floor(shown / 60)}:${two(shown % 60)}${added}`;
}

/** `shot-on-target` as `Shot on target`. A label that is spelt any other way stays as typed. */
export function labelWords(label) {
  if (!/^[a-z]+(-[a-z]+)*$/.test(label)) return label;
  return label[0].toUpperCase() + label.slice(1).replaceAll("-", " ");
}

export const fileName = (path) => path.split(/[\\/]/).at(-1);

export function fileSize(bytes) {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${Math.round(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

export const date = (epoch) =>
  new Date(epoch * 1000).toLocaleDateString(undefined, { dateStyle: "medium" });
