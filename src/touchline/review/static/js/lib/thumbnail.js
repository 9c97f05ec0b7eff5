// Small pictures of footage. Loaded ones are used again, so that redrawing a list does not flicker.

import { showThumbnail } from "../../player/index.js";
import { footageUrl } from "./api.js";
import { h } from "./dom.js";

const KEPT = 300;
const loaded = new Map();
let held = Promise.resolve();

/** Load none until `promise` resolves: the video's own picture goes first. */
export function holdThumbnails(promise) {
  held = promise;
}

/** The footage at `time`, or up to `slack` seconds from it. */
export function thumbnail(footage, time, slack = 0) {
  const key = [footage, time, slack].join();
  if (loaded.get(key)?.isConnected === false) return loaded.get(key);
  const image = h("img", { alt: "", draggable: false });
  const element = h("span.thumbnail", image);
  image.addEventListener("load", () => {
    image.classList.add("ready");
    loaded.set(key, element);
    if (loaded.size > KEPT) loaded.delete(loaded.keys().next().value);
  });
  // A frame later it is in the page, without which it would be skipped.
  const show = () => showThumbnail(image, footageUrl(footage), time, slack);
  if (footage) held.then(() => requestAnimationFrame(show));
  return element;
}
