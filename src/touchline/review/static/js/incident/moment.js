// A dialog with a player, for choosing one frame of a long video.

import { Player } from "../../player/index.js";
import { footageUrl } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { h, spacer } from "../lib/dom.js";
import { savingField, timeInput } from "../lib/fields.js";
import { clock, parseTime } from "../lib/format.js";
import { belongsToControl, runKey } from "../lib/keys.js";
import { thumbnail } from "../lib/thumbnail.js";
import { playingKeys, scrubber, transport } from "../lib/transport.js";

const RATES = [0.25, 0.5, 1, 2, 4];

/**
 * Resolves with the time of the chosen frame, or null. `offers` are stretches to jump to, and
 * `within` is what the slider covers, by default everything.
 */
export async function findMoment({ title, footage, time, offers = [], within }) {
  const screen = h(".screen");
  const player = new Player(screen, footageUrl(footage), { time });
  const { steps, speed } = transport(player, RATES);
  const slider = Object.assign(scrubber(player, "Time"), { autofocus: true });
  const now = savingField(timeInput("Go to", time), (text) =>
    player.seek(parseTime(text) ?? player.time),
  );
  player.addEventListener("time", () => now.show(clock(player.time, 2)));
  player.ready.then(() => slider.cover(within ?? player.range));
  const offer = ({ start, end }) =>
    h(
      "button.offer",
      { type: "button", onclick: () => player.seek((start + end) / 2) },
      thumbnail(footage, (start + end) / 2),
      h("small", `Replay, ${clock(start)}`),
    );
  const bar = h(".row", steps, now, slider, speed);
  const body = h(
    ".stack",
    screen,
    bar,
    offers.length > 0 && h(".offers", offers.map(offer), spacer()),
  );
  body.onkeydown = (event) => {
    if (event.key === "Enter" && event.target === now) {
      event.preventDefault();
      slider.focus();
    } else if (!event.defaultPrevented && !belongsToControl(event)) {
      runKey(event, playingKeys(player, RATES));
    }
  };
  const submit = () => {
    player.pause();
    return player.time;
  };
  const chosen = await ask({ title, kind: "moment", body, action: "The contact is here", submit });
  player.destroy();
  return chosen;
}
