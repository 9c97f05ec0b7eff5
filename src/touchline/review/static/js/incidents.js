// The list of a project's incidents. Call, suggestion and decision each have a column.

import { blindSwitch, setBlind } from "./blind.js";
import { emptyState, fill, h, select, spacer } from "./lib/dom.js";
import { clamp, count, matchClock } from "./lib/format.js";
import { icon } from "./lib/icons.js";
import { bindKeys } from "./lib/keys.js";
import { List } from "./lib/list.js";
import { thumbnail } from "./lib/thumbnail.js";
import { incidentLink, showProjectShell } from "./shell.js";

const SHOW = {
  all: ["All incidents", () => true],
  open: ["To decide", (row) => !row.decision],
  decided: ["Decided", (row) => row.decision],
};

export function page(session) {
  const { key, signal } = session;
  const { dataset } = session.project;
  const choose = ({ id }) => (location.hash = incidentLink(key, id));
  const draw = (row) => cells(row, session.project);
  const list = new List({ label: "Incidents", rowHeight: 72, draw, choose, signal });
  const [tally, empty] = [h("span.muted"), h("div")];
  const search = h("input", { type: "search", ariaLabel: "Search", placeholder: "Search" });
  const choices = Object.entries(SHOW).map(([value, [words]]) => [value, words]);
  const which = select("Show", choices, "all", update);
  let [shown, marked] = [[], -1];

  function update() {
    const { incidents } = session.data;
    shown = incidents.filter(SHOW[which.value][1]).filter(matching(search.value));
    list.items = shown;
    list.element.hidden = shown.length === 0;
    const decided = incidents.filter((row) => row.decision).length;
    fill(tally, `${decided} of ${count(incidents.length, "incident")} decided`);
    fill(empty, shown.length === 0 && nothing(key, incidents.length));
  }

  function move(index) {
    marked = clamp(marked + (index ? 1 : -1), 0, shown.length - 1);
    list.mark(shown[marked]?.id);
  }

  search.oninput = update;
  showProjectShell(session, "incidents");
  session.watch(update);
  bindKeys(signal, "Incidents", () => [
    [["ArrowUp", "ArrowDown"], "Previous, next", move, true],
    [["Enter"], "Open", () => shown.length && choose(shown[marked] ?? shown[0])],
    [["b"], "Blind mode", () => setBlind(session, !session.project.blind)],
  ]);
  const titles = [
    "",
    "Incident",
    dataset ? "Ground truth" : "On the pitch",
    "Suggestion",
    "Your decision",
  ];
  const top = h(".row", h("h2", "Incidents"), tally, spacer(), blindSwitch(session), which, search);
  const head = h(
    ".heads",
    { ariaHidden: true },
    titles.map((words) => h("span", words)),
  );
  return h(".page.incidents", h(".column", top, head, list.element, empty));
}

function matching(text) {
  const words = (row) => [row.title, row.about, row.call, row.truth, row.decision];
  return (row) => !text || JSON.stringify(words(row)).toLowerCase().includes(text.toLowerCase());
}

function nothing(key, total) {
  if (total) return emptyState("search", "No incident fits", "Change the search or what is shown.");
  const about = "Go to the moment in the match and press N. Each foul that you tag makes one too.";
  const link = h("a.button", { href: `#/${key}/match` }, "Go to the match");
  return emptyState("flag", "No incidents yet", about, link);
}

const twoLines = (lines, none) =>
  lines
    ? h("div", h("span.clipped", lines[0]), h("small.clipped", lines.slice(1).join(" · ")))
    : h("small", none);

function cells(row, project) {
  const hidden = () => h("small.row", icon("blind"), "Hidden until you decide");
  const minute = row.time !== null && matchClock(project.periods, row.time);
  const about = [minute && `Match clock ${minute}`, count(row.views, "view"), row.about];
  const truth = row.withheld ? hidden() : twoLines(row.truth, "Not labelled");
  return [
    thumbnail(row.footage, row.contact),
    h("div", h("strong.clipped", row.title), h("small.clipped", about.filter(Boolean).join(" · "))),
    project.dataset ? truth : twoLines(row.call, "Not recorded"),
    row.withheld ? hidden() : twoLines(row.suggestion, "Open it to ask the model"),
    h(".row", twoLines(row.decision, "Not decided"), spacer(), stoodBadge(row)),
  ];
}

export function stoodBadge({ stood, card_stood }) {
  if (stood === false) return h("span.badge.warn", "Overturned");
  if (card_stood === false) return h("span.badge.warn", "Other card");
  return stood && h("span.badge.good", "Call stands");
}
