// One view: its picture, and under it the tools for its contact and its speed.

import { View } from "../../player/index.js";
import { footageUrl } from "../lib/api.js";
import { menu } from "../lib/dialog.js";
import { button, emptyState, fill, h, spacer, tool } from "../lib/dom.js";
import { savingField } from "../lib/fields.js";
import { clock } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { toast } from "../lib/toast.js";
import { relink } from "../shell.js";
import { findMoment } from "./moment.js";

export class Tile {
  #screen = h(".screen");
  #label = h(".view-label");
  #time = h("span.view-time");
  /** While a nudge is being saved, the picture is ahead of what the server last said. */
  #nudging = 0;

  constructor(views, saved) {
    Object.assign(this, { views, group: views.group, source: saved.footage ?? saved.name });
    if (saved.footage) this.view = new View(this.#screen, footageUrl(saved.footage), saved);
    else {
      const find = button("Find the video…", () => relink(views.session));
      fill(this.#screen, emptyState("link", "Missing", saved.name, find));
    }
    this.#screen.append(this.#label, this.#time);
    this.#screen.ondblclick = () => this.toggleEnlarged();
    this.element = h("section.view", this.#screen, this.#tools());
    this.element.onpointerdown = () => views.activate(this);
    this.element.addEventListener("focusin", () => views.activate(this));
    this.group.addEventListener("time", () => this.#showTime());
  }

  update(index, saved, proposal) {
    Object.assign(this, { index, saved });
    const { contact, speed, span } = proposal?.view ?? saved;
    if (this.view && !this.#nudging) this.group.align(this.view, { contact, speed, span });
    this.speed.show(String(Number(speed.toFixed(3))));
    this.element.ariaLabel = `View ${index + 1}`;
    const doubt = proposal ? "Contact proposed" : "Contact to confirm";
    const name = h("span.clipped", { title: saved.name }, saved.title);
    fill(this.#label, h("kbd", index + 1), name, !saved.confirmed && h("span.badge.warn", doubt));
  }

  toggleEnlarged() {
    this.views.activate(this, !(this.views.enlarged && this.views.active === this));
  }

  /** Make the frame on screen the contact. */
  async mark() {
    this.group.pause();
    const contact = this.view?.frameTime;
    if (contact == null) return toast("This view shows no picture at this moment");
    this.group.align(this.view, { contact });
    this.group.seek(0);
    await this.#saveContact(contact);
  }

  async nudge(frames) {
    if (!this.view) return;
    this.group.pause();
    await this.#saveContact(this.group.nudge(this.view, frames));
  }

  async #saveContact(contact) {
    this.#nudging++;
    await this.views.change(this, { contact: await contact });
    if (--this.#nudging === 0 && !this.views.session.signal.aborted) this.views.update();
  }

  #showTime() {
    const time = this.view?.frameTime;
    this.#time.textContent = time == null ? "" : clock(time, 2);
  }

  #tools() {
    const input = h("input.number", { type: "number", min: 0, step: 0.05, ariaLabel: "Speed" });
    this.speed = savingField(input, (speed) => this.views.change(this, { speed: Number(speed) }));
    const about = "How fast this video runs: 0.25 is four times slow motion";
    const size = tool("enlarge", "Enlarge", () => this.toggleEnlarged());
    this.views.addEventListener("change", () => {
      fill(size, icon(this.views.enlarged ? "grid" : "enlarge")).ariaPressed = this.views.enlarged;
      size.hidden = this.views.tiles.length < 2;
    });
    const mark = { icon: "contact", kind: "quiet", key: "Shift C", ariaLabel: "Mark contact" };
    return h(
      ".view-tools",
      tool("left", "Nudge a frame earlier", () => this.nudge(-1), { key: "[" }),
      button(h("span.wordy", "Mark contact"), () => this.mark(), mark),
      tool("right", "Nudge a frame later", () => this.nudge(1), { key: "]" }),
      spacer(),
      h("label.field", { title: about }, h("small", "Speed"), this.speed),
      size,
      tool(
        "more",
        "More for this view",
        menu(() => this.#more()),
        { ariaHasPopup: "menu" },
      ),
    );
  }

  #more() {
    const { view, views, saved } = this;
    const still = () =>
      h("a", { href: view.stillUrl(), download: `view ${this.index + 1}.jpg` }).click();
    const kind = saved.replay ? "This is a live view" : "This is a replay";
    return [
      view && ["Zoom in", () => view.zoomBy(1.5), "plus"],
      view?.zoom > 1 && ["Show the whole picture", () => view.resetZoom(), "minus"],
      view && ["Find the contact in the whole video…", () => this.find(), "search"],
      view && ["Save this frame", still, "download"],
      [kind, () => views.change(this, { replay: !saved.replay }), "loop"],
      views.tiles.length > 1 && [
        "Remove this view",
        () => views.edit("DELETE", `views/${this.index}`),
        "trash",
      ],
    ];
  }

  async find() {
    this.group.pause();
    const { footage } = this.saved;
    const contact = await findMoment({
      title: "Find the contact",
      footage,
      time: this.view.contact,
    });
    if (contact === null) return;
    await this.views.change(this, { contact });
    this.group.seek(0);
  }
}
