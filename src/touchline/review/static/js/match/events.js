// The list of events with its filter, and what can be done to the selected one.

import { popover } from "../lib/dialog.js";
import { button, emptyState, fill, h, select, spacer } from "../lib/dom.js";
import { check } from "../lib/fields.js";
import { clock, count, labelWords, matchClock, percent } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { List } from "../lib/list.js";
import { thumbnail } from "../lib/thumbnail.js";
import { toast } from "../lib/toast.js";
import { actions, inspector } from "./inspector.js";
import { STATUSES } from "./match.js";

export function eventsPanel(match) {
  const choose = (event) => match.visit(event);
  const draw = (event) => eventRow(match, event);
  const list = new List({ label: "Events", rowHeight: 48, draw, choose, signal: match.signal });
  const empty = h(".filler");
  const panel = h(".panel", { role: "tabpanel" }, filters(match), list.element, empty);
  match.on("events", () => {
    list.element.hidden = match.shown.length === 0;
    list.items = match.shown;
    fill(empty, list.element.hidden && nothing(match)).hidden = !list.element.hidden;
  });
  panel.append(inspector(match));
  match.on("selection", () => list.mark(match.selected?.id));
  return panel;
}

export function eventKeys(match) {
  const act = actions(match);
  const visit = (index) =>
    match.withSelection(() => {
      const event = match.neighbour(index ? 1 : -1);
      if (event) match.visit(event);
    });
  const onSelected = (action) => (index) =>
    match.withSelection((event, time) =>
      event ? action(event, index, time) : toast("Select an event first, with ↑ or ↓"),
    );
  const trim = onSelected((event, index, time) => act.trim(event, index ? "end" : "start", time));
  const relabel = onSelected(() => document.querySelector(".inspector [list]").select());
  const letGo = () => {
    match.stopPlaylist();
    match.select(null);
  };
  return [
    [["ArrowUp", "ArrowDown"], "Previous, next event", visit, true],
    [["Enter"], "Play this event", onSelected((event) => match.play([event]))],
    [["p"], "Play all that the filter shows", () => match.play(match.shown)],
    [["a"], "Accept, and go on", onSelected(act.accept)],
    [["x", "Delete"], "Reject or delete, and go on", onSelected(act.reject)],
    [["i", "o"], "Start here, end here", trim],
    [["r"], "Relabel", relabel],
    [["h"], "Add to the reel", onSelected(act.addToReel)],
    [["Escape"], "Select nothing", letGo],
  ];
}

function eventRow(match, event) {
  const { footage, periods } = match.session.project;
  const minute = matchClock(periods, event.time);
  const about = [clock(event.time), minute && `match ${minute}`, event.note].filter(Boolean);
  const dot = h("span.dot", { style: { "--colour": match.colour(event.label) } });
  const name = h(".row.tight", dot, h("span.clipped", labelWords(event.label)));
  const marks = {
    proposed: () =>
      h("span.badge.model", { title: "A proposal's score" }, percent(event.certainty)),
    accepted: () => h("span.good", { title: "Accepted", role: "img" }, icon("check")),
    rejected: () => h("span.badge", "Rejected"),
  };
  return [
    thumbnail(footage, event.time, 2),
    h(".grow", name, h("small.clipped", about.join(" · "))),
    marks[event.status]?.(),
  ];
}

function nothing(match) {
  if (match.data.events.length) {
    const clear = button("Clear the filter", () => match.setFilter());
    return emptyState("filter", "No event fits", "The filter leaves nothing to show.", clear);
  }
  const unedited = match.session.project.analysed && match.analysis.footage !== "broadcast";
  const why = unedited ? "Events are proposed only for an edited broadcast. " : "";
  return emptyState("flag", "No events yet", `${why}Press a tag's key as it happens.`);
}

function filters(match) {
  const labels = button("", ({ currentTarget }) => labelChoices(match, currentTarget));
  const choices = Object.entries(STATUSES).map(([value, [words]]) => [value, words]);
  const status = select("Status", choices, "kept", (status) => match.setFilter({ status }));
  const score = h("input", { type: "range", max: 0.95, step: 0.05, ariaLabel: "Lowest score" });
  score.oninput = () => match.setFilter({ score: score.valueAsNumber });
  const lowest = h("small.lowest");
  const play = button("", () => match.play(match.shown), { title: "Play these clips (P)" });
  match.on("events", () => {
    const { filter, shown } = match;
    const [first, size] = [[...filter.labels][0], filter.labels.size];
    const words = size === 1 ? labelWords(first) : size ? count(size, "label") : "All labels";
    fill(labels, icon("filter"), h("span.clipped", words)).classList.toggle("on", size > 0);
    [status.value, score.value] = [filter.status, filter.score];
    fill(lowest, `Score ≥ ${percent(filter.score)}`);
    fill(play, icon("play"), `Play ${shown.length}`).disabled = shown.length === 0;
  });
  return h(".filters", h(".row", labels, status), h(".row", lowest, score, play));
}

function labelChoices(match, anchor) {
  const choice = ([label, events]) => {
    const options = {
      checked: match.filter.labels.has(label),
      onchange: () => match.toggleLabel(label),
    };
    return h(".row", check(labelWords(label), "", options), spacer(), h("small", events.length));
  };
  const all = () => {
    match.setFilter({ labels: new Set() });
    panel.hidePopover();
  };
  const panel = popover(
    anchor,
    button("All labels", all, { kind: "item" }),
    [...match.byLabel].map(choice),
  );
}
