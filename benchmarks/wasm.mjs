// The searches of `tictac bench` in WebAssembly. It prints their signature and their speed.
//
// node benchmarks/wasm.mjs KERNEL.wasm WEIGHTS JOB
import { readFileSync } from "node:fs";

const [wasm, weightsFile, job] = process.argv.slice(2);
const { parameters, boards, nodes } = JSON.parse(job);
const TABLE_BITS = 19;

const host = { now: () => performance.now() / 1000 };
const { exports: engine } = (await WebAssembly.instantiate(readFileSync(wasm), { host })).instance;
const allocate = (size) => engine.memory.grow(Math.ceil(size / 65536)) * 65536;
const store = (bytes) => {
  const address = allocate(bytes.byteLength);
  new Uint8Array(engine.memory.buffer, address).set(bytes);
  return address;
};

const weights = readFileSync(weightsFile);
const rules = allocate(engine.tt_rules_size());
engine.tt_set_rules(
  rules,
  store(new Uint8Array(Int32Array.from(parameters).buffer)),
  parameters.length,
);
const network = allocate(engine.tt_network_size(rules));
engine.tt_fold(network, rules, store(weights), weights.length / 4);
const total = { signature: 0, nodes: 0, seconds: 0 };
const [search, board, report] = [engine.tt_search_size(TABLE_BITS), 256, 4096].map(allocate);
engine.tt_set_search(search, TABLE_BITS);

for (const [cells, detail] of boards) {
  engine.tt_set_board(rules, board, store(new TextEncoder().encode(cells)), cells.length, detail);
  engine.tt_forget(search);
  new Int32Array(engine.memory.buffer, search)[0] = 0;
  const began = host.now();
  engine.tt_search(search, network, board, Infinity, nodes, 0, 0, report);
  total.seconds += host.now() - began;
  const [searched, finished] = new BigInt64Array(engine.memory.buffer, report, 2);
  total.nodes += Number(searched);
  total.signature += Number(finished);
}
console.log(JSON.stringify(total));
