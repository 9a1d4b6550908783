// A bot of rules in Python, in Pyodide. It takes the place of own/bot.js, and has the same members.
// They are written in tictac/agents/in_browser.py.
import { ADDRESSES } from "../assets.js";
import { isOnDisk, progress, readFile } from "../files.js";

const NODE_URL = "node:url"; // A bundler would look for it, were it named in the import.
const HOME = "/home/pyodide";

export async function loadBot(model) {
  const pyodide = await startPython(model.sizes);
  const browser = pyodide.pyimport("tictac.agents.in_browser");
  const bot = inPython(pyodide, () => browser.Bot());
  const member = (name) => {
    const found = inPython(pyodide, () => bot[name]);
    if (found?.type !== "method") return found;
    return (...parameters) => inPython(pyodide, () => found(...parameters));
  };
  return new Proxy(bot, { get: (_, name) => (name === "then" ? undefined : member(name)) });
}

/** Pyodide, with NumPy, tictac and the rules in its files. */
export async function startPython(sizes) {
  const files = await downloadAll(sizes);
  progress.tell("Starting Python…");
  const [loader, runtime, wasm, stdLibURL] = await Promise.all([
    importScript(files, "pyodide-loader.bin"),
    importScript(files, "pyodide-runtime.bin"),
    placeOf(files, "pyodide.asm.wasm"),
    placeOf(files, "python_stdlib.zip"),
  ]);
  const pyodide = await loader.loadPyodide({
    createPyodideModule: runtime.default,
    // Pyodide adds the name of its WebAssembly to this. After a "#" that changes nothing.
    indexURL: wasm.startsWith("blob:") ? `${wasm}#` : wasm.replace(/pyodide\.asm\.wasm$/, ""),
    stdLibURL,
    lockFileContents: new TextDecoder().decode(files["pyodide-lock.json"]),
    stdout: console.warn,
  });
  for (const address of [wasm, stdLibURL])
    if (address.startsWith("blob:")) URL.revokeObjectURL(address);
  pyodide.runPython("import sys; sys.path.remove('')"); // No file of the rules hides a module.
  const packages = pyodide.runPython("import site; site.getsitepackages()[0]");
  pyodide.unpackArchive(files["packages.zip"], "zip", { extractDir: packages });
  pyodide.unpackArchive(files["game.zip"], "zip", { extractDir: HOME });
  return pyodide;
}

/** What Python answers, with a list as an array, and an error as its message alone. */
export function inPython(pyodide, ask) {
  try {
    const answer = ask();
    if (answer?.type !== "list") return answer ?? null;
    const array = answer.toJs();
    answer.destroy();
    return array;
  } catch (cause) {
    if (!(cause instanceof pyodide.ffi.PythonError)) throw cause;
    throw new RangeError(pyodide.runPython("import sys; str(sys.last_exc)"), { cause });
  }
}

async function downloadAll(sizes) {
  const total = Object.values(sizes).reduce((sum, size) => sum + size);
  const megabytes = (count) => Math.round(count / 1e6);
  let [count, hasFailed] = [0, false];
  const onBytes = (more) => {
    count += more;
    if (!hasFailed) progress.tell(`Loading… ${megabytes(count)} of ${megabytes(total)} MB`);
  };
  // Pyodide would wait for ever on a file that is cut short, or that is a host's page of errors.
  const whole = (name) => (bytes) => {
    if (bytes.length !== sizes[name]) throw new Error("it is not the file that was exported");
    return bytes;
  };
  const read = async (name) => [name, await readFile(name, whole(name), { onBytes })];
  try {
    return Object.fromEntries(await Promise.all(Object.keys(sizes).map(read)));
  } catch (error) {
    hasFailed = true;
    throw error;
  }
}

/** Pyodide's scripts are shipped as data, since a bundler would trip over their imports. */
async function importScript(files, name) {
  const address = ADDRESSES[name];
  const parts = [
    `import.meta.url = ${JSON.stringify(address)};`,
    files[name],
    `\n//# sourceURL=${name}`,
  ];
  const code = new Blob(parts, { type: "text/javascript" });
  const script = isOnDisk(address)
    ? `data:text/javascript,${encodeURIComponent(await code.text())}`
    : URL.createObjectURL(code);
  return import(/* @vite-ignore */ /* webpackIgnore: true */ script);
}

/** Where Pyodide can read a file, without a second download. */
async function placeOf(files, name) {
  if (!isOnDisk(ADDRESSES[name])) {
    return URL.createObjectURL(new Blob([files[name]], { type: "application/wasm" }));
  }
  const { fileURLToPath } = await import(/* @vite-ignore */ /* webpackIgnore: true */ NODE_URL);
  return fileURLToPath(ADDRESSES[name]);
}
