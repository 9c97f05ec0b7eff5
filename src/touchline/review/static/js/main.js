// Shows the page that the address names: #/, #/KEY, #/KEY/incidents[/ID] or #/KEY/summary.

import { get } from "./lib/api.js";
import { button, emptyState, fill, h, spinner } from "./lib/dom.js";
import { clearComplaint, complain } from "./lib/toast.js";
import { pulse } from "./pulse.js";
import { Session } from "./session.js";
import { showShell } from "./shell.js";

const PAGES = {
  start: () => import("./start/page.js"),
  match: () => import("./match/page.js"),
  incidents: () => import("./incidents.js"),
  incident: () => import("./incident/page.js"),
  summary: () => import("./summary.js"),
};
const main = document.querySelector("main");
let current;

/** A page's code and its data are fetched side by side. */
async function open(signal) {
  const [key, name, id] = location.hash.slice(2).split("?")[0].split("/");
  if (!key) return (await PAGES.start()).page(signal);
  if (!["match", "incidents", "summary"].includes(name)) return openFirstPage(key, signal);
  const [{ page }, session, analysis] = await Promise.all([
    PAGES[id ? "incident" : name](),
    Session.open(key, id ? `incidents/${id}` : name, signal),
    name === "match" && get(`projects/${key}/analysis`),
  ]);
  signal.throwIfAborted();
  return page(session, analysis);
}

async function openFirstPage(key, signal) {
  const { dataset } = await get(`projects/${key}/heading`);
  signal.throwIfAborted();
  location.replace(`#/${key}/${dataset ? "incidents" : "match"}`);
  return spinner("Opening…");
}

function failure(error) {
  const home = h("a.button", { href: "#/" }, "Start page");
  const again = button("Try again", route, { kind: "primary" });
  return emptyState("warning", "This could not be opened", error.message, home, again);
}

async function route() {
  clearComplaint();
  document.activeElement?.blur(); // saves what is being typed
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  current?.abort();
  current = new AbortController();
  const { signal } = current;
  fill(main, spinner("Opening…"));
  try {
    const page = await open(signal);
    if (!signal.aborted) fill(main, page);
  } catch (error) {
    if (signal.aborted) return;
    showShell();
    fill(main, failure(error));
    if (error.status === undefined) throw error;
  }
}

addEventListener("hashchange", route);
addEventListener("unhandledrejection", (event) => {
  complain(event.reason.message);
  if (event.reason.status !== undefined) event.preventDefault(); // a refusal is no fault
});
showShell();
route();
pulse.beat();
