// Background work: starting it, and its cards with progress, cancel and download.

import { api } from "./lib/api.js";
import { button, fill, h, spacer, tool } from "./lib/dom.js";
import { percent } from "./lib/format.js";
import { icon } from "./lib/icons.js";
import { isBusy, pulse } from "./pulse.js";

const SECONDS_SHOWN_WHEN_DONE = 8;
const OUTCOMES = { cancelled: "Cancelled: ", failed: "Failed: " };
const NOTICES = { done: "notice calm", failed: "notice grave" };
const tray = document.body.appendChild(h("section.tasks", { ariaLabel: "Background work" }));
const notices = document.getElementById("notices");
const cards = new Map();

const hasNews = (task) => task.state in NOTICES && task.messages.length > 0;
const unfetched = (task) => task.download && !task.fetched;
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
  const title = `${OUTCOMES[task.state] ?? ""}${task.title}`;
  const words = hasNews(task)
    ? h("p", h("strong", title), " · ", task.messages.join(" "))
    : h("span.clipped", { title }, title);
  const progress = busy && [
    h("progress", { ariaLabel: task.title }),
    h("small.share", { ariaHidden: true }),
  ];
  return [mark, words, spacer(), progress, again, stop];
}

/** A file stays on offer until it has been fetched, as the tab that asked for it may be gone. */
function retire(task, element) {
  if (isBusy(task) || hasNews(task) || unfetched(task)) return;
  const go = () => (task.download ? end(task) : (element.hidden = true));
  element.retiring ??= setTimeout(go, SECONDS_SHOWN_WHEN_DONE * 1000);
}

function show(task) {
  const element = cards.get(task.id) ?? tray.appendChild(h(".task", { role: "status" }));
  cards.set(task.id, element);
  if (element.dataset.state !== task.state) {
    fill(element, card(task)).dataset.state = task.state;
    // What has to be read gets a line of its own, where it covers nothing.
    if (hasNews(task)) notices.appendChild(element).className = NOTICES[task.state];
  }
  retire(task, element);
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
  const news = (task) => cards.has(task.id) || isBusy(task) || hasNews(task) || unfetched(task);
  tasks.filter(news).forEach(show);
}

pulse.addEventListener("beat", update);
pulse.addEventListener("lost", update);
