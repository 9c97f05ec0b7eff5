// Asks the server every so often about background work, and whether the project has changed.

import { get, query } from "./lib/api.js";

const [IDLE_MS, BUSY_MS] = [2000, 400];

export const isBusy = (task) => task.state === "running";

/** Events: "beat" when `state` is new, and "lost" when the server does not answer. */
class Pulse extends EventTarget {
  state = { tasks: [] };
  #project = null;
  #timer;
  #beats = 0;

  follow(project, signal) {
    this.#project = project;
    signal.addEventListener("abort", () => {
      this.#project = null;
      this.beat();
    });
  }

  analysesOf(project) {
    return this.state.tasks.filter((task) => task.kind === "analysis" && task.project === project);
  }

  async beat() {
    clearTimeout(this.#timer);
    const [number, project] = [++this.#beats, this.#project];
    const state = await get(`pulse${project ? query({ project }) : ""}`).catch(() => null);
    if (number !== this.#beats) return;
    this.state = state ?? { tasks: [] };
    this.#timer = setTimeout(() => this.beat(), this.state.tasks.some(isBusy) ? BUSY_MS : IDLE_MS);
    this.dispatchEvent(new Event(state ? "beat" : "lost"));
  }
}

export const pulse = new Pulse();
addEventListener("focus", () => pulse.beat());
