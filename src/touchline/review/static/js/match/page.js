// The match page: the video over its timeline, tags on the left, events and the reel on the right.

import { askToAnalyse } from "../analysis.js";
import { button, fill, h, spacer } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { bindKeys } from "../lib/keys.js";
import { holdThumbnails } from "../lib/thumbnail.js";
import { isBusy, pulse } from "../pulse.js";
import { showProjectShell } from "../shell.js";
import { controls } from "./controls.js";
import { eventKeys, eventsPanel } from "./events.js";
import { askToImport } from "./importing.js";
import { Match } from "./match.js";
import { reelPanel } from "./reel.js";
import { tagRail } from "./tags.js";
import { Timeline } from "./timeline.js";

export function page(session, analysis) {
  const time = new URLSearchParams(location.hash.split("?")[1]).get("t");
  const match = new Match(session, analysis, time);
  holdThumbnails(match.player.ready);
  const timeline = new Timeline(match);
  showProjectShell(session, "match", () => ({ filter: match.exportFilter }));
  const bar = controls(match, timeline);
  bindKeys(session.signal, "Events", () => eventKeys(match));
  const stage = h(".stage", tagRail(match), match.screen);
  const work = h(".work", analysisNotice(session), stage, bar, timeline.element);
  return h(".page.match", work, sidePanel(match));
}

function sidePanel(match) {
  const panels = [eventsPanel(match), reelPanel(match)];
  const tabs = panels.map((_, index) =>
    h("button", { type: "button", role: "tab", onclick: () => show(index) }),
  );
  function show(chosen) {
    for (const [index, panel] of panels.entries()) {
      panel.hidden = index !== chosen;
      Object.assign(tabs[index], { ariaSelected: !panel.hidden, tabIndex: panel.hidden ? -1 : 0 });
    }
  }
  const onkeydown = ({ key, target }) => {
    const other = tabs[1 - tabs.indexOf(target)];
    if (!["ArrowLeft", "ArrowRight"].includes(key) || !target.matches(":focus")) return;
    other.focus();
    other.click();
  };
  match.on("events", () => {
    fill(tabs[0], "Events", h("small", match.shown.length));
    fill(tabs[1], "Reel", h("small", match.data.reel.length));
  });
  match.on("selection", () => match.selected && show(0));
  show(0);
  const about = "Take events from Sportscode XML, CSV and others";
  const more = button("Import…", () => askToImport(match.session), { kind: "quiet", title: about });
  const head = h(".side-head", h(".tabs", { role: "tablist", onkeydown }, tabs), more);
  return h("aside.side", head, panels);
}

/** Offers the analysis until there is one. */
function analysisNotice(session) {
  const notice = h(
    ".notice.calm",
    icon("model"),
    "Not analysed yet. You can tag now, or let Touchline find the shots, replays and events.",
    spacer(),
    button("Analyse…", () => askToAnalyse(session)),
  );
  const update = () => {
    const { analysed, footage } = session.project;
    notice.hidden = analysed || !footage || pulse.analysesOf(session.key).some(isBusy);
  };
  pulse.addEventListener("beat", update, { signal: session.signal });
  session.watch(update);
  return notice;
}
