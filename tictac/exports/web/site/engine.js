// The engine in WebAssembly. It mirrors tictac/engine/searcher.py.
import { readFile } from "./files.js";

const [UNIT, MATE, DECIDED] = [1024, 30_000, 29_700];
const [NODES_PER_MS, NODES_PER_ENTRY, FEWEST_TABLE_BITS, MOST_TABLE_BITS] = [10_000, 4, 19, 24];
const [PAGE, BOARD_BYTES, REPORT_BYTES] = [65_536, 256, 4096];
const USUAL_MS = 100;
/** A module that only declares the type of a function that returns a vector. */
const SIMD_PROBE = new TextEncoder().encode("\0asm\x01\0\0\0\x01\x05\x01\x60\0\x01\x7b");

export class Engine {
  #searches = new Map();

  static async load(model, game) {
    if (!globalThis.WebAssembly?.validate(SIMD_PROBE)) {
      throw new Error(
        "The engine needs WebAssembly with SIMD, which this browser lacks or has turned off. Safari has it from version 16.4.",
      );
    }
    const host = { now: () => performance.now() / 1000 };
    const [{ instance }, weights] = await Promise.all([
      readFile("engine.wasm", (code) => WebAssembly.instantiate(code, { host })),
      readFile("weights.bin"),
    ]);
    return new Engine(instance.exports, weights, model, game);
  }

  constructor(wasm, weights, model, game) {
    Object.assign(this, { wasm, model, game });
    const parameters = new Uint8Array(Int32Array.from(model.kernel).buffer);
    this.rules = this.#allocate(wasm.tt_rules_size());
    check(wasm.tt_set_rules(this.rules, this.#store(parameters), model.kernel.length));
    this.network = this.#allocate(wasm.tt_network_size(this.rules));
    check(wasm.tt_fold(this.network, this.rules, this.#store(weights), weights.length / 4));
    [this.cells, this.board, this.report] = [game.size, BOARD_BYTES, REPORT_BYTES].map(
      this.#allocate,
      this,
    );
    this.#searchFor({ ms: USUAL_MS });
  }

  /** The best move. */
  choose(state, limits) {
    return this.#run(state, limits, false)[4];
  }

  /** A score in [-1, 1] for each legal move, by move. */
  score(state, limits) {
    const report = this.#run(state, limits, true);
    const moves = [...report.subarray(8, 8 + report[6])];
    const scores = moves.map((move, index) => [move, this.#value(report[8 + 256 + index])]);
    return new Map(scores.sort(([a], [b]) => a - b));
  }

  /** Each search starts afresh, so its answer depends only on its position and its limits. */
  #run(state, { ms, nodes, depth, maxDepth }, scoresAll) {
    const { wasm, rules, cells, board, report } = this;
    const limits = ms || nodes || depth ? { ms, nodes } : { ms: USUAL_MS };
    const search = this.#searchFor(limits);
    new TextEncoder().encodeInto(state.cells, new Uint8Array(wasm.memory.buffer, cells));
    check(wasm.tt_set_board(rules, board, cells, state.cells.length, this.game.detail(state)));
    wasm.tt_forget(search);
    new Int32Array(wasm.memory.buffer, search)[0] = 0; // its stop flag
    const plies = depth && maxDepth ? Math.min(depth, maxDepth) : depth || maxDepth || 0;
    const budget = [(limits.ms ?? Infinity) / 1000, limits.nodes ?? Infinity, plies];
    check(wasm.tt_search(search, this.network, board, ...budget, scoresAll, report));
    return new Int32Array(wasm.memory.buffer, report, REPORT_BYTES / 4);
  }

  /** The memory of a search, whose transposition table has the size that the library would give it. */
  #searchFor({ ms = Infinity, nodes = Infinity }) {
    const budget = Math.min(ms * NODES_PER_MS, nodes);
    const wanted = budget < Infinity ? Math.floor(Math.log2(budget / NODES_PER_ENTRY)) : 0;
    const bits = Math.min(Math.max(wanted, FEWEST_TABLE_BITS), MOST_TABLE_BITS);
    if (!this.#searches.has(bits)) {
      this.#searches.set(bits, this.#allocate(this.wasm.tt_search_size(bits)));
      check(this.wasm.tt_set_search(this.#searches.get(bits), bits));
    }
    return this.#searches.get(bits);
  }

  #value(score) {
    const { maxEstimate, plyCost } = this.model.scoring;
    if (Math.abs(score) >= DECIDED) {
      return Math.sign(score) * (1 - plyCost * (Math.min(MATE - Math.abs(score), 100) - 1));
    }
    return Math.max(-maxEstimate, Math.min(maxEstimate, Math.tanh(score / UNIT)));
  }

  #allocate(size) {
    return this.wasm.memory.grow(Math.ceil(size / PAGE)) * PAGE;
  }

  #store(bytes) {
    const address = this.#allocate(bytes.length);
    new Uint8Array(this.wasm.memory.buffer, address).set(bytes);
    return address;
  }
}

function check(answer) {
  if (answer < 0) throw new Error("The engine refuses its input. Export the site again.");
}
