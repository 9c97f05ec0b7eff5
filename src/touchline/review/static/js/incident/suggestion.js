// What the model suggests, and a data set's ground truth. In blind mode the server sends neither.

import { api } from "../lib/api.js";
import { button, fill, h, spinner } from "../lib/dom.js";
import { check } from "../lib/fields.js";
import { percent } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { sheet } from "./form.js";
import { askModel } from "./model.js";

const PAUSE_BEFORE_JUDGING_MS = 500;

export function suggestionCard(session) {
  const suggestion = new Suggestion(session);
  const [about, truth] = [h("span"), h("div")];
  session.watch(({ incident }) => {
    const options = { kind: "quiet", icon: "help", title: "What this model can know" };
    fill(
      about,
      button(incident.model.title, () => askModel(session), options),
    );
    if (!incident.truth !== !truth.firstChild)
      fill(truth, incident.truth && truthSheet(incident.truth));
    suggestion.update(PAUSE_BEFORE_JUDGING_MS);
  });
  return h(".advice", sheet("model", "Model's suggestion", about, suggestion.element), truth);
}

class Suggestion {
  element = h(".suggestion");
  #unticked = new Set();
  #views = 0;
  /** What is on show or being judged, so that an answer that comes too late is dropped. */
  #question = null;
  #request = null;

  constructor(session) {
    this.session = session;
  }

  update(pause = 0) {
    const { views, model, withheld, suggestion } = this.session.data.incident;
    if (views.length !== this.#views) this.#unticked.clear();
    this.#views = views.length;
    const question = JSON.stringify([views, model, withheld, [...this.#unticked]]);
    if (question === this.#question) return;
    this.#question = question;
    this.element.classList.toggle("withheld", withheld);
    if (withheld) this.#say(h("p.row.muted", icon("blind"), "Hidden until you have decided."));
    // A model of the user's own may have been trained again since its suggestion was stored.
    else if (suggestion && !this.#unticked.size && !model.key) this.#show(suggestion);
    else if (views.some((view) => !view.footage)) this.#say(h("p.muted", "A video is missing."));
    else {
      if (!this.element.querySelector(".tasks-of"))
        this.#say(spinner("Judging… The first time takes longer."));
      this.element.ariaBusy = true;
      setTimeout(() => this.#judge(question), pause);
    }
  }

  async #judge(question) {
    const { session } = this;
    if (question !== this.#question || session.signal.aborted) return;
    const views = [...Array(this.#views).keys()].filter((index) => !this.#unticked.has(index));
    const path = session.path(`${session.resource}/suggestion`);
    // A browser has only six connections, so an answer that is no longer wanted must not hold one.
    this.#request?.abort();
    this.#request = new AbortController();
    const signal = AbortSignal.any([session.signal, this.#request.signal]);
    const answer = await api("POST", path, { views }, { signal }).catch((error) => error);
    if (question !== this.#question || signal.aborted) return;
    const again = () => {
      this.#question = null;
      this.#unticked.clear();
      this.update();
    };
    if (answer instanceof Error)
      this.#say(h("p.problem", answer.message), h(".row", button("Try again", again)));
    else this.#show(answer);
  }

  #say(...content) {
    fill(this.element, content).ariaBusy = null;
  }

  #show({ tasks, views, notes }) {
    const weights = h(
      ".weights",
      views.map((view, index) => this.#weight(view, index)),
    );
    const why = ({ unused }, index) => unused && `View ${index + 1}: ${unused}.`;
    const words = [...views.map(why), ...notes].filter(Boolean).join(" ");
    const caveat = h("details.caveat", h("summary", h("span", words)));
    this.#say(
      h(".tasks-of", tasks.map(task), h("span", "Views' weights"), weights),
      words && caveat,
    );
  }

  #weight({ weight, unused }, index) {
    const checked = !this.#unticked.has(index);
    const options = {
      checked,
      disabled: checked && this.#unticked.size === this.#views - 1,
      ariaLabel: `Judge from view ${index + 1}`,
      "data-focus": `view ${index}`,
      onchange: ({ target }) => {
        this.#unticked[target.checked ? "delete" : "add"](index);
        this.update();
      },
    };
    return check(
      [h("kbd", index + 1), unused ? h("span.muted", "none") : percent(weight)],
      "",
      options,
    );
  }
}

function task({ title, top, reason }) {
  const bar = ({ words, share }) =>
    h(
      ".bar",
      { style: { "--share": share }, title: words },
      h("span.clipped", words),
      h("b", percent(share)),
    );
  return [
    h("span", title),
    top.length ? h(".bars", top.map(bar)) : h("small.clipped", { title: reason }, reason),
  ];
}

function truthSheet(truth) {
  const main = truth.filter((one) => one.main).map(({ words }) => words);
  const summary = h(
    "summary",
    h("h3", "Ground truth"),
    h("span.clipped", main.join(" · ") || "Not labelled"),
    icon("down"),
  );
  const pair = ({ title, words }) => h("span.badge", h("span.muted", title), words);
  return h("details.truth", summary, h(".row.wrap.tight", truth.map(pair)));
}
