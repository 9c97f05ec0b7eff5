// What surrounds every page: the bar with its tabs, undo and export, and the notices under it.

import { showExports } from "./exports.js";
import { button, fill, h, spacer, tool } from "./lib/dom.js";
import { fileName } from "./lib/format.js";
import { icon } from "./lib/icons.js";
import { bindKeys, showKeys } from "./lib/keys.js";
import { pick } from "./picker.js";
import { pulse } from "./pulse.js";

const bar = document.getElementById("bar");
const missing = h(".notice", { role: "alert", hidden: true });
const stopped = h(
  ".notice.grave",
  { role: "alert", hidden: true },
  icon("warning"),
  "The review room has stopped. All that was shown as saved is safe. Start Touchline again, which opens a new tab.",
);
const STATUS = { saved: "Saved", saving: "Saving…", failed: "Not saved" };
const TABS = { match: "Match", incidents: "Incidents", summary: "Summary" };

document.getElementById("notices").append(stopped, missing);
pulse.addEventListener("lost", () => (stopped.hidden = false));
pulse.addEventListener("beat", () => (stopped.hidden = true));
bindKeys(null, "Everywhere", () => [
  [["?"], "These keys", showKeys],
  [["Escape"], "Leave a text box or the form", () => {}],
]);

export const incidentLink = (key, id) => `#/${key}/incidents/${encodeURIComponent(id)}`;

const logo = () => h("img", { src: "static/icon.svg", alt: "" });
const help = () => tool("help", "Keys", showKeys, { key: "?" });

export function showShell() {
  document.title = "Touchline";
  missing.hidden = true;
  fill(bar, h("a.brand", { href: "#/" }, logo(), "Touchline"), spacer(), help());
}

/** `context()` gives what the export dialog should know of the page: its incident or filter. */
export function showProjectShell(session, page, context = () => ({})) {
  const status = h("span.saved");
  const report = () => (fill(status, STATUS[session.status]).dataset.status = session.status);
  const exports = () => showExports(session, context());
  const home = h("a.brand", { href: "#/", title: "All projects", ariaLabel: "Start page" }, logo());
  session.addEventListener("saving", report, { signal: session.signal });
  report();
  session.watch(({ project }) => {
    document.title = `${project.name} · Touchline`;
    fill(
      bar,
      home,
      h("h1.clipped", { title: project.name }, project.name),
      tabs(session, page),
      spacer(),
      status,
      history(session, "undo", "Undo"),
      history(session, "redo", "Redo"),
      button("Export", exports, { icon: "download", key: "E" }),
      help(),
    );
    showMissing(session);
  });
  bindKeys(session.signal, "Project", () => [
    [["Mod+z"], "Undo", () => session.undo()],
    [["Mod+Shift+z", "Mod+y"], "Redo", () => session.undo("redo")],
    [["e"], "Export", exports],
  ]);
}

function tabs({ key, project }, page) {
  const names = Object.keys(TABS).filter((name) => name !== "match" || !project.dataset);
  const link = (name) => {
    const ariaCurrent = name === page ? "page" : null;
    return h("a", { href: `#/${key}/${name}`, ariaCurrent, "data-focus": name }, TABS[name]);
  };
  return h("nav", { ariaLabel: "Project" }, names.map(link));
}

function history(session, direction, words) {
  const step = session.project[direction];
  const options = { disabled: !step, title: step ? `${words}: ${step}` : words };
  return tool(direction, words, () => session.undo(direction), options);
}

function showMissing(session) {
  const names = session.project.missing.map(fileName);
  const more = names.length > 3 ? ` and ${names.length - 3} more` : "";
  const words = `Cannot find ${names.slice(0, 3).join(", ")}${more}. Your work is safe.`;
  const find = button("Find the video…", () => relink(session), { icon: "link" });
  fill(missing, icon("warning"), words, find).hidden = names.length === 0;
}

export function relink(session) {
  return pick({
    title: "Where is the video now?",
    kinds: ["video"],
    folders: true,
    action: "Relink",
    hint: "Choose the video, or just its folder. It is recognised by its content, whatever its name.",
    use: async ([{ path }]) => {
      await session.act("POST", session.path("relink"), { path });
      dispatchEvent(new HashChangeEvent("hashchange"));
    },
  });
}
