import { showThumbnail } from "../../player/index.js";
import { footageUrl } from "./api.js";
import { h } from "./dom.js";

/** A small picture of the footage at `time`, or up to `slack` seconds before. */
export function thumbnail(footage, time, slack = 0) {
  const image = h("img", { alt: "", draggable: false, onload: () => image.classList.add("ready") });
  // By then it is in the page, without which it would be skipped.
  if (footage) requestAnimationFrame(() => showThumbnail(image, footageUrl(footage), time, slack));
  return h("span.thumbnail", image);
}
