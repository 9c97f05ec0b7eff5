// Shows one moment in several views: all of them change together, or none does.

/**
 * Two files that round their stamps to a millisecond would otherwise take turns to be a frame
 * behind each other.
 */
const ROUNDING = 0.002;

export class Stage {
  views = [];
  /** The moment on screen, on the group's clock. */
  time;
  /** `{time, pacer}` that was last asked for. The pacer is the view that set it by its frames. */
  #goal;
  #onScreen;
  #rate = 0;
  #waiting = [];
  #pending = false;
  #listening = new AbortController();
  #on;

  /** `on` has `shown()`, `changed()` for a view's state, and `opened()`. */
  constructor(time, on) {
    this.time = time;
    this.#goal = this.#onScreen = { time, pacer: null };
    this.#on = on;
  }

  /** The moment that is on screen or on its way there. */
  get goal() {
    return this.#goal.time;
  }

  get pending() {
    return this.#pending;
  }

  /** Views that are left out are destroyed. */
  setViews(views) {
    this.#listening.abort();
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    for (const view of this.views) if (!views.includes(view)) view.destroy();
    this.views = [...views];
    for (const view of views) {
      view.addEventListener("open", this.#on.opened, { signal });
      view.addEventListener("state", this.#on.changed, { signal });
      view.addEventListener("progress", () => this.#present(), { signal });
    }
  }

  /** The time in a view's footage that goes with the goal. */
  timeIn(view) {
    const { time, pacer } = this.#goal;
    const exact = view === pacer || pacer === null;
    return view.timeAt(time) + (exact ? 0 : ROUNDING);
  }

  /** Resolves once this moment, or one that was asked for later, is on screen. */
  show(time, rate, pacer = null) {
    this.#goal = { time, pacer };
    this.#rate = rate;
    this.#pending = true;
    for (const view of this.views) {
      if (view.working) view.prepare(this.timeIn(view), rate / view.speed);
    }
    const shown = new Promise((resolve) => this.#waiting.push(resolve));
    this.#present();
    return shown;
  }

  /** Show the goal again, as the views or their ties have changed. */
  refresh(time = this.goal) {
    return this.show(time, this.#rate, this.#goal.pacer);
  }

  /** Give up the goal for what is on screen. */
  stay() {
    return this.show(this.#onScreen.time, 0, this.#onScreen.pacer);
  }

  #present() {
    if (!this.#pending) return;
    if (!this.views.every((view) => view.prepared)) {
      for (const view of this.views) view.wait();
      return;
    }
    this.#pending = false;
    this.#onScreen = this.#goal;
    this.time = this.#goal.time;
    const waiting = this.#waiting.splice(0);
    for (const view of this.views) view.present();
    for (const resolve of waiting) resolve();
    this.#on.shown();
  }
}
