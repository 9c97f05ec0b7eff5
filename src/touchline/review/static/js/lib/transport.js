// The controls and keys for playing, which a match's player and an incident's views share.

import { fill, h, select, tool } from "./dom.js";
import { clamp } from "./format.js";
import { icon } from "./icons.js";

export function transport(group, rates) {
  const play = tool("play", "Play", () => group.toggle(), { kind: "tool.play", key: "Space" });
  const mute = tool("sound", "Mute", () => (group.muted = !group.muted), { key: "M" });
  const choices = rates.map((rate) => [rate, `${rate}×`]);
  const speed = select("Playing speed", choices, 1, (rate) => (group.rate = Number(rate)));
  speed.title = "Playing speed (J, L)";
  let shown;
  const update = () => {
    if (shown === (shown = `${group.playing} ${group.muted} ${group.rate}`)) return;
    fill(play, icon(group.playing ? "pause" : "play")).ariaLabel = group.playing ? "Pause" : "Play";
    fill(mute, icon(group.muted ? "muted" : "sound")).ariaPressed = group.muted;
    speed.value = group.rate;
  };
  group.addEventListener("state", update);
  update();
  const steps = h(
    ".row.tight",
    tool("back", "One frame back", () => group.step(-1), { key: "←" }),
    play,
    tool("forward", "One frame on", () => group.step(1), { key: "→" }),
  );
  return { steps, speed, mute };
}

const sign = (index) => (index % 2 ? 1 : -1);

export function playingKeys(group, rates) {
  const faster = (index) => {
    group.rate = rates[clamp(rates.indexOf(group.rate) + sign(index), 0, rates.length - 1)];
  };
  const jump = (seconds) => (index) => group.seek(group.goal + sign(index) * seconds);
  const step = (index) => group.step(sign(index));
  return [
    [["Space", "k"], "Play or pause", () => group.toggle()],
    [["ArrowLeft", "ArrowRight", ",", "."], "One frame", step, true],
    [["Shift+ArrowLeft", "Shift+ArrowRight"], "One second", jump(1), true],
    [["Mod+ArrowLeft", "Mod+ArrowRight"], "Five seconds", jump(5), true],
    [["j", "l"], "Slower, faster", faster],
    [["m"], "Mute", () => (group.muted = !group.muted)],
  ];
}

export function fullScreen(element) {
  return document.fullscreenElement ? document.exitFullscreen() : element.requestFullscreen();
}

/** A slider over `start` to `end` of a group's clock. */
export function scrubber(group, label) {
  const slider = h("input.scrubber", { type: "range", step: 0.01, ariaLabel: label });
  slider.oninput = () => group.seek(slider.valueAsNumber);
  slider.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.shiftKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    group.step(step);
  };
  const follow = () => {
    if (!slider.matches(":active")) slider.value = group.time;
  };
  group.addEventListener("time", follow);
  slider.cover = ({ start, end }) => {
    Object.assign(slider, { min: start, max: end });
    follow();
  };
  return slider;
}
