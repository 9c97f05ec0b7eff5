// The reel: its clips in order, to reorder, trim, watch and render.

import { ask, menu } from "../lib/dialog.js";
import { button, emptyState, fill, h, spacer, tool } from "../lib/dom.js";
import { labelled, timeIn, timeInput } from "../lib/fields.js";
import { clock, count } from "../lib/format.js";
import { thumbnail } from "../lib/thumbnail.js";
import { runTask } from "../tasks.js";

const EDITS = { otio: "OpenTimelineIO", edl: "EDL", vtt: "Chapters" };

export function reelPanel(match) {
  const { session } = match;
  const [list, foot] = [h("ol.clips"), h(".reel-foot")];
  const addShown = () => session.edit("POST", "reel", { events: match.shown.map(({ id }) => id) });
  const add = button("", addShown, { title: "Add every event that the filter shows" });
  const suggest = button("Suggest…", () => askSuggestion(session), { icon: "model" });
  const about = "Select an event and press H, or let Touchline suggest the best moments.";
  let shown;
  match.on("events", () => {
    const { reel } = match.data;
    fill(add, `Add the ${match.shown.length} shown`).disabled = match.shown.length === 0;
    if (shown === (shown = JSON.stringify(reel))) return;
    const rows = reel.map((clip, index) => clipRow(match, clip, index));
    fill(list, rows.length ? rows : h("li.filler", emptyState("reel", "No clips yet", about)));
    fill(foot, footer(match)).hidden = reel.length === 0;
  });
  return h(".panel", { role: "tabpanel" }, h(".filters", h(".row", suggest, add)), list, foot);
}

function clipRow(match, clip, index) {
  const { session } = match;
  const { reel } = match.data;
  // Only the change is sent: the whole list would take back one that is still being saved.
  const which = { clip, index };
  const move = (from, to) =>
    session.edit("POST", "reel/move", { which: { clip: reel[from], index: from }, by: to - from });
  // A moved clip's buttons keep the focus, so they are named by the clip and not by its place.
  const action = (name, words, run, disabled = false) =>
    tool(name, words, run, { disabled, "data-focus": `${name} ${clip.start} ${clip.end}` });
  const about = `${clock(clip.start)} · ${Math.round(clip.end - clip.start)} s`;
  const watch = h(
    "button.clip",
    { type: "button", title: "Play the reel from here", onclick: () => match.play(reel, index) },
    thumbnail(session.project.footage, (clip.start + clip.end) / 2, 2),
    h(".grow", h("span.clipped", clip.title), h("small.clipped", about)),
  );
  const dragging = {
    draggable: true,
    ondragstart: ({ dataTransfer }) => dataTransfer.setData("touchline/clip", index),
    ondragover: (event) =>
      event.dataTransfer.types.includes("touchline/clip") && event.preventDefault(),
    ondrop: ({ dataTransfer }) => move(Number(dataTransfer.getData("touchline/clip")), index),
  };
  return h(
    "li",
    dragging,
    watch,
    h(
      ".clip-tools",
      action("up", "Earlier", () => move(index, index - 1), index === 0),
      action("edit", "Trim or retitle", () => askClip(session, which)),
      action("down", "Later", () => move(index, index + 1), index === reel.length - 1),
      action("close", "Take out", () => session.edit("POST", "reel/removal", { which })),
    ),
  );
}

function footer(match) {
  const { session } = match;
  const { reel } = match.data;
  const seconds = reel.reduce((sum, { start, end }) => sum + end - start, 0);
  const render = (kind) => () => runTask(session.path("reel/download"), { kind });
  const more = menu(() => [
    ...Object.entries(EDITS).map(([kind, words]) => [words, render(kind), "download"]),
    ["Empty the reel", () => session.edit("PUT", "reel", { clips: [] }), "trash"],
  ]);
  return [
    h("small", `${count(reel.length, "clip")} · ${clock(seconds)}`),
    spacer(),
    tool("play", "Play the reel", () => match.play(reel)),
    tool("more", "More for the reel", more, { ariaHasPopup: "menu" }),
    button("Render", render("mp4"), { icon: "download", kind: "primary" }),
  ];
}

function askSuggestion(session) {
  const minutes = h("input.number", { type: "number", value: 3, min: 0.1, step: "any" });
  const about =
    "Goals come first, then the best of the rest, with their replays. It replaces the reel.";
  ask({
    title: "Suggest a reel",
    body: [h("p.muted", about), labelled("At most", minutes, "minutes")],
    action: "Suggest",
    submit: () => session.save("POST", "reel/suggestion", { minutes: minutes.valueAsNumber }),
  });
}

function askClip(session, which) {
  const { clip } = which;
  const title = h("input.grow", { value: clip.title, "data-unsaved": "" });
  const [from, to] = [timeInput("From", clip.start), timeInput("To", clip.end)];
  const submit = () => {
    const changed = { ...clip, title: title.value, start: timeIn(from), end: timeIn(to) };
    return session.save("PATCH", "reel", { which, clip: changed });
  };
  const body = [labelled("Title", title), h(".row", labelled("From", from), labelled("To", to))];
  ask({ title: "Clip", body, action: "Save", submit });
}
