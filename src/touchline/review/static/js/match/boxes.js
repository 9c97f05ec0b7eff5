// The overlay of players, ball and goals. The server places them, two seconds at a time.

import { askToAnalyse } from "../analysis.js";
import { get, query } from "../lib/api.js";
import { button } from "../lib/dom.js";

const SECONDS = 2;
const KEPT = 20;

export function boxesSwitch(match) {
  const { session, player } = match;
  const pieces = new Map();

  function piece(start) {
    if (!pieces.has(start)) {
      const entry = { fetched: get(session.path(`boxes${query({ start })}`)) };
      entry.fetched.then((boxes) => Object.assign(entry, boxes) && player.view.redraw());
      pieces.set(start, entry);
      if (pieces.size > KEPT) pieces.delete(pieces.keys().next().value);
    }
    return pieces.get(start);
  }

  function overlay(context, { time, width, height, pixel }) {
    const start = startOf(time);
    const { frames, rate } = piece(start);
    if (player.playing) piece(start + SECONDS);
    const shown = frames?.[Math.min(Math.round((time - start) * rate), frames.length - 1)] ?? [];
    for (const { corners, colour, label } of shown) {
      const [left, top, right, bottom] = corners.map(
        (share, n) => share * (n % 2 ? height : width),
      );
      context.strokeStyle = context.fillStyle = `rgb(${colour})`;
      context.lineWidth = 1.5 * pixel;
      context.strokeRect(left, top, right - left, bottom - top);
      context.font = `600 ${10 * pixel}px sans-serif`;
      context.fillText(label, left, top - 3 * pixel);
    }
  }

  async function flip() {
    const on = !player.view.overlay;
    if (on && !(await piece(startOf(player.time)).fetched)) return askToAnalyse(session, true);
    player.view.overlay = on ? overlay : null;
    element.ariaPressed = on;
  }

  const options = {
    kind: "quiet",
    icon: "boxes",
    key: "B",
    ariaPressed: false,
    disabled: !player.view,
  };
  const element = button("Boxes", flip, options);
  match.on("analysis", () => pieces.clear());
  return element;
}

const startOf = (time) => Math.floor(time / SECONDS) * SECONDS;
