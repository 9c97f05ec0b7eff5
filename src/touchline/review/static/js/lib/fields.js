// Text boxes that save themselves. While one is marked `data-unsaved`, nothing overwrites it.

import { h } from "./dom.js";
import { clock, parseTime } from "./format.js";
import { complain } from "./toast.js";

const PAUSE_IN_TYPING_MS = 600;

/** It saves on Enter or on leaving it, and if `asTyped`, at each pause too. */
export function savingField(element, save, asTyped = false) {
  let timer;
  const flush = () => {
    clearTimeout(timer);
    if (!("unsaved" in element.dataset)) return;
    delete element.dataset.unsaved;
    save(element.value);
  };
  element.addEventListener("input", () => {
    element.dataset.unsaved = "";
    clearTimeout(timer);
    if (asTyped) timer = setTimeout(flush, PAUSE_IN_TYPING_MS);
  });
  element.addEventListener("change", flush);
  element.addEventListener("blur", flush);
  // Enter hands the keyboard back to the shortcuts.
  element.addEventListener("keyup", ({ key }) => {
    if (key === "Enter" && element.matches("input")) element.blur();
  });
  element.show = (value) => {
    if (!("unsaved" in element.dataset) && element.value !== value) element.value = value;
  };
  return element;
}

export function timeInput(label, time) {
  const value = time == null ? "" : clock(time, 2);
  return h("input.time", { ariaLabel: label, value, spellcheck: false, "data-focus": label });
}

export function timeIn(input) {
  const time = parseTime(input.value);
  if (time === null) throw new Error(`“${input.value}” is not a time. Write it as 12:34.5`);
  return time;
}

export function timeField(label, time, save) {
  const input = timeInput(label, time);
  return savingField(input, () => {
    try {
      save(timeIn(input));
    } catch (error) {
      complain(error.message);
    }
  });
}

export const labelled = (words, ...controls) => h("label.field", h("span", words), controls);

export const ticked = (list) => [...list.querySelectorAll(":checked")].map(({ value }) => value);

export function check(words, about, properties) {
  const input = h("input", { type: "checkbox", ...properties });
  return h("label.check", input, h("span", words, about && h("small", about)));
}
