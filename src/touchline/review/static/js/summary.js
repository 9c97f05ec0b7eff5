// The summary page: how often the on-field call stood, by type of foul.

import { download } from "./exports.js";
import { button, emptyState, fill, h, spacer } from "./lib/dom.js";
import { count, labelWords, percent } from "./lib/format.js";
import { showProjectShell } from "./shell.js";

const COLUMNS = ["Type of foul", "Decided", "Call stood", "Card stood", "No card", "Yellow", "Red"];
const NOTE =
  "A call counts once it is recorded, and in a grey area it stands. " +
  "The last three columns count your severities; a borderline one is half of each.";

export function page(session) {
  const { key } = session;
  const column = h(".column");
  showProjectShell(session, "summary");
  session.watch((data) => fill(column, data.total.decided ? report(session, data) : nothing(key)));
  return h(".page.summary", column);
}

function nothing(key) {
  const about = "Decide an incident and record what was given on the pitch, and it counts here.";
  const link = h("a.button", { href: `#/${key}/incidents` }, "Go to the incidents");
  return emptyState("chart", "Nothing decided yet", about, link);
}

function report(session, { rows, total, undecided }) {
  const save = (words, name) => button(words, () => download(session, name), { icon: "download" });
  const head = h(
    "tr",
    COLUMNS.map((words) => h("th", { scope: "col" }, words)),
  );
  return [
    h(
      ".row",
      h("h2", "Match summary"),
      spacer(),
      save("Page", "summary-page"),
      save("CSV", "summary"),
    ),
    h(
      ".figures",
      figure(total.decided, "decided", `${count(undecided, "incident")} to go`),
      rate("of calls stood", total.stood, total.called),
      rate("of card calls stood", total.cards_stood, total.cards_called),
    ),
    h("table", h("thead", head), h("tbody", rows.map(line)), h("tfoot", line(total))),
    h("p.muted", NOTE),
  ];
}

const figure = (value, words, about) => h(".figure", h("strong", value), words, h("small", about));

function rate(words, stood, called) {
  if (!called) return figure("–", words, "None recorded");
  return figure(percent(stood / called), words, `${stood} of ${called}`);
}

function share(stood, called) {
  if (!called) return h("td.muted", "–");
  const meter = h("span.meter", { style: { "--share": stood / called } });
  return h("td", h(".row", meter, percent(stood / called), h("small", `${stood} of ${called}`)));
}

function line(row) {
  return h(
    "tr",
    h("th", { scope: "row" }, labelWords(row.action)),
    h("td", row.decided),
    share(row.stood, row.called),
    share(row.cards_stood, row.cards_called),
    [row.no_card, row.yellow, row.red].map((number) => h("td", number)),
  );
}
