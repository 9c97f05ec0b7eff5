// Adding a view: a replay from the match, or another camera's file.

import { get } from "../lib/api.js";
import { menu } from "../lib/dialog.js";
import { pick } from "../picker.js";
import { findMoment } from "./moment.js";

const [SECONDS_BEFORE, SECONDS_AFTER] = [15, 180];
const SHORTEST_SHOT = 0.5;

export function addViewMenu(views) {
  return menu(() => [
    views.session.project.footage && ["A replay in this match…", () => addReplay(views), "loop"],
    ["Another camera's file…", () => addCamera(views), "video"],
  ]);
}

async function addReplay(views) {
  const { footage, duration } = views.session.project;
  const { time } = views.incident;
  views.group.pause();
  const { shots, replays } = await get(views.session.path("analysis"));
  const within = {
    start: Math.max(0, time - SECONDS_BEFORE),
    end: Math.min(duration, time + SECONDS_AFTER),
  };
  const overlap = (a, b) => Math.min(a.end, b.end) - Math.max(a.start, b.start) > SHORTEST_SHOT;
  const near = replays.filter((replay) => overlap(replay, within));
  const offers = shots.filter((shot) => near.some((replay) => overlap(replay, shot)));
  const title = "Find the contact in a replay";
  const first = offers.length ? (offers[0].start + offers[0].end) / 2 : time;
  const chosen = await findMoment({ title, footage, time: first, offers, within });
  if (chosen !== null) await views.edit("POST", "replays", { time: chosen });
}

function addCamera({ session }) {
  return pick({
    title: "Another camera's file",
    kinds: ["video"],
    action: "Add",
    hint: "If it heard the same sounds, it is lined up for you.",
    use: ([{ path }]) => session.save("POST", `${session.resource}/cameras`, { path }),
  });
}
