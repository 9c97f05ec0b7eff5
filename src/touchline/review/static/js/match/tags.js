// Tagging: a button and a key for each of the user's categories, and the dialog that edits them.

import { ask } from "../lib/dialog.js";
import { button, fill, h, spacer, tool } from "../lib/dom.js";
import { check } from "../lib/fields.js";
import { clock, labelWords } from "../lib/format.js";
import { bindKeys } from "../lib/keys.js";
import { toast } from "../lib/toast.js";

export function tagRail(match) {
  const { session, player } = match;
  const buttons = h(".tags");
  const begun = new Map(); // for each label, when its first press with Shift came

  async function tag({ label }, byHand) {
    const [time, since] = [player.time, begun.get(label)];
    if (since === undefined && byHand) begun.set(label, time);
    else begun.delete(label);
    draw();
    if (begun.has(label)) return toast(`${labelWords(label)} starts here. Press again to end it`);
    const span = { label, start: Math.min(since, time), end: Math.max(since, time) };
    const request = since === undefined ? ["tags", { label, time }] : ["events", span];
    const made = await match.selectMade(session.edit("POST", ...request));
    if (made) toast(`${labelWords(label)} tagged at ${clock(since ?? time)}`);
  }

  function draw() {
    const one = (category) => {
      const { label, key, lead, lag, colour } = category;
      const properties = {
        type: "button",
        title: `${labelWords(label)}: ${lead} s before to ${lag} s after. With Shift: start and end by hand`,
        style: { "--colour": colour },
        "data-focus": label,
        "data-begun": begun.has(label),
        onclick: (event) => tag(category, event.shiftKey),
      };
      const name = h("span.clipped", labelWords(label));
      return h("button.tag", properties, h("span.dot"), name, key && h("kbd", key.toUpperCase()));
    };
    fill(buttons, match.data.categories.map(one));
  }

  const keys = (category) => [
    [category.key, `Shift+${category.key}`],
    labelWords(category.label),
    (index) => tag(category, index === 1),
  ];
  const keyed = () => match.data.categories.filter(({ key }) => key);
  bindKeys(match.signal, "Tags (with Shift: start, then end)", () => keyed().map(keys));
  session.watch(draw);
  const edit = tool("edit", "Edit the categories", () => askCategories(session));
  return h(
    "section.rail",
    { ariaLabel: "Tags" },
    h(".row", h("h3", "Tag"), spacer(), edit),
    buttons,
  );
}

function categoryRow(category) {
  const seconds = { type: "number", min: 0, step: "any", required: true };
  const inputs = {
    colour: h("input", { type: "color", ariaLabel: "Colour" }),
    label: h("input", { ariaLabel: "Name", required: true }),
    key: h("input", { ariaLabel: "Key", maxLength: 1, pattern: "[^? ]" }),
    lead: h("input", { ...seconds, ariaLabel: "Seconds before" }),
    lag: h("input", { ...seconds, ariaLabel: "Seconds after" }),
  };
  const shown = { ...category, label: labelWords(category.label) };
  for (const [name, input] of Object.entries(inputs)) input.value = shown[name];
  const read = ([name, { value }]) => [name, value === shown[name] ? category[name] : value];
  const remove = tool("trash", "Remove this category", () => row.remove());
  const row = h(".category", Object.values(inputs), remove);
  row.read = () => Object.fromEntries(Object.entries(inputs).map(read));
  return row;
}

function askCategories(session) {
  const rows = h(".stack.tight", { "data-unsaved": "" }, session.data.categories.map(categoryRow));
  const add = () => {
    const row = categoryRow({ colour: "#94a3b8", label: "", key: "", lead: 8, lag: 5 });
    rows.appendChild(row).querySelector("[aria-label=Name]").focus();
  };
  const titles = ["", "Name", "Key", "Before, s", "After, s"].map((words) => h("small", words));
  const template = check("Use these in my other projects too");
  const submit = () => {
    const categories = [...rows.children].map((row) => row.read());
    return session.save("PUT", "categories", { categories, template: template.control.checked });
  };
  ask({
    title: "Categories",
    kind: "wide",
    body: [
      h(".stack.tight", h(".category", { ariaHidden: true }, titles), rows),
      h(".row", button("Add a category", add, { icon: "plus" }), spacer(), template),
      h("p.muted", "A letter that you give to a category no longer does what it did before."),
    ],
    action: "Save",
    submit,
  });
}
