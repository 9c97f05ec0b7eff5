// The form: the foul's properties, the on-field call, the circumstances and a note.
// Its questions and their answers come from the server, which takes them from the domain.

import { stoodBadge } from "../incidents.js";
import { fill, h, spacer } from "../lib/dom.js";
import { savingField } from "../lib/fields.js";
import { bindKeys } from "../lib/keys.js";

export function decisionForm(session) {
  const part = (name) => session.data.questions[name].map((one) => question(session, name, one));
  const save = (note) => session.edit("PATCH", session.resource, { note });
  const note = savingField(h("textarea", { ariaLabel: "Notes", rows: 3 }), save, true);
  const [state, stood] = [h("span"), h("span")];
  session.watch(({ incident }) => {
    note.show(incident.note);
    fill(state, stateBadge(incident));
    fill(stood, stoodBadge(incident));
  });
  const element = h(
    ".form",
    sheet("mine", "Your decision", state, part("form")),
    sheet("pitch", "On the pitch", stood, part("call")),
    sheet("facts", "Circumstances", h("small", "For the ruling"), part("facts")),
    sheet("notes", "Notes", null, note),
  );
  bindKeys(session.signal, "Form", () => [
    [["q"], "Go to the form; then Tab and arrows", () => element.querySelector("input").focus()],
    [["n"], "Go to the notes", () => note.focus()],
  ]);
  return element;
}

export function sheet(kind, title, aside, ...content) {
  const head = h("header", h("h3", title), spacer(), aside);
  return h(`section.sheet-of.${kind}`, { ariaLabel: title }, head, content);
}

function stateBadge({ decision, changed, blind }) {
  if (!decision) return h("span.badge", "Not decided");
  if (changed) return h("span.badge.warn", "Changed since you decided");
  return h("span.badge.good", blind ? "Decided blind" : "Decided");
}

/** A row of radio buttons. Choosing the chosen one again, or Delete, leaves it unanswered. */
function question(session, part, { name, title, hint, options, blank }) {
  let chosen = null;
  const choose = (input) => {
    chosen = input;
    for (const other of inputs) other.checked = other === input;
    const answers = input ? options[inputs.indexOf(input)].sets : blank;
    session.edit("PATCH", session.resource, { [part]: answers });
  };
  const inputs = options.map(() => {
    const onclick = ({ target }) => choose(target === chosen ? null : target);
    return h("input", { type: "radio", name: `${part}-${name}`, onclick });
  });
  session.watch(({ incident }) => {
    const holds = ({ sets }) =>
      Object.entries(sets).every(([key, v]) => incident[part]?.[key] === v);
    chosen = inputs[options.findIndex(holds)] ?? null;
    for (const input of inputs) input.checked = input === chosen;
  });
  const onkeydown = ({ key }) => ["Delete", "Backspace"].includes(key) && choose(null);
  const labels = options.map(({ words, cards }, index) =>
    h("label", { title: cards.length ? words : null }, inputs[index], answer(words, cards)),
  );
  const choices = h(".choices", { role: "radiogroup", ariaLabel: title, onkeydown }, labels);
  return h(".question", { "data-name": name }, h("span", { title: hint }, title), choices);
}

export const cardShape = (card) => h("span.card-shape", { "data-card": card });

function answer(words, cards) {
  if (String(cards) === "no-card")
    return [h("span", { ariaHidden: true }, "None"), h("span.unseen", words)];
  return cards.length ? [cards.map(cardShape), h("span.unseen", words)] : words;
}
