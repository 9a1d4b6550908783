// The site's own files, in a browser, in a bundle or in Node.
import { ADDRESSES } from "./assets.js";

/** A host that has sent nothing for this long is given up on. */
export const PATIENCE_MS = 15_000;
const NODE_FILES = "node:fs/promises"; // A bundler would look for it, were it named in the import.
/** A module that only declares the type of a function that returns a vector. */
const SIMD_PROBE = new TextEncoder().encode("\0asm\x01\0\0\0\x01\x05\x01\x60\0\x01\x7b");

/** Whoever can show how far a long download has come puts a function of a few words here. */
export const progress = { tell() {} };

export const isOnDisk = (address) => address.protocol === "file:" && globalThis.process;

/** A file's bytes, or what `decode` makes of them. */
export async function readFile(name, decode = (bytes) => bytes, options = {}) {
  const { address = ADDRESSES[name], onBytes } = options;
  try {
    const read = isOnDisk(address) ? fromDisk : download;
    return await decode(new Uint8Array(await read(address, onBytes)));
  } catch (cause) {
    throw new Error(`Cannot load ${name}: ${cause.message.replace(/\.$/, "")}.`, { cause });
  }
}

export const readJson = (name, address) =>
  readFile(name, (bytes) => JSON.parse(new TextDecoder().decode(bytes)), { address });

/** The exports of a file of WebAssembly, which is given a clock. */
export async function instantiate(name, imports = {}) {
  if (!globalThis.WebAssembly?.validate(SIMD_PROBE)) {
    throw new Error(
      "The engine needs WebAssembly with SIMD, which this browser lacks or has turned off. Safari has it from version 16.4.",
    );
  }
  const host = { now: () => performance.now() / 1000 };
  const start = (code) => WebAssembly.instantiate(code, { host, ...imports });
  return (await readFile(name, start)).instance.exports;
}

/** Makes a function that loads something only once. After a failure, the next call tries again. */
export function once(load) {
  let loading;
  return () => {
    loading ??= load().catch((error) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
}

async function fromDisk(address) {
  return (await import(/* @vite-ignore */ /* webpackIgnore: true */ NODE_FILES)).readFile(address);
}

/** A slow download may take as long as it needs, but one that stalls is an error. */
async function download(address, onBytes) {
  const stall = new AbortController();
  const wait = () => setTimeout(() => stall.abort(), PATIENCE_MS);
  let timer = wait();
  try {
    const response = await fetch(address, { cache: "no-cache", signal: stall.signal });
    if (!response.ok) throw new Error(`the host answers ${response.status}`);
    const [reader, parts] = [response.body.getReader(), []];
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      parts.push(part.value);
      onBytes?.(part.value.length);
      clearTimeout(timer);
      timer = wait();
    }
    return await new Blob(parts).arrayBuffer();
  } catch (cause) {
    const isSilent = stall.signal.aborted || cause instanceof TypeError;
    throw isSilent ? new Error("the host does not answer", { cause }) : cause;
  } finally {
    clearTimeout(timer);
  }
}
