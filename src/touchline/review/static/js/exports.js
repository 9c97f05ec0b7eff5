// The export dialog. Every export is a download.

import { ask } from "./lib/dialog.js";
import { h } from "./lib/dom.js";
import { check, labelled } from "./lib/fields.js";
import { icon } from "./lib/icons.js";
import { runTask } from "./tasks.js";

const INCIDENT = {
  html: ["Page to send", "One file: the clip, stills, the decision and its reason"],
  mp4: ["Side-by-side video", "All views in step, as MP4"],
};
const DECISIONS = {
  "summary-page": ["Match summary", "How often the call stood, to print"],
  summary: ["Match summary as CSV", "For a spreadsheet"],
  mvfoul: ["MVFoul folder", "Decided incidents, to train on; zipped"],
};
const EVENTS = {
  sportscode: ["Sportscode XML", "For match analysis tools"],
  csv: ["CSV", "For a spreadsheet"],
  clips: ["Clips", "An MP4 for each event; zipped"],
  otio: ["OpenTimelineIO", "An edit of your own files"],
  edl: ["EDL", "For video editors"],
  vtt: ["Chapters", "WebVTT"],
};
const SHIFTED = ["sportscode", "csv", "vtt"];
const RESEARCH = {
  json: ["JSON", "The whole project"],
  soccernet: ["SoccerNet labels", "Labels-v2.json"],
  "soccernet-results": ["SoccerNet predictions", "results_spotting.json"],
  soccerdb: ["SoccerDB", "Segments"],
  osl: ["OSL", "OpenSportsLab JSON"],
  coco: ["COCO", "Boxes, if tracked"],
  mot: ["MOT", "Tracks, if tracked"],
};

function group(title, downloads, ...options) {
  const card = ([value, [name, about]]) =>
    h("button.download", { value }, icon("download"), h("span", name, h("small", about)));
  return h(
    "section",
    h("h3", title),
    h(".downloads", Object.entries(downloads).map(card)),
    options,
  );
}

export const download = (session, name, selection) =>
  runTask(session.path(`exports/${name}`), selection);

/** `incident` is the path of the one that is open, and `filter` the match page's. */
export function showExports(session, { incident, filter }) {
  const offset = h("input.number", { type: "number", step: "any", value: 0 });
  offset.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  const filtered =
    filter && check("Only the labels and scores of the filter", "", { checked: true });
  const shift = labelled("Shift times by", offset, "seconds, in XML, CSV and chapters");
  const events = !session.project.dataset && [
    group("Events", EVENTS, h(".row.wrap", shift, filtered)),
    group("For research", RESEARCH),
  ];
  const submit = (name) => {
    if (name in INCIDENT) return runTask(session.path(`${incident}/download`), { kind: name });
    if (name in DECISIONS) return download(session, name);
    const selection = filtered?.control.checked ? filter : {};
    const shifted = SHIFTED.includes(name) ? { offset: Number(offset.value) } : {};
    return download(session, name, { ...selection, ...shifted });
  };
  const body = [
    incident && group("This incident", INCIDENT),
    group("Decisions", DECISIONS),
    events,
  ];
  ask({ title: "Export", kind: "exports", body, submit });
}
