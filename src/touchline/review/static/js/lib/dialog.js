// Modal dialogs and menus, on the browser's own, which keep and give back the focus.

import { button, fill, h, tool } from "./dom.js";
import { clamp } from "./format.js";

/**
 * Show a dialog, and resolve with what `submit` returned, or with null if it was cancelled.
 * If `submit` throws, the dialog stays and shows why.
 */
export function ask({ title, body, action, submit, others = [], cancel = "Cancel", kind = "" }) {
  const problem = h("p.problem", { role: "alert" });
  const confirm = action && h("button.primary", { type: "submit" }, action);
  const head = h("header", h("h2", title), tool("close", "Close", close));
  const foot = h("footer", confirm, action && button(cancel, close), problem, others);
  const form = h("form", h(".body", body), foot);
  const dialog = h("dialog", { ariaLabel: title, className: kind }, form, head);
  let result = null;

  function close() {
    dialog.close();
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = true;
    try {
      result = submit ? await submit(event.submitter?.value) : true;
      close();
    } catch (error) {
      fill(problem, error.message);
    }
    form.ariaBusy = null;
  };
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(result);
    };
  });
}

export function closeDialog(inside) {
  inside.closest("dialog").close();
}

/** A panel beside the button that was pressed. A click elsewhere or Escape closes it. */
export function popover(anchor, ...content) {
  const panel = h(".popover", { popover: "auto" }, content);
  panel.addEventListener("toggle", ({ newState }) => newState === "closed" && panel.remove());
  panel.onkeydown = ({ key }) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    const items = [...panel.querySelectorAll("button:enabled, input")];
    if (step) items.at((items.indexOf(document.activeElement) + step) % items.length).focus();
  };
  anchor.after(panel);
  panel.showPopover();
  const [from, size] = [anchor, panel].map((element) => element.getBoundingClientRect());
  const fitsBelow = from.bottom + size.height + 8 < innerHeight;
  panel.style.top = `${fitsBelow ? from.bottom + 4 : Math.max(8, from.top - size.height - 4)}px`;
  panel.style.left = `${clamp(from.left, 8, innerWidth - size.width - 8)}px`;
  panel.querySelector("button:enabled, input")?.focus();
  return panel;
}

/** A click handler that opens a menu. `items()` gives `[words, run, icon]` for each. */
export function menu(items) {
  return ({ currentTarget }) => {
    const entries = items()
      .filter(Boolean)
      .map(([words, run, icon]) => {
        const choose = () => {
          panel.hidePopover();
          run();
        };
        return button(words, choose, { icon, kind: "item", role: "menuitem" });
      });
    const panel = popover(currentTarget, entries);
    panel.role = "menu";
  };
}
