// The proposed alignment. It is shown at once, and saved only when it is taken or nudged.

import { get } from "../lib/api.js";
import { button, fill, h, spacer, spinner } from "../lib/dom.js";
import { icon } from "../lib/icons.js";

const BY_HAND = "Find it from the view's menu.";

export class AlignmentBar {
  element = h(".notice.calm", { hidden: true });
  #question = null;
  #count = 0;
  #waiting = false;
  #problems = [];

  constructor(views) {
    this.views = views;
    views.addEventListener("change", () => this.#draw());
    views.session.watch(({ incident }) => this.#propose(incident.views));
  }

  /** Only the views that nobody has confirmed are aligned, and they follow the first. */
  async #propose(saved) {
    const { session } = this.views;
    const open = saved.filter((view) => !view.confirmed && (view.replay || !view.span));
    const question = JSON.stringify([saved.length, saved[0], open]);
    if (question === this.#question) return;
    const possible = open.length > 0 && saved.every((view) => view.footage);
    this.#waiting = possible && (this.#waiting || saved.length !== this.#count);
    [this.#question, this.#count] = [question, saved.length];
    this.#draw();
    const path = session.path(`${session.resource}/alignment`);
    const failed = (error) => [{ problem: error.message }];
    const proposals = possible ? await get(path, session.signal).catch(failed) : [];
    if (question === this.#question && !session.signal.aborted) this.#show(proposals);
  }

  #show(proposals) {
    const { views } = this;
    [this.#waiting, this.#problems] = [false, []];
    views.proposals.clear();
    for (const [index, { view, problem }] of proposals.entries()) {
      const tile = views.tiles[index];
      if (problem)
        this.#problems.push(view ? `View ${index + 1}: ${problem}. ${BY_HAND}` : problem);
      else if (view.contact !== tile.saved.contact) views.proposals.set(tile, proposals[index]);
    }
    views.update();
  }

  #take() {
    const ties = this.views.tiles.map((tile) => {
      const { contact, speed, replay, span } = this.views.proposals.get(tile)?.view ?? tile.saved;
      return { contact, speed, replay, span };
    });
    this.views.edit("PUT", "alignment", { views: ties });
  }

  #draw() {
    const { proposals } = this.views;
    const words = [...describe([...proposals]), ...this.#problems].join(" ");
    const take = button("Take the alignment", () => this.#take(), { icon: "check" });
    const offer = [icon("align"), h("p", words), spacer(), proposals.size > 0 && take];
    fill(this.element, this.#waiting ? spinner("Lining up the views…") : offer);
    this.element.hidden = !this.#waiting && !words;
  }
}

function describe(proposals) {
  const heard = proposals.filter(([, { method }]) => method === "sound");
  const seen = proposals.filter((one) => !heard.includes(one)).map(([tile]) => tile.index + 1);
  const bySound = ([tile, { confidence }]) =>
    `View ${tile.index + 1} is lined up by sound (confidence ${confidence.toFixed(2)} of 1).`;
  const which = `view${seen.length > 1 ? "s" : ""} ${new Intl.ListFormat("en-GB").format(seen.map(String))}`;
  const bySight = `The contact in ${which} is a guess from the pictures: check it.`;
  return [...heard.map(bySound), ...(seen.length ? [bySight] : [])];
}
