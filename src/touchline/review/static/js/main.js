// Shows the page that the address names: #/, #/KEY, #/KEY/incidents[/ID] or #/KEY/summary.

import { incidentPage } from "./incident/page.js";
import { incidentsPage } from "./incidents.js";
import { get } from "./lib/api.js";
import { button, emptyState, fill, h, spinner } from "./lib/dom.js";
import { complain } from "./lib/toast.js";
import { matchPage } from "./match/page.js";
import { pulse } from "./pulse.js";
import { showShell } from "./shell.js";
import { startPage } from "./start/page.js";
import { summaryPage } from "./summary.js";

const main = document.querySelector("main");
let current;

async function open(signal) {
  const [path, search] = location.hash.slice(2).split("?");
  const [key, page, id] = path.split("/").map(decodeURIComponent);
  if (!key) return startPage(signal);
  if (page === "summary") return summaryPage(key, signal);
  if (page === "incidents") return id ? incidentPage(key, id, signal) : incidentsPage(key, signal);
  if (page === "match") return matchPage(key, new URLSearchParams(search), signal);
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
