// What the judging model is able to know, and choosing another.

import { addModel } from "../analysis.js";
import { get } from "../lib/api.js";
import { ask, closeDialog } from "../lib/dialog.js";
import { button, h } from "../lib/dom.js";
import { check } from "../lib/fields.js";

const judges = ({ task }) => task === "fouls";

function abilities({ knows, training_data, limits }) {
  const facts = (title, lines) => [
    h("dt", title),
    h(
      "dd",
      lines.map((line) => h("p", line)),
    ),
  ];
  const tasks = knows.map(({ title, answers }) =>
    facts(title, [answers.join(", ") || "Not learnt"]),
  );
  return h("dl.facts", tasks, facts("Learnt from", training_data), facts("Limits", limits));
}

export async function askModel(session) {
  const { model } = session.data.incident;
  const models = [{ key: "", name: "Starter model" }, ...(await get("models")).filter(judges)];
  const choice = ({ key, name }) =>
    check(name, "", { type: "radio", name: "judge", value: key, checked: key === model.key });
  const choices = h(".stack", h("h3", "Judge with"), models.map(choice));
  const add = async () => {
    if (!(await addModel({ judges: true }))) return;
    closeDialog(choices);
    await session.refresh();
  };
  ask({
    title: `${model.title}: what it can know`,
    kind: "wide",
    body: [abilities(model), choices],
    others: button("Another model…", add, { icon: "model" }),
    action: "Use it",
    submit: () => session.act("PUT", "judge", { model: choices.querySelector(":checked").value }),
  });
}
