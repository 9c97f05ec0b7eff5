// The bar under the views, and the keys that work on them.

import { button, h, select, tool } from "../lib/dom.js";
import { bindKeys } from "../lib/keys.js";
import { fullScreen, playingKeys, scrubber, transport } from "../lib/transport.js";

const RATES = [0.1, 0.25, 0.5, 1, 2];
const REACHES = [1, 2, 3, 6, 15];
const PAN = 0.1;
const PANS = { w: [0, PAN], a: [PAN, 0], s: [0, -PAN], d: [-PAN, 0] };

export function controls(views) {
  const { group } = views;
  const { steps, speed, mute } = transport(group, RATES);
  const slider = scrubber(group, "Seconds from the contact");
  const reach = (seconds) =>
    slider.cover((group.range = { start: -seconds, end: Number(seconds) }));
  const choices = REACHES.map((seconds) => [seconds, `±${seconds} s`]);
  const loop = tool("loop", "Loop", () => (group.loop = !group.loop), { key: "R" });
  const trueSpeed = button("True speed", () => playAtTrueSpeed(group), { kind: "quiet", key: "T" });
  const now = h("strong.offset");
  const update = () => {
    const hundredths = Math.round(group.time * 100);
    now.textContent = `${hundredths < 0 ? "−" : "+"}${(Math.abs(hundredths) / 100).toFixed(2)} s`;
    loop.ariaPressed = group.loop;
    trueSpeed.classList.toggle("on", group.rate === 1);
  };
  group.addEventListener("time", update);
  group.addEventListener("state", update);
  reach(3);
  bindKeys(views.session.signal, "Video", () => videoKeys(views));
  bindKeys(views.session.signal, "Views", () => viewKeys(views));
  return h(
    ".controls",
    { role: "group", ariaLabel: "Playing" },
    steps,
    tool("contact", "Back to the contact", () => toContact(group), { key: "C" }),
    now,
    h(".track", slider),
    select("Seconds around the contact", choices, 3, reach),
    speed,
    trueSpeed,
    loop,
    mute,
    tool("screen", "Full screen", () => fullScreen(views.element.parentElement), { key: "F" }),
  );
}

function toContact(group) {
  group.pause();
  group.seek(0);
}

function playAtTrueSpeed(group) {
  group.rate = 1;
  group.play();
}

function videoKeys({ group, element }) {
  return [
    ...playingKeys(group, RATES),
    [["t"], "Play at true speed", () => playAtTrueSpeed(group)],
    [["c"], "Back to the contact", () => toContact(group)],
    [["r"], "Loop", () => (group.loop = !group.loop)],
    [["f"], "Full screen", () => fullScreen(element.parentElement)],
  ];
}

function viewKeys(views) {
  const { tiles, active } = views;
  const digits = tiles.slice(0, 9).map((_, index) => String(index + 1));
  return [
    [digits, "Enlarge a view", (index) => tiles[index].toggleEnlarged()],
    [["0", "Escape"], "All views", () => views.activate(active, false)],
    [
      ["v"],
      "Work on the next view",
      () => views.activate(tiles[(active.index + 1) % tiles.length]),
    ],
    [["Shift+c"], "Mark its contact at this frame", () => active.mark()],
    [["[", "]"], "Nudge it by a frame", (index) => active.nudge(index ? 1 : -1), true],
    [["-", "+", "="], "Zoom it", (index) => active.view?.zoomBy(index ? 1.25 : 0.8), true],
    [
      Object.keys(PANS),
      "Pan it",
      (index) => active.view?.panBy(...Object.values(PANS)[index]),
      true,
    ],
    [["z"], "Show its whole picture", () => active.view?.resetZoom()],
  ];
}
