// Training a model of the user's own events, from the matches that they have tagged.

import { get } from "./lib/api.js";
import { ask } from "./lib/dialog.js";
import { emptyState, h } from "./lib/dom.js";
import { check, labelled, ticked } from "./lib/fields.js";
import { clock, labelWords } from "./lib/format.js";
import { runTask } from "./tasks.js";

const TITLE = "Train a model on your tags";
const HOW = "Tag two or three matches, and mark what you have tagged in full as reviewed.";

function choice({ key, name, tags, reviewed }) {
  const counts = tags.map(([label, count]) => `${labelWords(label)} ${count}`).join(", ");
  const seen = reviewed ? `${clock(reviewed)} reviewed` : "Nothing marked as reviewed";
  return check(name, `${seen} · ${counts}`, { value: key, checked: reviewed > 0 });
}

export async function askToTrain() {
  const matches = await get("training");
  if (!matches.length) return ask({ title: TITLE, body: emptyState("flag", "No tags yet", HOW) });
  const list = h(".stack", h("h3", "Learn from"), matches.map(choice));
  const name = h("input.grow", { value: "My events", required: true });
  const boxes = check("Look at players, ball and goals too", "It takes about twice as long.", {
    checked: true,
  });
  const about =
    `The model proposes your own labels in the next match. ${HOW} ` +
    "A label needs five tags, and twenty or more if it is subtle. You can go on working meanwhile.";
  const submit = () =>
    runTask("training", { name: name.value, keys: ticked(list), objects: boxes.control.checked });
  const body = [h("p.muted", about), labelled("Name", name), list, h("h3", "Options"), boxes];
  return ask({ title: TITLE, kind: "wide", body, action: "Train", submit });
}
