// From the picker to an open project.

import { analysisOptions } from "../analysis.js";
import { api } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { fill, h, spacer, tool } from "../lib/dom.js";
import { check } from "../lib/fields.js";
import { icon } from "../lib/icons.js";
import { pick } from "../picker.js";

async function open(entries, cameras = false) {
  const paths = entries.map(({ path }) => path);
  return (await api("POST", "projects", { paths, cameras })).key;
}

export async function openFiles() {
  const videos = await pick({
    title: "Open videos, a project or an MVFoul folder",
    kinds: ["video", "project", "mvfoul"],
    several: true,
    folders: true,
    hint: "For two halves or several cameras, click each video in turn.",
    use: async (entries) => {
      if (entries[0].kind === "video") return entries;
      location.hash = `#/${await open(entries)}`;
    },
  });
  if (videos) await askHowToOpen([...videos]);
}

function ordering(videos) {
  const list = h("ol.files");
  const row = (video, index) => {
    const up = () => {
      videos.splice(index - 1, 0, ...videos.splice(index, 1));
      fill(list, videos.map(row));
    };
    const move = index > 0 && tool("up", `Move ${video.name} up`, up);
    return h("li.row", icon("video"), h("span.clipped", video.name), spacer(), move);
  };
  return fill(list, videos.map(row));
}

async function askHowToOpen(videos) {
  const radio = { type: "radio", name: "kind" };
  const parts = check("Parts of one match", "They follow each other, in this order.", radio);
  const cameras = check("Views of one incident", "Cameras or replays; the live one first.", radio);
  const analyse = check("Analyse now", "Finds shots, replays, events and fouls while you work.");
  const options = await analysisOptions();
  parts.control.checked = analyse.control.checked = true;
  const analysis = h(".stack", analyse, h(".indented", options.element));
  const kinds = h(".stack", { hidden: videos.length < 2 }, parts, cameras);
  kinds.addEventListener("change", () => (analysis.hidden = cameras.control.checked));
  analyse.addEventListener("change", () => (options.element.hidden = !analyse.control.checked));
  const submit = async () => {
    const oneIncident = cameras.control.checked;
    const key = await open(videos, oneIncident);
    if (!oneIncident && analyse.control.checked) await options.start(key);
    location.hash = `#/${key}/${oneIncident ? "incidents" : "match"}`;
  };
  ask({
    title: "Open as a project",
    body: [ordering(videos), kinds, analysis],
    action: "Open",
    submit,
  });
}
