// The dialogs for kick-offs, and for stretches that have been reviewed.

import { ask } from "../lib/dialog.js";
import { button, fill, h, tool } from "../lib/dom.js";
import { labelled, timeIn, timeInput } from "../lib/fields.js";

const HALVES = ["First half", "Second half", "Extra time, first half", "Extra time, second half"];

export async function askKickoffs({ session, player }) {
  const [rows, problem] = [h(".kickoffs"), h("p.problem", { role: "alert" })];
  const attempt = (change) =>
    change().then(
      () => fill(problem),
      (error) => fill(problem, error.message),
    );
  const row = (words, index) => {
    const time = session.project.clock.kickoffs[index + 1];
    const set = (time) => session.save("PUT", `kickoffs/${index + 1}`, { time });
    const clear = () => attempt(() => session.save("DELETE", `kickoffs/${index + 1}`));
    const input = timeInput(words, time);
    input.onchange = () => (input.value.trim() ? attempt(async () => set(timeIn(input))) : clear());
    const here = () => attempt(() => set(player.time));
    return [
      h("span", words),
      button("At this frame", here, {
        icon: "flag",
        ariaLabel: `${words} kicks off at this frame`,
      }),
      input,
      tool("close", `Clear: ${words}`, clear, { disabled: time === undefined }),
    ];
  };
  const minutes = h("input.number", { type: "number", value: session.project.clock.half_minutes });
  minutes.onchange = () =>
    attempt(() => session.save("PUT", "half-length", { minutes: minutes.valueAsNumber }));
  const open = new AbortController();
  session.watch(() => fill(rows, HALVES.map(row)), open.signal);
  const about = "Go to a kick-off in the video, and mark it. The match clock follows from these.";
  const body = [h("p.muted", about), rows, labelled("A half lasts", minutes, "minutes"), problem];
  await ask({ title: "Kick-offs", body });
  open.abort();
}

/** By default, from where the last reviewed stretch ends up to the playhead. */
export function askReviewed({ session, player, data, duration }, span) {
  const now = player.time;
  const since = data.reviewed.findLast(({ end }) => end < now)?.end ?? 0;
  const from = timeInput("From", span?.start ?? since);
  const to = timeInput("To", span?.end ?? (now || duration));
  const mark = (reviewed) =>
    session.save("PUT", "reviewed", { start: timeIn(from), end: timeIn(to), reviewed });
  const about =
    "Reviewed means that all there is to tag here has been tagged. " +
    "A model that you train learns from such stretches what is not an event.";
  ask({
    title: "Mark as reviewed",
    body: [h("p.muted", about), h(".row", labelled("From", from), labelled("To", to))],
    others: h("button.plain", { value: "unmark" }, "Unmark"),
    action: "Mark",
    submit: (choice) => mark(choice !== "unmark"),
  });
}
