// Starting an analysis, with the bundled models or the user's own.

import { api, get } from "./lib/api.js";
import { ask, closeDialog } from "./lib/dialog.js";
import { button, fill, h } from "./lib/dom.js";
import { check, ticked } from "./lib/fields.js";
import { labelWords } from "./lib/format.js";
import { pick } from "./picker.js";
import { runTask } from "./tasks.js";
import { askToTrain } from "./training.js";

/** Ask for a model's folder, and offer that model from now on. */
export function addModel({ judges }) {
  return pick({
    title: "Choose a model's folder",
    kinds: ["model"],
    action: "Use this model",
    use: ([{ path }]) => api("POST", "models", { path, judges }),
  });
}

const analyses = ({ task }) => task !== "fouls";

/** The options of an analysis, as `element`, and `start(key)` to run it with them. */
export async function analysisOptions(objects = false) {
  const own = h(".stack");
  const boxes = check(
    "Track players, ball and goals too",
    "For the boxes overlay. It takes many times as long.",
    { checked: objects },
  );
  const list = async (added) => {
    const [before, models] = [own.firstChild && ticked(own), await get("models")];
    const row = ({ key, name, task, labels, ...model }) => {
      const checked = key === added?.key || (before?.includes(key) ?? model.ticked);
      const about = `Your model for ${task}: ${labels.map(labelWords).join(", ")}`;
      return check(name, about, { value: key, checked });
    };
    fill(own, models.filter(analyses).map(row));
  };
  await list();
  const add = async () => list(await addModel({ judges: false }));
  const more = button("Use a model of your own…", add, { icon: "model", kind: "quiet" });
  const start = (key) =>
    runTask(`projects/${key}/analysis`, { models: ticked(own), objects: boxes.control.checked });
  return { element: h(".stack", boxes, own, more), start };
}

export async function askToAnalyse(session, objects = false) {
  const options = await analysisOptions(objects);
  const about =
    "Finds shots, replays, whistles and crowd peaks, and in a broadcast its events and fouls. " +
    "You can go on working meanwhile, and nothing that you have entered is changed.";
  const train = () => {
    closeDialog(options.element);
    return askToTrain();
  };
  ask({
    title: "Analyse this match",
    body: [h("p.muted", about), options.element],
    others: button("Train a model…", train, { kind: "quiet" }),
    action: "Analyse",
    submit: () => options.start(session.key),
  });
}
