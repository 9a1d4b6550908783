// The site's own files, in a browser or in Node.

export async function readFile(name) {
  const address = new URL(name, import.meta.url);
  if (address.protocol === "file:" && globalThis.process) {
    return new Uint8Array(await (await import("node:fs/promises")).readFile(address));
  }
  const response = await fetch(address, { cache: "no-cache" });
  if (!response.ok) throw new Error(`Cannot load ${name}: the host answers ${response.status}.`);
  return new Uint8Array(await response.arrayBuffer());
}

export const readJson = async (name) => JSON.parse(new TextDecoder().decode(await readFile(name)));

let described;

/** What `model.json` says, and the rules of its `game`. */
export function describe() {
  described ??= readJson("model.json").then(async (model) => {
    const { default: Game } = await import(`./games/${model.script}`);
    return { model, game: new Game(model.parameters) };
  });
  return described;
}
