// Builds elements. Strings only ever become text nodes, so no label or file name can be markup.

import { icon } from "./icons.js";

const LONGEST_CLICK_MS = 800;
let click = null;

/** `h("button.primary", { onclick }, "Save")`. The properties may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (value == null) continue;
    if (name === "style") setStyle(element, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.includes("-") || name === "list") element.setAttribute(name, value);
    else element[name] = value;
  }
  return fill(element, rest);
}

export function setStyle(element, style) {
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
}

/** Replace the children. A control with `data-focus` hands the focus on to its successor. */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.focus;
  const kept = children.flat(Infinity).filter((child) => child || child === 0);
  element.replaceChildren(...kept);
  if (focused) element.querySelector(`[data-focus="${CSS.escape(focused)}"]`)?.focus();
  return element;
}

/** A button with words, and perhaps an `icon`, a `kind` and a `key` for its tooltip. */
export function button(words, onclick, { icon: name, kind = "plain", key, ...rest } = {}) {
  const title = key && `${rest.ariaLabel ?? words} (${key})`;
  const properties = { type: "button", onclick, title, "data-focus": rest.ariaLabel ?? words };
  return h(`button.${kind}`, { ...properties, ...rest }, name && icon(name), words);
}

/** A button that shows only an icon. */
export function tool(name, label, onclick, options = {}) {
  const title = options.key ? `${label} (${options.key})` : label;
  return button("", onclick, { icon: name, kind: "tool", ariaLabel: label, title, ...options });
}

export function toggle(words, checked, onchange, title) {
  const changed = (event) => onchange(event.target.checked);
  const input = h("input", { type: "checkbox", role: "switch", checked, onchange: changed });
  input.dataset.focus = words;
  return h("label.switch", { title }, input, words);
}

/** `options` are pairs of a value and its words. */
export function select(label, options, value, onchange) {
  const choices = options.map(([value, words]) => h("option", { value }, words));
  const element = h("select", { ariaLabel: label, "data-focus": label }, choices);
  element.value = value;
  element.onchange = () => onchange(element.value);
  return element;
}

export function emptyState(name, heading, text, ...actions) {
  return h(".empty", icon(name), h("h2", heading), h("p", text), h(".row", actions));
}

export function spinner(words) {
  return h(".waiting", { role: "status" }, h("span.spinner"), words);
}

export const spacer = () => h("span.spacer");

/** Follow the pointer from a `pointerdown` until it is let go. */
export function drag(down, move, end = () => {}) {
  const stop = new AbortController();
  const options = { signal: stop.signal };
  const finish = (event) => {
    stop.abort();
    end(event);
  };
  addEventListener("pointermove", move, options);
  addEventListener("pointerup", finish, options);
  addEventListener("pointercancel", finish, options);
  down.preventDefault();
  document.activeElement?.blur();
}

/** Resolves once no click is under way: a button that is replaced in the middle of one loses it. */
export const clickOver = () => click;

addEventListener(
  "pointerdown",
  () => {
    click = new Promise((resolve) => {
      addEventListener("pointerup", () => setTimeout(resolve), { once: true });
      setTimeout(resolve, LONGEST_CLICK_MS);
    });
  },
  true,
);

export function onResize(element, signal, resized) {
  const observer = new ResizeObserver(resized);
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
}
