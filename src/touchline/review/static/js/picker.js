// The file picker. It shows the disk of the machine that the room runs on, so nothing is copied.

import { get, query } from "./lib/api.js";
import { ask } from "./lib/dialog.js";
import { button, emptyState, fill, h, spinner } from "./lib/dom.js";
import { date, fileSize } from "./lib/format.js";
import { icon } from "./lib/icons.js";

const KINDS = { project: "Project", mvfoul: "MVFoul data set", model: "Model" };
let lastFolder = null;

/**
 * Ask for entries of some `kinds`, and resolve with what `use(entries)` returns, or with null.
 * With `folders`, the folder that is showing counts as chosen while nothing else is.
 */
export function pick({ title, hint, action = "Open", use = (entries) => entries, ...options }) {
  const browser = new Browser(options);
  const submit = () => {
    const chosen = browser.chosen.length || !options.folders ? browser.chosen : [browser.folder];
    if (!chosen[0]) throw new Error("Choose something from the list first.");
    return use(chosen);
  };
  const body = [browser.element, hint && h("p.muted", hint)];
  const answer = ask({ title, kind: "picker", body, action, submit });
  browser.show(lastFolder);
  return answer;
}

class Browser {
  chosen = [];
  roots = h("nav.roots", { ariaLabel: "Places" });
  trail = h("nav.trail", { ariaLabel: "Folder" });
  entries = h(".entries", { role: "group", ariaLabel: "Folders and videos" });
  element = h(".browser", this.roots, h(".folder", this.trail, this.entries));

  constructor({ kinds, several = false }) {
    Object.assign(this, { kinds, several });
    this.element.onkeydown = (event) => this.#move(event);
  }

  async show(path) {
    fill(this.entries, spinner("Reading the folder…"));
    try {
      this.#list(await get(`files${path ? query({ path }) : ""}`));
    } catch (error) {
      lastFolder = null;
      const back = button("Go back", () => this.show(this.folder?.path));
      fill(this.entries, emptyState("warning", "This folder cannot be read", error.message, back));
    }
  }

  #list({ roots, trail, entries }) {
    this.folder = trail.at(-1);
    this.above = trail.at(-2);
    this.chosen = [];
    lastFolder = this.folder.path;
    const link = (name) => (entry) =>
      button(entry.name, () => this.show(entry.path), { icon: name, kind: "item" });
    const elsewhere = "For another disk, start the room with --folder and its path.";
    fill(this.roots, roots.map(link("folder")), h("small", elsewhere));
    fill(this.trail, trail.map(link()));
    const shown = entries.filter(({ kind }) => kind !== "video" || this.kinds.includes(kind));
    const nothing = emptyState("folder", "Nothing to open here", "Only folders and videos show.");
    fill(this.entries, shown.length ? shown.map((entry) => this.#row(entry)) : nothing);
    (this.entries.querySelector("button") ?? this.trail.lastChild).focus();
  }

  #row(entry) {
    const wanted = this.kinds.includes(entry.kind);
    const about = entry.kind === "video" ? [fileSize(entry.size), date(entry.modified)] : [];
    const row = h(
      "button.entry",
      { type: "button", ariaPressed: wanted ? false : null },
      icon(entry.kind),
      h("span.clipped", entry.name),
      h("span.order"),
      [KINDS[entry.kind], ...about].map((words) => words && h("small", words)),
    );
    row.entry = entry;
    row.onclick = ({ detail }) => {
      // The second half of a double click on a folder lands on a row of what it holds.
      if (detail > 1 && this.clicked !== entry) return;
      this.clicked = entry;
      if (!wanted) this.show(entry.path);
      else if (detail > 1) this.#finish(entry);
      else this.#choose(entry);
    };
    return row;
  }

  #choose(entry, keep = false) {
    const videos = this.several && entry.kind === "video";
    const others = this.chosen.filter((other) => videos && other.kind === "video");
    const known = this.chosen.includes(entry);
    if (!known) this.chosen = [...others, entry];
    else if (!keep) this.chosen = others.filter((other) => other !== entry);
    for (const row of this.entries.querySelectorAll("[aria-pressed]")) {
      const place = this.chosen.indexOf(row.entry) + 1;
      row.ariaPressed = place > 0;
      fill(row.querySelector(".order"), place > 0 && (this.several ? place : icon("check")));
    }
  }

  #finish(entry) {
    this.#choose(entry, true);
    this.element.closest("form").requestSubmit();
  }

  #move(event) {
    const row = event.target.closest(".entry");
    const moves = {
      ArrowDown: () => row?.nextElementSibling?.focus(),
      ArrowUp: () => row?.previousElementSibling?.focus(),
      ArrowLeft: () => this.above && this.show(this.above.path),
      ArrowRight: () => row && row.entry.kind !== "video" && this.show(row.entry.path),
      Enter: () => (row?.ariaPressed ? this.#finish(row.entry) : event.target.click()),
    };
    if (!moves[event.key]) return;
    event.preventDefault();
    moves[event.key]();
  }
}
