// The bar between the video and the timeline.

import { askToAnalyse } from "../analysis.js";
import { ask } from "../lib/dialog.js";
import { button, fill, h, spacer, tool } from "../lib/dom.js";
import { labelled, timeIn, timeInput } from "../lib/fields.js";
import { clock, matchClock } from "../lib/format.js";
import { bindKeys } from "../lib/keys.js";
import { fullScreen, playingKeys, transport } from "../lib/transport.js";
import { incidentLink } from "../shell.js";
import { boxesSwitch } from "./boxes.js";
import { askKickoffs, askReviewed } from "./marks.js";

const RATES = [0.1, 0.25, 0.5, 1, 1.5, 2, 4, 8];
const QUIET = { kind: "quiet" };

export async function makeIncident({ session, player }, time) {
  player.pause(); // so that a second press names the same frame, and makes no second incident
  const made = await session.edit("POST", "incidents", { time });
  if (made) location.hash = incidentLink(session.key, made.id);
}

export function controls(match, timeline) {
  const { player, session, screen, signal } = match;
  const { steps, speed, mute } = transport(player, RATES);
  const boxes = boxesSwitch(match);
  const incident = () => makeIncident(match, player.time);
  const zoom = (index) => timeline.zoom(index ? 2 : 0.5);
  bindKeys(signal, "Video", () => [
    ...playingKeys(player, RATES),
    [["t"], "Normal speed", () => (player.rate = 1)],
    [["g"], "Go to a time", () => askTime(player)],
    [["f"], "Full screen", () => fullScreen(screen)],
    [["b"], "Boxes round players and ball", () => boxes.click()],
  ]);
  bindKeys(signal, "Match", () => [
    [["n"], "Make an incident of this moment", incident],
    [["c"], "Kick-offs and the match clock", () => askKickoffs(match)],
    [["v"], "Mark a stretch as reviewed", () => askReviewed(match)],
    [["-", "+", "="], "Zoom the timeline", zoom, true],
    [["z"], "Show the whole match", () => timeline.zoom(0)],
  ]);
  return h(
    ".controls",
    { role: "group", ariaLabel: "Playing" },
    steps,
    readout(match),
    speed,
    mute,
    tool("screen", "Full screen", () => fullScreen(screen), { key: "F" }),
    spacer(),
    button("Incident", incident, { icon: "plus", key: "N", ariaLabel: "Make an incident" }),
    boxes,
    button("Kick-offs", () => askKickoffs(match), { ...QUIET, icon: "clock", key: "C" }),
    button("Reviewed", () => askReviewed(match), { ...QUIET, icon: "reviewed", key: "V" }),
    button("Analyse", () => askToAnalyse(session), { ...QUIET, icon: "model" }),
  );
}

function readout({ player, session, duration }) {
  const [now, minute] = [h("strong"), h("span.badge.clock", { title: "Match clock" })];
  const update = () => {
    const reading = matchClock(session.project.periods, player.time);
    now.textContent = clock(player.time, 2);
    fill(minute, reading).hidden = !reading;
  };
  player.addEventListener("time", update);
  session.watch(update);
  const options = { type: "button", title: "Go to a time (G)", onclick: () => askTime(player) };
  return h("button.readout", options, now, h("small", `/ ${clock(duration)}`), minute);
}

function askTime(player) {
  const input = timeInput("Time in the video", player.time);
  const submit = () => void player.seek(timeIn(input));
  ask({ title: "Go to", body: labelled("Time in the video", input), action: "Go", submit });
  input.select();
}
