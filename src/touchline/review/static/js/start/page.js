// The start page: open videos, or go back to a recent project.

import { api, get } from "../lib/api.js";
import { button, emptyState, fill, h, tool } from "../lib/dom.js";
import { clock, date } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { bindKeys } from "../lib/keys.js";
import { thumbnail } from "../lib/thumbnail.js";
import { showShell } from "../shell.js";
import { runTask } from "../tasks.js";
import { askToTrain } from "../training.js";
import { openFiles } from "./opening.js";

export async function page(signal) {
  const recent = h(".recent");
  const list = async () => {
    const projects = await get("projects");
    const cards = projects.map((project) => card(project, list));
    const about = "The matches that you open will be listed here.";
    fill(recent, cards.length ? cards : emptyState("project", "No projects yet", about));
    return projects;
  };
  const demo = async () => {
    const task = await (await runTask("demo")).ended;
    if (task.state === "done" && !signal.aborted) location.hash = `#/${(await list())[0].key}`;
  };
  await list();
  signal.throwIfAborted();
  showShell();
  bindKeys(signal, "Start", () => [[["o"], "Open videos or a project", openFiles]]);
  return h(".page.start", h(".column", welcome(demo), h("h2", "Recent"), recent));
}

function welcome(demo) {
  return h(
    "section.welcome",
    h("h1", "The review room"),
    h("p", "Go through a match, see a foul from every angle, and decide it under the Laws."),
    h(
      ".row",
      button("Open videos or a project…", openFiles, { icon: "folder", kind: "primary", key: "O" }),
      button("Try a demo match", demo, { icon: "play" }),
      button("Train a model…", askToTrain, { icon: "model", kind: "quiet" }),
    ),
    h("small", "Your videos stay where they are. Nothing is copied or uploaded."),
  );
}

function card({ key, name, folder, opened, missing, dataset, footage, duration }, list) {
  const forget = () => api("DELETE", `projects/${key}`).then(list);
  const picture = footage
    ? thumbnail(footage, Math.floor(duration / 3), 10)
    : h("span.thumbnail", icon(dataset ? "mvfoul" : "warning"));
  let kind = dataset ? "MVFoul data set" : "Video not found";
  if (footage) kind = clock(duration);
  if (missing) kind = "Moved or deleted";
  const about = h("small", `${kind} · ${date(opened)}`);
  return h(
    "article.card",
    h("a", { href: `#/${key}`, title: folder }, picture, h("strong.clipped", name), about),
    tool("close", `Take ${name} off this list`, forget),
  );
}
