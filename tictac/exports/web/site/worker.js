// Runs the player off the page's thread, so that the page stays responsive while it thinks.
import { Player } from "./player.js";

const loading = Player.load();

addEventListener("message", async ({ data: { id, method, parameters } }) => {
  try {
    const player = await loading;
    postMessage({ id, result: method && player[method](...parameters) });
  } catch ({ message }) {
    postMessage({ id, error: message });
  }
});
