// The engine in WebAssembly, which knows the rules and the levels. See tictac/engine/c/player.c.
import { Game } from "./assets.js";
import { instantiate, once, readJson } from "./files.js";

const [NODES_PER_MS, NODES_PER_ENTRY, FEWEST_TABLE_BITS, MOST_TABLE_BITS] = [10_000, 4, 19, 24];
const [PAGE, USUAL_MS] = [65_536, 100];

/** What `model.json` says, this thread's `engine`, and the `game`. It loads no network. */
export const describe = once(async () => {
  const [model, wasm] = await Promise.all([readJson("model.json"), instantiate("engine.wasm")]);
  const engine = new Engine(wasm, model);
  return { model, engine, game: new Game(model, engine) };
});

/** A board is the bytes of the kernel's `Board`, so that it can be sent to another thread. */
class Engine {
  #searches = new Map();

  constructor(wasm, { parameters, names }) {
    Object.assign(this, { wasm, size: names.length });
    this.rules = this.#allocate(wasm.tt_rules_size());
    [this.input, this.board, this.output] = [PAGE, PAGE, PAGE].map(this.#allocate, this);
    const address = this.#write(this.input, Int32Array.from(parameters));
    checked(wasm.tt_set_rules(this.rules, address, parameters.length));
  }

  loadNetwork(weights) {
    const address = this.#write(this.#allocate(weights.length), weights);
    this.network = this.#allocate(this.wasm.tt_network_size(this.rules));
    checked(this.wasm.tt_fold(this.network, this.rules, address, weights.length / 4));
    this.#searchFor({ ms: USUAL_MS });
  }

  /** What `#look` sees in these cells, or null if they cannot arise. X has moved first. */
  setUp(cells, detail) {
    const text = this.#write(this.input, new TextEncoder().encode(cells));
    const error = this.wasm.tt_set_board(this.rules, this.board, text, this.size, detail);
    return error ? null : this.#look();
  }

  /** What `#look` sees after a move. */
  play(board, move) {
    checked(this.wasm.tt_make_move(this.rules, this.#write(this.board, board), move));
    return this.#look();
  }

  /** The best move. */
  choose(board, limits) {
    return checked(this.wasm.tt_think(...this.#task(board, limits), null));
  }

  /** A score for each cell. */
  score(board, limits) {
    checked(this.wasm.tt_think(...this.#task(board, limits), this.output));
    return this.#read(Float64Array, this.output, this.size);
  }

  /** A level's move, for a `uniform` random number. Without a network it goes by the `scores`. */
  chooseAt(level, uniform, board, limits, scores = []) {
    const settings = this.#write(this.input, Float64Array.from(level));
    const task = [
      ...this.#task(board, limits),
      this.#write(this.output, Float64Array.from(scores)),
    ];
    return checked(this.wasm.tt_level_move(settings, uniform, this.rules, ...task));
  }

  /** The `board`, its `result` for the player who moved last, and the `planes` of each cell. */
  #look() {
    const { wasm, rules, board, output, size } = this;
    const count = checked(wasm.tt_read_board(rules, board, output));
    const all = this.#read(Float32Array, output, size * count);
    return {
      board: this.#read(Uint8Array, board, wasm.tt_board_size()),
      result: wasm.tt_result(board),
      planes: Array.from({ length: size }, (_, at) => all.subarray(at * count, (at + 1) * count)),
    };
  }

  /** The arguments of a search. */
  #task(board, { ms, nodes, depth = 0 }) {
    const limits = ms || nodes || depth ? { ms, nodes } : { ms: USUAL_MS };
    const budget = [(limits.ms ?? Infinity) / 1000, limits.nodes ?? Infinity, depth];
    const search = this.network ? this.#searchFor(limits) : null;
    return [search, this.network, this.#write(this.board, board), ...budget];
  }

  /** The memory of a search, whose transposition table has the size that the library would give it. */
  #searchFor({ ms = Infinity, nodes = Infinity }) {
    const budget = Math.min(ms * NODES_PER_MS, nodes);
    const wanted = budget < Infinity ? Math.floor(Math.log2(budget / NODES_PER_ENTRY)) : 0;
    const bits = Math.min(Math.max(wanted, FEWEST_TABLE_BITS), MOST_TABLE_BITS);
    if (!this.#searches.has(bits)) {
      this.#searches.set(bits, this.#allocate(this.wasm.tt_search_size(bits)));
      checked(this.wasm.tt_set_search(this.#searches.get(bits), bits));
    }
    return this.#searches.get(bits);
  }

  #allocate(size) {
    return this.wasm.memory.grow(Math.ceil(size / PAGE)) * PAGE;
  }

  #write(address, array) {
    new array.constructor(this.wasm.memory.buffer, address).set(array);
    return address;
  }

  #read(Type, address, length) {
    return new Type(this.wasm.memory.buffer, address, length).slice();
  }
}

function checked(answer) {
  if (answer < 0) throw new Error("The engine refuses its input. Export the site again.");
  return answer;
}
