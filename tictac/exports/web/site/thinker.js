// Calls the methods of the one `Player`: in a worker if this is a page, and otherwise here.
import { Player } from "./player.js";

let call;

/** With no method, it only waits until the player has loaded. */
export function think(method, ...parameters) {
  call ??= globalThis.document ? inWorker() : here();
  return call(method, parameters);
}

function here() {
  const loading = Player.load();
  return async (method, parameters) => {
    const player = await loading;
    return method && player[method](...parameters);
  };
}

function inWorker() {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  const waiting = new Map();
  let calls = 0;
  worker.onmessage = ({ data: { id, result, error } }) => {
    const { resolve, reject } = waiting.get(id);
    waiting.delete(id);
    if (error) reject(new Error(error));
    else resolve(result);
  };
  worker.onerror = () => {
    call = undefined; // The next call starts another.
    for (const { reject } of waiting.values()) reject(new Error("The engine did not load."));
  };
  return (method, parameters) =>
    new Promise((resolve, reject) => {
      waiting.set(++calls, { resolve, reject });
      worker.postMessage({ id: calls, method, parameters });
    });
}
