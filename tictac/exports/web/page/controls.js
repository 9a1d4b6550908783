// The buttons and their keys.

import { $ } from "./dom.js";

const DOUBLE_TAP_MS = 450;

/** Runs an action when the button with its id is pressed, or the key in its aria-keyshortcuts. */
export function bindButtons(actions) {
  for (const [id, action] of Object.entries(actions)) {
    $(id).addEventListener("click", () => $(id).ariaDisabled === "true" || action());
  }
  addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey, repeat, target }) => {
    if (ctrlKey || metaKey || altKey || target.matches("select, #filter") || $("help").open) return;
    const button = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
      (each) => each.ariaKeyShortcuts.toLowerCase() === key.toLowerCase(),
    );
    if (button && !button.hidden && (!repeat || "repeats" in button.dataset)) button.click();
  });
}

// The second tap of a double tap must not press whatever has taken the first one's place.
addEventListener(
  "click",
  ({ target, detail }) => {
    if (!detail || !target.closest("[data-vanishes] :is(button, a)")) return;
    document.body.classList.add("settling");
    setTimeout(() => document.body.classList.remove("settling"), DOUBLE_TAP_MS);
  },
  { capture: true },
);

/** A button with aria-disabled keeps the focus, which one with `disabled` would drop. */
export function enableButtons(states) {
  for (const [id, isEnabled] of Object.entries(states)) $(id).ariaDisabled = !isEnabled;
}

export function showButtons(states) {
  for (const [id, isShown] of Object.entries(states)) $(id).hidden = !isShown;
}

export async function copyLink() {
  try {
    await navigator.clipboard.writeText(location.href);
  } catch {
    prompt("The link to this game:", location.href);
    return;
  }
  $("share").textContent = "Copied";
  setTimeout(() => {
    $("share").textContent = "Copy link";
  }, 1500);
}
