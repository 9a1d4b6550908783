// The export runs this in Node, on the files that its arguments name. It is no part of a site.
import { statSync, writeFileSync } from "node:fs";
import { ADDRESSES } from "../assets.js";
import { inPython, startPython } from "./bot.js";

const sizes = {};
for (const name of process.argv.slice(2)) {
  ADDRESSES[name] = new URL(`../${name}`, import.meta.url);
  sizes[name] = statSync(name).size;
}
const pyodide = await startPython(sizes);
const { rehearse } = pyodide.pyimport("tictac.agents.in_browser");
try {
  writeFileSync("result.json", inPython(pyodide, rehearse));
} catch ({ message }) {
  writeFileSync("result.json", JSON.stringify(message));
}
process.exit(); // The rules may have left a timer behind.
