// The exported player as an ES module, for a browser or for Node. tictac.d.ts describes it.
import * as answers from "./answers.js";
// biome-ignore lint/correctness/noUnresolvedImports: the export puts the page's files beside these.
import { seeded } from "./dice.js";

const INSPECT = -1;
const RANGES = {
  ms: [0.01, 86_400_000],
  nodes: [1, Number.MAX_SAFE_INTEGER],
  depth: [1, 1000],
  level: [1, 5],
  seed: [Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER],
};

export async function load() {
  return {
    ...(await answers.introduce()),
    move: async (position, options = {}) =>
      answers.move(position, checked(options, Object.keys(RANGES))),
    analyze: async (position, limits = {}) =>
      answers.analyze(position, checked(limits, ["ms", "nodes", "depth"])),
    step: answers.step,

    async roll(position, options = {}) {
      const { seed } = checked(options, ["seed"]);
      const { next_position, moves, chances } = await answers.step(position, INSPECT);
      if (!chances) throw new RangeError("No roll comes next.");
      let left = seed === undefined ? Math.random() : seeded(`${seed} ${next_position}`);
      const isDrawn = (_, at) => {
        left -= chances[at];
        return left < 0;
      };
      return moves.find(isDrawn) ?? moves.at(-1);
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
