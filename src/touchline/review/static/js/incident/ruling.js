// The ruling that the Laws give for the form as it stands, and the button that makes it a decision.

import { ask } from "../lib/dialog.js";
import { button, fill, h, spacer, tool } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { bindKeys } from "../lib/keys.js";
import { cardShape } from "./form.js";

export function rulingCard(session) {
  const [words, buttons] = [h(".words", { ariaLive: "polite" }), h(".row")];
  const decision = `${session.resource}/decision`;
  const decide = () => session.edit("PUT", decision);
  session.watch(({ incident }) => {
    const { ruling, changed } = incident;
    const others = ruling && ruling.outcomes.length - 1;
    const cases = () => showCases(ruling);
    fill(
      words,
      ruling ? outcome(ruling) : h("p.muted", "Fill in the form, and the ruling appears here."),
    );
    const settled = incident.decision && !changed;
    const options = {
      kind: "primary",
      icon: "check",
      key: "Ctrl Enter",
      disabled: !ruling || settled,
    };
    const verb = settled ? "Decided" : incident.decision ? "Change decision" : "Decide";
    fill(
      buttons,
      others > 0 && button(count(others, "other case"), cases, { kind: "quiet" }),
      spacer(),
      incident.decision &&
        tool("undo", "Take the decision back", () => session.edit("DELETE", decision)),
      button(verb, decide, { ...options, "data-focus": "decide" }),
    );
  });
  bindKeys(session.signal, "Decision", () => [[["Mod+Enter"], "Decide", decide]]);
  return h("section.ruling", { ariaLabel: "Ruling" }, words, buttons);
}

function outcome({ edition, outcomes: [first], notes }) {
  const condition = first.conditions && ` · if ${first.conditions}`;
  return [
    h("h3", `Ruling, Laws of ${edition}`, condition),
    h("p.verdict", first.cards.filter((card) => card !== "no-card").map(cardShape), first.words),
    h("p.muted", [first.reason, first.review, ...notes].join(" ")),
  ];
}

function showCases({ outcomes }) {
  const row = ({ conditions, words, reason, review }) =>
    h(
      "tr",
      h("th", { scope: "row" }, conditions ? `If ${conditions}` : "Ordinarily"),
      h("td", words, h("small", `${reason} ${review}`)),
    );
  const about = "These depend on what the form leaves open. Answer it under Circumstances.";
  const body = [h("p.muted", about), h("table", h("tbody", outcomes.map(row)))];
  ask({ title: "Every case", kind: "wide", body });
}
