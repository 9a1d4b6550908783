// Calls the methods of the one player: in a worker if this page may have one, and otherwise here.
import { once, PATIENCE_MS, progress } from "./files.js";
import { askPlayer } from "./player.js";

/** With no method, it only waits until the player has loaded. */
export const think = async (method, ...parameters) => (await connect())(method, parameters);

/** A method of the player as a function. Once the player has loaded, a failure is a `Fault`. */
export const asked =
  (method, Fault) =>
  async (...parameters) => {
    await think();
    return think(method, ...parameters).catch(({ message }) => {
      throw new Fault(message);
    });
  };

const connect = once(async () => {
  if (!globalThis.document) return askPlayer;
  let worker;
  try {
    worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  } catch {
    return betweenFrames; // This is a sandboxed frame, or the script is of another origin.
  }
  if (await startsInTime(worker)) return callsTo(worker);
  worker.terminate(); // Another would only wait behind this one's download.
  return betweenFrames;
});

/** The page is drawn, and hears its player, between one search and the next. */
async function betweenFrames(method, parameters) {
  await new Promise((resolve) => setTimeout(resolve));
  return askPlayer(method, parameters);
}

function startsInTime(worker) {
  return new Promise((resolve, reject) => {
    worker.onmessage = () => resolve(true);
    worker.onerror = ({ message = "a download failed, or was blocked" }) =>
      reject(new Error(`Cannot load worker.js: ${message}.`));
    setTimeout(resolve, PATIENCE_MS, false);
  });
}

function callsTo(worker) {
  const waiting = new Map();
  let calls = 0;
  worker.onmessage = ({ data: { id, result, error, news } }) => {
    if (news) return progress.tell(news);
    const { resolve, reject } = waiting.get(id);
    waiting.delete(id);
    if (error) reject(new Error(error));
    else resolve(result);
  };
  return (method, parameters) =>
    new Promise((resolve, reject) => {
      waiting.set(++calls, { resolve, reject });
      worker.postMessage({ id: calls, method, parameters });
    });
}
