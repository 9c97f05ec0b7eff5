// A list box that draws only the rows in sight, so thousands cost no more than twenty.

import { h, onResize } from "./dom.js";
import { clamp } from "./format.js";

const SPARE_ROWS = 4;
let lists = 0;

export class List {
  #items = [];
  #rows = new Map();
  #chosen = null;
  #name = `list-${lists++}`;

  /** Items have an `id`. `draw(item)` gives a row's children; `choose(item)` is a click on it. */
  constructor({ label, rowHeight, draw, choose, signal }) {
    Object.assign(this, { rowHeight, draw, choose });
    this.sheet = h(".sheet", { role: "none" });
    this.element = h(".list", { role: "listbox", ariaLabel: label, tabIndex: 0 }, this.sheet);
    this.element.onscroll = () => this.#render();
    onResize(this.element, signal, () => this.#render());
  }

  set items(items) {
    this.#items = items;
    this.#rows.clear();
    this.sheet.replaceChildren();
    this.sheet.style.height = `${items.length * this.rowHeight}px`;
    this.#render();
  }

  /** Mark the item with this id, or none, and scroll to it if it was not marked before. */
  mark(id) {
    const top = this.#items.findIndex((item) => item.id === id) * this.rowHeight;
    if (top >= 0 && id !== this.#chosen) {
      const { scrollTop, clientHeight } = this.element;
      this.element.scrollTop = clamp(scrollTop, top + this.rowHeight - clientHeight, top);
    }
    this.#chosen = id;
    this.#render();
  }

  #render() {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / this.rowHeight) - SPARE_ROWS);
    const room = Math.ceil(clientHeight / this.rowHeight) + 2 * SPARE_ROWS;
    const end = Math.min(this.#items.length, first + room);
    for (const [index, row] of this.#rows) {
      if ((index < first || index >= end) && this.#rows.delete(index)) row.remove();
    }
    this.element.removeAttribute("aria-activedescendant");
    for (let index = first; index < end; index++) {
      const row = this.#rows.get(index) ?? this.#add(index);
      const chosen = this.#items[index].id === this.#chosen;
      row.ariaSelected = chosen;
      if (chosen) this.element.setAttribute("aria-activedescendant", row.id);
    }
  }

  #add(index) {
    const item = this.#items[index];
    const row = h(
      ".option",
      {
        id: `${this.#name}-${index}`,
        role: "option",
        ariaPosInSet: index + 1,
        ariaSetSize: this.#items.length,
        style: { top: `${index * this.rowHeight}px`, height: `${this.rowHeight}px` },
        onclick: () => this.choose(item),
      },
      this.draw(item),
    );
    this.sheet.insertBefore(row, this.#firstAfter(index));
    this.#rows.set(index, row);
    return row;
  }

  #firstAfter(index) {
    return [...this.sheet.children].find((row) => row.ariaPosInSet > index) ?? null;
  }
}
