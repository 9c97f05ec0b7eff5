// The incident page: its views on one clock, and the decision beside them.

import { blindSwitch, setBlind } from "../blind.js";
import { menu } from "../lib/dialog.js";
import { button, fill, h, spacer, tool } from "../lib/dom.js";
import { matchClock } from "../lib/format.js";
import { bindKeys } from "../lib/keys.js";
import { toast } from "../lib/toast.js";
import { incidentLink, showProjectShell } from "../shell.js";
import { addViewMenu } from "./adding.js";
import { AlignmentBar } from "./alignment.js";
import { controls } from "./controls.js";
import { decisionForm } from "./form.js";
import { rulingCard } from "./ruling.js";
import { suggestionCard } from "./suggestion.js";
import { Views } from "./views.js";

const PARTS = {
  model: "Suggestion",
  mine: "Decision",
  pitch: "On the pitch",
  facts: "Circumstances",
  notes: "Notes",
};

export function page(session) {
  const { key, signal } = session;
  const views = new Views(session);
  const list = `#/${key}/incidents`;
  showProjectShell(session, "incidents", () => ({ incident: session.resource }));
  session.addEventListener("gone", () => location.replace(list), { signal });
  const work = h(
    ".work",
    topBar(views, list),
    new AlignmentBar(views).element,
    views.element,
    controls(views),
  );
  const sheets = h(".sheets", suggestionCard(session), decisionForm(session));
  const side = h("aside.side", contents(sheets), sheets, rulingCard(session));
  return h(".page.incident", work, side);
}

/** The form is longer than a small screen, so this shows what it holds. */
function contents(sheets) {
  const jump = ([kind, words]) =>
    button(words, () => sheets.querySelector(`.${kind}`).scrollIntoView(), { kind: "quiet" });
  return h("nav.contents", { ariaLabel: "Parts of the form" }, Object.entries(PARTS).map(jump));
}

function topBar(views, list) {
  const { session } = views;
  const neighbour = (step) => {
    const { ids, incident } = session.data;
    return ids[ids.indexOf(incident.id) + step];
  };
  const go = (step) =>
    neighbour(step) && (location.hash = incidentLink(session.key, neighbour(step)));
  const remove = async () => {
    const gone = await session.edit("DELETE", session.resource);
    if (gone) toast("Incident removed. Undo brings it back");
  };
  const more = menu(() => {
    const { time } = session.data.incident;
    const show = () => (location.hash = `#/${session.key}/match?t=${time}`);
    return [
      time !== null && ["Show in the match", show, "video"],
      ["Remove this incident", remove, "trash"],
    ];
  });
  const title = h(".row.title");
  session.watch(({ ids, incident, project }) => {
    const minute = incident.time !== null && matchClock(project.periods, incident.time);
    fill(
      title,
      tool("up", "Previous incident", () => go(-1), { key: "↑", disabled: !neighbour(-1) }),
      tool("down", "Next incident", () => go(1), { key: "↓", disabled: !neighbour(1) }),
      h("h2.clipped", incident.title),
      minute && h("span.badge.clock", `Match clock ${minute}`),
      h("a.muted", { href: list }, `${ids.indexOf(incident.id) + 1} of ${ids.length}`),
    );
  });
  bindKeys(session.signal, "Incident", () => [
    [["ArrowUp", "ArrowDown"], "Previous, next incident", (index) => go(index ? 1 : -1)],
    [["b"], "Blind mode", () => setBlind(session, !session.project.blind)],
  ]);
  const popup = { ariaHasPopup: "menu" };
  const add = button("Add a view", addViewMenu(views), { icon: "plus", ...popup });
  return h(".top", title, spacer(), blindSwitch(session), add, tool("more", "More", more, popup));
}
