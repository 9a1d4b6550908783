// Scores and chooses moves: by the engine's search, or by a table of a small game's scores.

// biome-ignore lint/correctness/noUnresolvedImports: the export puts the page's files beside these.
import { seeded } from "./dice.js";
import { describe } from "./engine.js";
import { once, readFile, readJson } from "./files.js";

export const NOT_LEGAL = -2;
const TIE = 1e-6;

const loadPlayer = once(async () => {
  const { model, game, engine } = await describe();
  const tables = await Promise.all(model.tables.map((name) => readJson(name)));
  if (!tables.length) engine.loadNetwork(await readFile("weights.bin"));
  const [own, solved] = tables;

  /** A table has the legal moves' scores, by the cells as the mover sees them. */
  const lookUp = (table, { cells, turn, legal }) => {
    const swap = (mark) => (mark === "X" ? "O" : "X");
    const row = table[turn === "x" ? cells : cells.replace(/[XO]/g, swap)];
    return game.names.map((_, cell) => row[legal.indexOf(cell)] ?? NOT_LEGAL);
  };

  return {
    /** A score for each cell. They are exact if `isExact` and the game is solved. */
    score: (state, { isExact, ...limits }) =>
      own ? lookUp(isExact ? solved : own, state) : [...engine.score(state.board, limits)],

    choose(state, { level, seed, ...limits }) {
      const scores = own && lookUp(own, state);
      if (!level) return own ? bestMove(scores) : engine.choose(state.board, limits);
      const uniform = seed === undefined ? Math.random() : seeded(`${seed} ${game.write(state)}`);
      return engine.chooseAt(model.levels[level - 1], uniform, state.board, limits, scores);
    },
  };
});

/** Calls a method of this thread's one player. With no method, it only waits until that loads. */
export async function askPlayer(method, parameters) {
  const player = await loadPlayer();
  return method && player[method](...parameters);
}

/** The first of the cells that score best. */
export function bestMove(scores) {
  const best = Math.max(...scores);
  return scores.findIndex((score) => score >= best - TIE);
}
