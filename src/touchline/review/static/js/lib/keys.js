// Keyboard shortcuts. They sleep while a text box, a dialog or a menu has the focus.

import { ask } from "./dialog.js";
import { h } from "./dom.js";

const TEXT = "textarea, input:not([type=checkbox], [type=radio], [type=range])";
// What a control does with keys by itself.
const OWN_KEYS = [
  ["button, a, summary, [type=checkbox], [type=radio]", /^(Space|Enter)$/],
  ["[type=radio], [type=range], [role=separator], [role=tab]", /^(Arrow|Home|End)/],
  ["[type=radio]", /^(Backspace|Delete)$/],
  ["select", /^(Arrow|Home|End|Space|Enter)/],
];
const SHOWN = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
  Mod: navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl",
};

const groups = new Set();
let [pointing, clicked] = [false, null];

/**
 * Until `signal` aborts, bind `commands()`: each is `[keys, words, run]`, and `run` gets the index
 * of the key that was pressed. Keys are named as in `Space`, `a`, `Shift+ArrowLeft` or `Mod+z`.
 * A later group's keys win. Only a command whose fourth value is true repeats while held.
 */
export function bindKeys(signal, title, commands) {
  const group = { title, commands };
  groups.add(group);
  signal?.addEventListener("abort", () => groups.delete(group));
}

/** Digits go by their place, and other alphabets' letters too, so that every layout has them. */
export function keyName(event) {
  const { key, code } = event;
  const foreign = /^\p{L}$/u.test(key) && !/\p{Script=Latin}/u.test(key);
  const symbol = key.length === 1 && !/[\p{L}\d ]/u.test(key);
  const digit = code.startsWith("Digit") && !event.altKey && !event.getModifierState("AltGraph");
  let name = key === " " ? "Space" : key;
  if (digit || (foreign && code.startsWith("Key"))) name = code.at(-1);
  else if (symbol) return event.metaKey || (event.ctrlKey && !event.altKey) ? `Mod+${key}` : key;
  const held = { Mod: event.ctrlKey || event.metaKey, Alt: event.altKey, Shift: event.shiftKey };
  const modifiers = Object.keys(held).filter((modifier) => held[modifier]);
  return [...modifiers, name.length === 1 ? name.toLowerCase() : name].join("+");
}

export function runKey(event, commands) {
  const name = keyName(event);
  const command = commands.find(([keys]) => keys.includes(name));
  if (!command) return;
  const [keys, , run, repeats] = command;
  event.preventDefault();
  if (repeats || !event.repeat) run(keys.indexOf(name));
}

/** A control that was clicked keeps no keys: Space after a click on a button still plays. */
export function belongsToControl(event) {
  const { target } = event;
  if (target.matches(TEXT)) return true;
  const name = keyName(event);
  const own = OWN_KEYS.some(([controls, keys]) => target.matches(controls) && keys.test(name));
  const kept = own && target !== clicked;
  if (own && !kept) target.blur();
  return kept;
}

addEventListener("pointerdown", () => (pointing = true), true);
addEventListener("keydown", () => (pointing = false), true);
addEventListener("focusin", ({ target }) => (clicked = pointing ? target : null));
addEventListener("keydown", (event) => {
  if (!event.key || event.defaultPrevented || document.querySelector("dialog[open], :popover-open"))
    return;
  const name = keyName(event);
  // These hand the keys back from any control, or the next arrow would change its answer.
  const leaves = ["Escape", "Mod+Enter"].includes(name);
  if (leaves) event.target.blur(); // which saves a text
  if (leaves ? name === "Escape" && event.target.matches(TEXT) : belongsToControl(event)) return;
  const commands = [...groups].reverse().flatMap((group) => group.commands());
  runKey(event, commands);
});

function keycaps(name) {
  const parts = name.split(/\+(?=.)/).map((part) => SHOWN[part] ?? part);
  return h("kbd", parts.map((part) => (part.length === 1 ? part.toUpperCase() : part)).join(" "));
}

function helpRow([keys, words]) {
  const caps = keys.length > 4 ? [keycaps(keys[0]), "to", keycaps(keys.at(-1))] : keys.map(keycaps);
  return keys.length > 0 && h("div", h("dt", words), h("dd", caps));
}

export function showKeys() {
  const section = ({ title, commands }) =>
    h("section", h("h3", title), h("dl", commands().map(helpRow)));
  const [everywhere, ...others] = groups;
  ask({ title: "Keys", kind: "keys", body: h("div", [...others, everywhere].map(section)) });
}
