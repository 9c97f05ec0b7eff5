// Background work: starting it, and its cards with progress, cancel and download.

import { api } from "./lib/api.js";
import { button, fill, h, spacer, tool } from "./lib/dom.js";
import { percent } from "./lib/format.js";
import { icon } from "./lib/icons.js";
import { isBusy, pulse } from "./pulse.js";

const SECONDS_SHOWN_WHEN_DONE = 8;
const tray = document.body.appendChild(h("section.tasks", { ariaLabel: "Background work" }));
const cards = new Map();

const fileOf = (task) => `api/tasks/${task.id}/file`;
const end = (task) => api("DELETE", `tasks/${task.id}`).then(() => pulse.beat());

/** Start some work. `ended` resolves with its task, and a file that it made is downloaded. */
export async function runTask(path, body = {}) {
  const started = await api("POST", path, body);
  show(started);
  const ended = new Promise((resolve) => {
    pulse.addEventListener("beat", function check() {
      const task = pulse.state.tasks.find(({ id }) => id === started.id);
      if (!task || isBusy(task)) return;
      pulse.removeEventListener("beat", check);
      if (task.download) h("a", { href: fileOf(task), download: task.download }).click();
      resolve(task);
    });
  });
  pulse.beat();
  return { ended };
}

function card(task) {
  const busy = isBusy(task);
  const mark = busy ? h("span.spinner") : icon(task.state === "done" ? "check" : "warning");
  const cancel = ({ target }) => {
    target.disabled = true;
    end(task);
  };
  const stop = busy ? button("Cancel", cancel) : tool("close", "Dismiss", () => end(task));
  const again =
    task.download && h("a", { href: fileOf(task), download: task.download }, "Download");
  const outcome = { cancelled: "Cancelled.", failed: "Failed." }[task.state];
  const title = h("span.clipped", { title: task.title }, task.title);
  const progress = busy && [
    h("progress", { ariaLabel: task.title }),
    h("small.share", { ariaHidden: true }),
  ];
  return [
    h(".row", mark, title, spacer(), progress, again, stop),
    (outcome || task.messages.length > 0) && h("p", [outcome, ...task.messages].join(" ")),
  ];
}

function show(task) {
  const element = cards.get(task.id) ?? tray.appendChild(h(".task", { role: "status" }));
  cards.set(task.id, element);
  if (element.dataset.state !== task.state) {
    fill(element, card(task)).dataset.state = task.state;
    const quiet = !isBusy(task) && task.messages.length === 0;
    if (quiet) setTimeout(() => (element.hidden = true), SECONDS_SHOWN_WHEN_DONE * 1000);
  }
  if (isBusy(task) && task.share !== null) {
    Object.assign(element.querySelector("progress"), { value: task.share, title: task.step });
    fill(element.querySelector(".share"), percent(task.share));
  }
}

function update() {
  const { tasks } = pulse.state;
  for (const [id, element] of cards) {
    if (!tasks.some((task) => task.id === id) && cards.delete(id)) element.remove();
  }
  // What ended well before this tab was opened is old news.
  const news = (task) => cards.has(task.id) || isBusy(task) || task.state === "failed";
  tasks.filter(news).forEach(show);
}

pulse.addEventListener("beat", update);
pulse.addEventListener("lost", update);
