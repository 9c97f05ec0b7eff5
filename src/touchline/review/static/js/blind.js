// Blind mode. The server does the withholding; this is only its switch.

import { toggle } from "./lib/dom.js";

export const setBlind = (session, blind) => session.act("PUT", "blind", { blind });

export function blindSwitch(session) {
  const about = "Hide the suggestion and the ground truth until you have decided (B)";
  const element = toggle("Blind", false, (blind) => setBlind(session, blind), about);
  session.watch(({ project }) => (element.control.checked = project.blind));
  return element;
}
