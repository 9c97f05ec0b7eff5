// The timeline's rows, on one canvas: shots, replays, cues, what is reviewed, and each label.

import { fill, h } from "../lib/dom.js";
import { clock, labelWords, percent } from "../lib/format.js";

const ROW = 20; // pixels, as in timeline.css
const [NARROWEST, GRIP] = [3, 5];
const COLOURS = {
  wide: "#35604c",
  close: "#46586c",
  replay: "#8c7ee8",
  whistle: "#e8edf2",
  crowd: "#d9a441",
  reviewed: "#3ecf8e",
};

export class Rows {
  /** The selected event as it is while one of its ends is dragged. */
  trimmed = null;
  canvas = h("canvas", { ariaHidden: true });
  #names = h(".names");
  element = h(".rows", this.#names, h(".lanes", this.canvas));

  constructor(timeline) {
    Object.assign(this, { timeline, match: timeline.match });
    this.canvas.onpointermove = (event) => this.#hover(this.hit(event));
    this.element.onscroll = () => this.#hintAtMore();
    this.match.on("events", () => this.#name());
    this.match.on("selection", () => this.#reveal());
  }

  draw() {
    const { width } = this.timeline;
    const height = this.rows.length * ROW;
    const context = this.canvas.getContext("2d");
    [this.canvas.width, this.canvas.height] = [width, height].map(
      (size) => size * devicePixelRatio,
    );
    this.canvas.style.cssText = `width: ${width}px; height: ${height}px`;
    context.scale(devicePixelRatio, devicePixelRatio);
    this.#hintAtMore();
    const selected = this.trimmed ?? this.match.selected;
    for (const [index, row] of this.rows.entries()) {
      for (const item of row.items) {
        if (!item.id || item.id !== selected?.id) this.#drawItem(context, row, item, index * ROW);
      }
      if (selected && row.label === selected.label) {
        this.#drawItem(context, row, selected, index * ROW, true);
      }
    }
  }

  /** The row and the item under the pointer, and which end of the selected event, if one. */
  hit({ clientX, clientY }) {
    const box = this.canvas.getBoundingClientRect();
    const [x, row] = [clientX - box.left, this.rows[Math.floor((clientY - box.top) / ROW)]];
    const { selected } = this.match;
    const apart = (time) => Math.abs(this.timeline.x(time) - x);
    if (selected && row?.label === selected.label) {
      const bound = apart(selected.start) < apart(selected.end) ? "start" : "end";
      if (apart(selected[bound]) <= GRIP) return { row, item: selected, bound };
    }
    const under = row?.items.filter((item) => {
      const [left, width] = this.#extent(item);
      return x >= left - 1 && x <= left + width + 1;
    });
    const middle = ({ start, end }) => apart((start + end) / 2);
    return { row, item: under?.sort((a, b) => middle(a) - middle(b))[0] };
  }

  /** Many systems show no scroll bar until one scrolls. */
  #hintAtMore() {
    const { scrollTop, clientHeight, scrollHeight, classList } = this.element;
    classList.toggle("more", scrollTop + clientHeight < scrollHeight - 2);
  }

  #extent({ start, end }) {
    const left = this.timeline.x(start);
    return [left, Math.max(NARROWEST, this.timeline.x(end) - left)];
  }

  /** A proposal is hollow, and what a person has decided is solid. */
  #drawItem(context, row, item, top, selected = false) {
    const [left, width] = this.#extent(item);
    if (left > this.timeline.width || left + width < 0) return;
    const box = [left, top + 3, width - (width > NARROWEST ? 1 : 0), ROW - 6];
    const strength = row.dimmed ? 0.25 : 1;
    const hollow = item.status === "proposed" || item.status === "rejected";
    const outlined = hollow && width > NARROWEST;
    const colour = row.colour(item);
    if (context.fillStyle !== colour) context.fillStyle = context.strokeStyle = colour;
    context.globalAlpha = strength * (hollow ? (outlined ? 0.28 : 0.5) : 0.9);
    context.fillRect(...box);
    context.globalAlpha = strength;
    if (outlined) context.strokeRect(box[0] + 0.5, box[1] + 0.5, box[2] - 1, box[3] - 1);
    if (item.id && width > 14) {
      if (!hollow) context.fillStyle = "#0b0e11";
      context.fillRect(this.timeline.x(item.time) - 1, box[1], 2, box[3]);
    }
    if (!selected) return;
    context.fillStyle = context.strokeStyle = "#fff";
    context.strokeRect(left - 0.5, top + 1.5, width, ROW - 3);
    for (const edge of [left - 2, left + width - 2]) context.fillRect(edge, top + 1, 3, ROW - 2);
  }

  #hover({ row, item, bound }) {
    const pointer = item && row.open ? "pointer" : "";
    this.canvas.parentElement.style.cursor = bound
      ? "ew-resize"
      : row?.marks
        ? "crosshair"
        : pointer;
    const span = item && `${clock(item.start)} to ${clock(item.end)}`;
    this.canvas.title = item ? `${row.words(item)}, ${span}` : (row?.marks ?? "");
  }

  #reveal() {
    const index = this.rows.findIndex(({ label }) => label && label === this.match.selected?.label);
    this.#names.children[index]?.scrollIntoView({ block: "nearest" });
  }

  #name() {
    const { match } = this;
    this.rows = [
      ...analysisRows(match),
      ...[...match.byLabel].map((pair) => labelRow(match, ...pair)),
    ];
    const name = ({ title, label, items }) => {
      if (label === undefined) return h("small", title);
      const properties = {
        type: "button",
        title: `Filter by ${title}`,
        ariaPressed: match.filter.labels.has(label),
        style: { "--colour": match.colour(label) },
        "data-focus": label,
        onclick: () => match.toggleLabel(label),
      };
      return h(
        "button",
        properties,
        h("span.dot"),
        h("span.clipped", title),
        h("small", items.length),
      );
    };
    fill(this.#names, this.rows.map(name));
  }
}

function analysisRows(match) {
  const { shots, replays, cues } = match.analysis;
  const row = (title, items, kind, more) => {
    const words = (item) => labelWords(kind(item));
    return { title, items, words, colour: (item) => COLOURS[kind(item)], ...more };
  };
  const open = ({ start }) => match.player.seek(start);
  const found = [
    row("Shots", shots, ({ view }) => view),
    row("Replays", replays, () => "replay", { open }),
    row("Cues", cues, ({ kind }) => kind, { open }),
  ];
  const marks = "Drag to mark a stretch as reviewed";
  const reviewed = row("Reviewed", match.data.reviewed, () => "reviewed", { marks });
  return [...(match.session.project.analysed ? found : []), reviewed];
}

function labelRow(match, label, items) {
  const [title, colour, { labels }] = [labelWords(label), match.colour(label), match.filter];
  return {
    title,
    label,
    items,
    dimmed: labels.size > 0 && !labels.has(label),
    colour: () => colour,
    words: ({ score }) => (score === null ? title : `${title}, proposed at ${percent(score)}`),
    open: (event) => match.visit(event),
  };
}
