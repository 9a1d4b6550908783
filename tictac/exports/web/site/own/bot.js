// A bot of rules in C, in WebAssembly. It has the calls of the C library's header.
import { instantiate } from "../files.js";

const [GOES_ON, DRAW] = [-1, -2];
const [TEXT_SIZE, MOST_NODES] = [128, 2 ** 31 - 1];
const NO_SUCH_FILE = 8;

export async function loadBot(model) {
  // The rules have no files and no clock, so any call of theirs to a system fails.
  const system = new Proxy({}, { get: () => () => NO_SUCH_FILE });
  const wasm = await instantiate("engine.wasm", { wasi_snapshot_preview1: system });
  wasm._initialize();
  return new Bot(wasm, model);
}

/** It stands in one position. A `spot` is a copy of that, to which it can return. */
class Bot {
  #wasm;
  #address;
  #buffer;

  constructor(wasm, model) {
    this.#wasm = wasm;
    this.model = model;
    this.#address = wasm.tictac_bot_new(0n);
    const size = 8 * Math.max(model.moveCount, model.cellCount, TEXT_SIZE);
    this.#buffer = wasm.tictac_bot_allocate(size);
    if (!this.#address || !this.#buffer) throw new Error("There is too little memory for the bot.");
  }

  get spot() {
    return this.#view(Uint8Array, this.#call("spot"), this.#call("spot_size")).slice();
  }

  set spot(bytes) {
    this.#view(Uint8Array, this.#call("spot"), bytes.length).set(bytes);
    this.#checked("return_to_spot");
  }

  get turn() {
    return this.#call("turn");
  }

  /** The winner's seat, "draw" or null. */
  get outcome() {
    const outcome = this.#call("outcome");
    return outcome === GOES_ON ? null : outcome === DRAW ? "draw" : outcome;
  }

  get isCutOff() {
    return Boolean(this.#call("is_cut_off"));
  }

  get isRoll() {
    return Boolean(this.#call("is_roll"));
  }

  get returns() {
    return this.model.players.map((_, seat) => this.#call("return", seat));
  }

  /** The numbers of the legal moves, or of the rolls. */
  get moves() {
    return this.#list(Int32Array, this.#call("legal_moves", this.#buffer, this.model.moveCount));
  }

  get marks() {
    const [cells, length] = [this.#call("cells"), this.model.cellCount];
    return Array.from({ length }, (_, cell) => this.#text(cells + cell * TEXT_SIZE));
  }

  get caption() {
    return this.#text(this.#call("caption"));
  }

  chance(roll) {
    return this.#call("chance", roll);
  }

  name(move) {
    return this.#text(this.#call("move_name", move));
  }

  cells(move) {
    return this.#list(Int32Array, this.#call("move_cells", move, this.#buffer));
  }

  /** The legal move of a name. */
  find(name) {
    const bytes = new TextEncoder().encode(
      name.trim().replaceAll("\0", "\ufffd").slice(0, TEXT_SIZE),
    );
    this.#view(Uint8Array, this.#buffer, bytes.length + 1).set([...bytes, 0]);
    return this.#checked("find_move", this.#buffer);
  }

  play(move) {
    this.#checked("play", move);
  }

  /** A level makes its choice by the `seed`, which has 32 bits. */
  choose(limits, level, seed) {
    this.#call("seed", seed);
    return this.#checked("choose", ...budget(limits), level);
  }

  /** A score for each of the `moves`. */
  scores(limits) {
    const count = this.#checked("scores", ...budget(limits), this.#buffer, this.model.moveCount);
    return this.#list(Float64Array, count);
  }

  /** What each seat can expect after a move that has just been scored. */
  expected(move) {
    return this.model.players.map((_, seat) => this.#call("expected", move, seat));
  }

  #call(name, ...parameters) {
    return this.#wasm[`tictac_bot_${name}`](this.#address, ...parameters);
  }

  #checked(name, ...parameters) {
    const answer = this.#call(name, ...parameters);
    if (answer < 0) throw new RangeError(this.#text(this.#call("error")));
    return answer;
  }

  #view(Type, address, length) {
    return new Type(this.#wasm.memory.buffer, address, length);
  }

  #list(Type, length) {
    return [...this.#view(Type, this.#buffer, length)];
  }

  #text(address) {
    const bytes = this.#view(Uint8Array, address);
    return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
  }
}

const budget = ({ ms = 0, nodes = 0, depth = 0 }) => [ms, Math.min(nodes, MOST_NODES), depth];
