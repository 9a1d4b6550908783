// Runs the player off the page's thread, so that the page stays responsive while it thinks.
import { progress } from "./files.js";
import { askPlayer } from "./player.js";

progress.tell = (news) => postMessage({ news });

addEventListener("message", async ({ data: { id, method, parameters } }) => {
  try {
    postMessage({ id, result: await askPlayer(method, parameters) });
  } catch ({ message }) {
    postMessage({ id, error: message });
  }
});
postMessage("started");
