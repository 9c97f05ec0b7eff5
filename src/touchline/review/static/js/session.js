// A page's link to its project: it sends edits in order, and reads the result back after each.

import { api, get } from "./lib/api.js";
import { ask } from "./lib/dialog.js";
import { clickOver, h } from "./lib/dom.js";
import { complain, toast } from "./lib/toast.js";
import { pulse } from "./pulse.js";

const CONFLICT = 409;
// Shared by all pages, so that one does not open before the last one's edits are in.
let queue = Promise.resolve();
let waiting = 0;

function enqueue(work) {
  waiting++;
  const done = queue.then(work).finally(() => waiting--);
  queue = done.catch(() => {});
  return done;
}

const typing = () => document.querySelector("[data-unsaved]") !== null;
addEventListener("beforeunload", (event) => {
  document.activeElement?.blur(); // sends what is being typed, in case the user leaves all the same
  if (waiting || typing()) event.preventDefault();
});

/** Events: "change" when `data` is new, "saving" when `status` is, "analysed" and "gone". */
export class Session extends EventTarget {
  status = "saved";
  #refreshing = null;
  #analyses = new Set();

  /** `resource` is what the page shows: a path under the project's own. */
  static async open(key, resource, signal) {
    const session = Object.assign(new Session(), { key, resource, signal });
    await session.refresh();
    signal.throwIfAborted();
    pulse.follow(key, signal);
    pulse.addEventListener("beat", () => session.#catchUp(), { signal });
    return session;
  }

  get project() {
    return this.data.project;
  }

  path(rest) {
    return `projects/${this.key}/${rest}`;
  }

  /** Call `render(data)` now, and after every change. */
  watch(render, signal = this.signal) {
    this.addEventListener("change", () => render(this.data), { signal });
    render(this.data);
  }

  /** Save a change and show the result. A refusal is shown too, and gives null. */
  edit(method, path, body) {
    return this.save(method, path, body).catch((error) => {
      if (error.status === CONFLICT) return null;
      this.#report("failed");
      complain(`Not saved. ${error.message}`);
      return null;
    });
  }

  /** As `edit`, but a refusal is thrown, for a dialog to show. */
  async save(method, path, body) {
    this.#report("saving");
    try {
      const answer = await enqueue(() => this.#send(method, path, body));
      if (!waiting) this.#report("saved");
      return answer;
    } catch (error) {
      this.#report(error.status ? "saved" : "failed"); // a refusal leaves nothing unsaved
      throw error;
    } finally {
      await this.refresh().catch((error) => this.#fail(error));
    }
  }

  /** For what changes the page but is no edit of the project, such as a setting. */
  async act(method, path, body) {
    await enqueue(() => api(method, path, body));
    await this.refresh();
  }

  async undo(direction = "undo") {
    if (waiting || this.#refreshing) await this.refresh();
    if (!this.project[direction]) return toast(`Nothing to ${direction}`);
    const answer = await this.edit("POST", direction);
    if (answer) toast(`${direction === "undo" ? "Undone" : "Redone"}: ${answer.step}`);
  }

  refresh() {
    this.#refreshing ??= this.#read().finally(() => (this.#refreshing = null));
    return this.#refreshing;
  }

  async #read() {
    let [seen, data] = [null, null];
    while (seen !== queue) {
      seen = queue;
      await seen;
      if (this.signal.aborted) return;
      if (seen === queue) data = await get(this.path(this.resource));
      await clickOver();
    }
    // With another tab's revision, saving what is being typed would overwrite that tab's work.
    const foreign = this.data && data.project.revision !== this.revision;
    if (this.signal.aborted || (foreign && typing())) return;
    Object.assign(this, { data, revision: data.project.revision });
    this.dispatchEvent(new Event("change"));
    if (foreign) toast("Updated with a change that was made elsewhere");
  }

  async #send(method, path, body) {
    const headers = { "Touchline-Revision": this.revision };
    try {
      const answer = await api(method, this.path(path), body, { headers });
      this.revision = answer.revision;
      return answer;
    } catch (error) {
      if (error.status !== CONFLICT) throw error;
      const { revision, undo } = await get(this.path("heading"));
      if (!(await askToOverrule(undo))) throw error;
      this.revision = revision;
      return this.#send(method, path, body);
    }
  }

  #catchUp() {
    const { revision, blind } = pulse.state;
    const known = this.#analyses.size;
    for (const { id, state } of pulse.analysesOf(this.key))
      if (state === "done") this.#analyses.add(id);
    const analysed = this.#analyses.size > known;
    if (analysed) this.dispatchEvent(new Event("analysed"));
    const behind = analysed || revision > this.revision || blind !== this.project.blind;
    if (behind && !waiting && !typing()) this.refresh().catch((error) => this.#fail(error));
  }

  /** What the page shows is gone, as after undoing the making of its incident. */
  #fail(error) {
    if (error.status) this.dispatchEvent(new Event("gone"));
  }

  #report(status) {
    this.status = status;
    this.dispatchEvent(new Event("saving"));
  }
}

function askToOverrule(step) {
  return ask({
    title: "Changed in another tab",
    body: [
      h("p", "This project was changed elsewhere, so your last change has not been saved."),
      step && h("p.muted", `The latest step there: ${step}`),
    ],
    cancel: "Drop mine",
    action: "Save mine too",
  });
}
