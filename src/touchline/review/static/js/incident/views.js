// An incident's views: their grid, which one is active or enlarged, and their ties to the clock.

import { Group } from "../../player/index.js";
import { fill, h, onResize, setStyle } from "../lib/dom.js";
import { Tile } from "./tile.js";

const PICTURE_SHAPE = 16 / 9;
const [TOOLS_PIXELS, GAP_PIXELS] = [32, 7]; // as in incident.css

/** Sends "change" when a view is added, chosen, enlarged or tied anew. */
export class Views extends EventTarget {
  element = h(".views");
  group = new Group([]);
  tiles = [];
  active = null;
  enlarged = false;
  /** By view, the alignment that is on screen but has not been taken. */
  proposals = new Map();

  constructor(session) {
    super();
    this.session = session;
    this.group.loop = true;
    session.watch(() => this.update());
    onResize(this.element, session.signal, () => this.#layOut());
    session.signal.addEventListener("abort", () => this.group.destroy());
  }

  get incident() {
    return this.session.data.incident;
  }

  edit(method, path, body) {
    return this.session.edit(method, `${this.session.resource}/${path}`, body);
  }

  /** Change a view's contact, speed or kind. What was proposed for it is kept along with that. */
  change(tile, changes) {
    const { contact, speed } = this.proposals.get(tile)?.view ?? {};
    return this.edit("PATCH", `views/${tile.index}`, { contact, speed, ...changes });
  }

  activate(tile, enlarged = this.enlarged) {
    Object.assign(this, { active: tile, enlarged: enlarged && this.tiles.length > 1 });
    this.group.lead = tile.view;
    this.#layOut();
    this.dispatchEvent(new Event("change"));
  }

  /** A tile outlasts an edit, so that its picture and its zoom do. */
  update() {
    const spare = [...this.tiles];
    const tiles = this.incident.views.map((view) => {
      const index = spare.findIndex((tile) => tile.source === (view.footage ?? view.name));
      return index < 0 ? new Tile(this, view) : spare.splice(index, 1)[0];
    });
    if (spare.length || tiles.some((tile, index) => tile !== this.tiles[index])) {
      this.proposals.clear();
      this.group.setViews(tiles.map((tile) => tile.view).filter(Boolean));
      fill(
        this.element,
        tiles.map((tile) => tile.element),
      );
    }
    this.tiles = tiles;
    for (const [index, tile] of tiles.entries()) {
      const saved = this.incident.views[index];
      if (saved.confirmed) this.proposals.delete(tile);
      tile.update(index, saved, this.proposals.get(tile));
    }
    this.activate(tiles.includes(this.active) ? this.active : tiles[0]);
  }

  /** As many columns as make the pictures largest. */
  #layOut() {
    const { clientWidth, clientHeight } = this.element;
    const count = this.enlarged ? 1 : this.tiles.length;
    const layouts = Array.from({ length: count }, (_, index) => {
      const [columns, rows] = [index + 1, Math.ceil(count / (index + 1))];
      const width = clientWidth / columns - GAP_PIXELS;
      const height = clientHeight / rows - GAP_PIXELS - TOOLS_PIXELS;
      return { width, height, picture: Math.min(width, height * PICTURE_SHAPE) };
    });
    const { width, height } = layouts.reduce((a, b) => (b.picture > a.picture ? b : a));
    setStyle(this.element, { "--width": `${width}px`, "--height": `${height}px` });
    for (const tile of this.tiles) {
      tile.element.hidden = this.enlarged && tile !== this.active;
      tile.element.classList.toggle("active", tile === this.active && count > 1);
    }
  }
}
