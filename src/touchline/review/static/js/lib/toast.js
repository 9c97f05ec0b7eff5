// Short messages that do not interrupt.

import { h, tool } from "./dom.js";
import { icon } from "./icons.js";

const SECONDS_SHOWN = 3;
const toasts = document.getElementById("toasts");

/** It takes the place of the last one. */
export function toast(words) {
  toasts.querySelector(".news")?.remove();
  const element = toasts.appendChild(h(".toast.news", words));
  setTimeout(() => element.remove(), SECONDS_SHOWN * 1000);
}

export const clearComplaint = () => toasts.querySelector(".problem")?.remove();

/** It stays until it is dismissed, the next one comes or the page is left. */
export function complain(words) {
  clearComplaint();
  const dismiss = tool("close", "Dismiss", () => element.remove());
  const element = h(".toast.problem", { role: "alert" }, icon("warning"), h("p", words), dismiss);
  toasts.append(element);
}
