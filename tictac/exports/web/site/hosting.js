// What the page's back end has on a static host, whatever the game.
import { progress, readJson } from "./files.js";
import { think } from "./thinker.js";

/** A request that is wrong in itself, so that it is no use to send it again. */
export class Refusal extends Error {}

progress.tell = (news) => {
  const status = globalThis.document?.getElementById("status");
  // A screen reader would say the same words again.
  if (status && status.textContent !== news && !document.body.dataset.broken)
    status.textContent = news;
};
keepForOffline().catch(() => {}); // Plain HTTP and a sandboxed frame have no service workers.

/** The player loads first, so that the copy's downloads do not slow its own. */
async function keepForOffline() {
  await think().catch(() => {}); // The first call that needs it reports any failure.
  await navigator.serviceWorker.register("offline.js");
}

export const menu = () => readJson("menu.json", new URL("./menu.json", import.meta.url));
