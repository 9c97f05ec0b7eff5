// Taking events from another tool's file. It is small, so unlike a video it is sent to the room.

import { query } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { h, select } from "../lib/dom.js";
import { check, labelled } from "../lib/fields.js";
import { count } from "../lib/format.js";
import { clearComplaint, complain, toast } from "../lib/toast.js";

// More than the server takes, so a video that was chosen by mistake is refused without being sent.
const MOST_BYTES = 64e6;
const HALVES = [
  ["", "the whole match"],
  [1, "the first half"],
  [2, "the second half"],
];
const OTHERS = {
  updated: "Decided or filled in",
  known: "Already there",
  weak: "Left out for a low score",
  outside: "Left out, outside the video",
};

export async function askToImport(session) {
  const file = h("input.grow", { type: "file", required: true });
  const offset = h("input.number", { type: "number", step: "any", value: 0, required: true });
  const half = select("This video is", HALVES, "", () => {});
  const skip = check("Leave out events that lie outside the video");
  const about =
    "Sportscode XML, a CSV table, or SoccerNet, SoccerDB, OSL or Touchline's JSON. " +
    "What is already here is not added again, and one undo takes the import back.";
  const body = [
    h("p.muted", about),
    labelled("File", file),
    labelled("Shift times by", offset, "seconds"),
    labelled("This video is", half),
    skip,
  ];
  const submit = async () => {
    const [chosen] = file.files;
    const options = { name: chosen.name, offset: offset.value, skip_outside: skip.control.checked };
    if (half.value) options.half = half.value;
    return session.save("POST", `import${query(options)}`, await contentOf(chosen));
  };
  const done = await ask({ title: "Import events", body, action: "Import", submit });
  if (done) report(done);
}

async function contentOf(file) {
  const bytes = await file
    .slice(0, MOST_BYTES)
    .arrayBuffer()
    .catch(() => {
      throw new Error("The file has changed. Choose it again.");
    });
  return new Blob([bytes]);
}

function report({ counts, warnings }) {
  clearComplaint();
  const others = Object.entries(OTHERS).filter(([name]) => counts[name]);
  const words = [
    `Added ${count(counts.added + counts.proposed, "event")}.`,
    ...others.map(([name, title]) => `${title}: ${counts[name]}.`),
    ...warnings,
  ];
  (warnings.length || counts.weak || counts.outside ? complain : toast)(words.join(" "));
}
