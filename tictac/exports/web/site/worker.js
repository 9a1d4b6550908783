// Runs the player off the page's thread, so that the page stays responsive while it thinks.
import { askPlayer } from "./player.js";

addEventListener("message", async ({ data: { id, method, parameters } }) => {
  try {
    postMessage({ id, result: await askPlayer(method, parameters) });
  } catch ({ message }) {
    postMessage({ id, error: message });
  }
});
postMessage("started");
