// The selected event: its label, bounds and note, and the decision on it.

import { button, fill, h, spacer, tool } from "../lib/dom.js";
import { savingField, timeField } from "../lib/fields.js";
import { clock, labelWords, percent } from "../lib/format.js";
import { toast } from "../lib/toast.js";
import { incidentLink } from "../shell.js";
import { makeIncident } from "./controls.js";

const SAME_INCIDENT_SECONDS = 10;
const STATUS = { accepted: "Accepted", rejected: "Rejected", added: "Your tag" };
const BOUNDS = {
  start: ["Start", "Start at this frame", "I"],
  time: ["Moment", "It happens at this frame"],
  end: ["End", "End at this frame", "O"],
};

export function actions(match) {
  const decide = (method, resource) => (event) => {
    const next = match.neighbour(1);
    match.editEvent(method, event, {}, resource);
    if (method === "DELETE") match.select(null);
    match.moveOn(next);
  };
  return {
    accept: decide("PATCH"),
    reject: (event) =>
      (event.proposal ? decide("POST", "events/rejection") : decide("DELETE"))(event),
    trim: (event, bound, time = match.player.time) =>
      match.editEvent("PATCH", event, { [bound]: time }),
    async addToReel({ id, label }) {
      const added = await match.session.edit("POST", "reel", { events: [id] });
      if (added) toast(`${labelWords(label)} added to the reel`);
    },
  };
}

export function inspector(match) {
  const element = h("section.inspector", { ariaLabel: "Selected event" });
  let [shown, update] = [null, null];
  const refresh = () => {
    const event = match.selected;
    if (event?.id !== shown) {
      if (element.contains(document.activeElement)) document.activeElement.blur();
      update = event && build(match, event, element);
    }
    shown = event?.id;
    element.hidden = !event;
    if (event) update(event);
  };
  match.on("events", refresh);
  match.on("selection", refresh);
  return element;
}

/** Fill `element` for one event, and return what brings it up to date without moving the focus. */
function build(match, event, element) {
  const change = (name) => (value) => match.editEvent("PATCH", event, { [name]: value });
  const label = savingField(h("input", { ariaLabel: "Label", list: "labels" }), change("label"));
  const note = savingField(
    h("input", { ariaLabel: "Note", placeholder: "Note" }),
    change("note"),
    true,
  );
  const times = Object.keys(BOUNDS).map((name) => timeField(BOUNDS[name][0], null, change(name)));
  const bounds = Object.entries(BOUNDS).map(([name, [words, tip, key]], index) => {
    const here = tool("contact", tip, () => actions(match).trim(event, name), { key });
    return h("div", h("small", words), h(".joined", times[index], here));
  });
  const known = new Set([
    ...match.data.categories.map((c) => c.label),
    ...match.byLabel.keys(),
    ...match.analysis.labels,
  ]);
  const choices = h(
    "datalist",
    { id: "labels" },
    [...known].map((value) => h("option", { value: labelWords(value) })),
  );
  const [status, buttons] = [h("span"), h(".row.tight")];
  fill(element, h(".row", label, choices, status), h(".bounds", bounds), note, buttons);
  return (now) => {
    label.show(labelWords(now.label));
    note.show(now.note);
    for (const [index, name] of Object.keys(BOUNDS).entries())
      times[index].show(clock(now[name], 2));
    const words = STATUS[now.status] ?? `Proposed, ${percent(now.certainty)}`;
    fill(status, h(now.status === "proposed" ? "span.badge.model" : "span.badge", words));
    fill(buttons, decisions(match, now));
  };
}

function decisions(match, event) {
  const act = actions(match);
  const near = match.data.incidents.find(
    ({ time }) => Math.abs(time - event.time) <= SAME_INCIDENT_SECONDS,
  );
  const incident = near
    ? () => (location.hash = incidentLink(match.session.key, near.id))
    : () => makeIncident(match, event.time);
  const open = ["proposed", "rejected"].includes(event.status);
  const remove = event.proposal ? "Reject" : "Delete";
  return [
    open && button("Accept", () => act.accept(event), { kind: "primary", key: "A" }),
    event.status !== "rejected" && button(remove, () => act.reject(event), { key: "X" }),
    spacer(),
    tool("reel", "Add to the reel", () => act.addToReel(event), { key: "H" }),
    button(near ? "Open incident" : "Make incident", incident, { kind: "quiet" }),
  ];
}
