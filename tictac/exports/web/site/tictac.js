// The exported player as an ES module, for a browser or for Node. tictac.d.ts describes it.
import { describe } from "./engine.js";
import { bestMove, NOT_LEGAL } from "./player.js";
import { think } from "./thinker.js";

const INSPECT = -1;
const RANGES = {
  ms: [0.01, 86_400_000],
  nodes: [1, Number.MAX_SAFE_INTEGER],
  depth: [1, 1000],
  level: [1, 5],
  seed: [Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER],
};

export async function load() {
  const [{ model, game }] = await Promise.all([describe(), think()]);
  const after = (state) => ({ next_position: game.write(state), outcome: state.outcome ?? "" });
  const status = (state) => (state.outcome ? "game over" : "ok");

  return {
    name: model.name,
    game: model.game,

    async move(position, options = {}) {
      const state = game.parse(position);
      if (state.outcome) throw new RangeError("There is no move to make: the game is over.");
      return game.names[await think("choose", state, checked(options, Object.keys(RANGES)))];
    },

    async analyze(position, limits = {}) {
      const state = game.parse(position);
      checked(limits, ["ms", "nodes", "depth"]);
      const scores = state.outcome
        ? game.names.map(() => NOT_LEGAL)
        : await think("score", state, limits);
      const move = state.outcome ? INSPECT : bestMove(scores);
      const result = state.outcome === "draw" ? 0 : state.outcome === state.turn ? 1 : -1;
      return {
        status: status(state),
        move,
        square: game.names[move] ?? "",
        scores,
        ...(model.hasValue && { value: scores[move] ?? result }),
        ...after(state.outcome ? state : game.play(state, move)),
      };
    },

    async step(position, move) {
      const state = game.parse(position);
      const isIdle = move === INSPECT || state.outcome;
      const next = isIdle ? state : game.play(state, game.legalMove(state, move));
      return {
        status: status(state),
        ...after(next),
        legal: game.names.map((_, cell) => next.legal.includes(cell)),
      };
    },
  };
}

function checked(options, keys) {
  if (typeof options !== "object" || options === null)
    throw new TypeError("The options must be an object, such as { ms: 10 }.");
  for (const [key, value] of Object.entries(options)) {
    if (!keys.includes(key))
      throw new RangeError(`There is no option ${key}. The options are ${keys.join(", ")}.`);
    const [low, high] = RANGES[key];
    const isNumber = key === "ms" ? Number.isFinite(value) : Number.isInteger(value);
    if (value !== undefined && !(isNumber && value >= low && value <= high)) {
      const kind = key === "ms" ? "a number" : "a whole number";
      throw new RangeError(`${key} must be ${kind} from ${low} to ${high}, not ${String(value)}.`);
    }
  }
  return options;
}
