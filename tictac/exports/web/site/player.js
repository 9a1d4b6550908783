// Scores and chooses moves: by the engine's search, or by a table of a small game's scores.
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

/** A number in [0, 1) that depends only on a text: FNV-1a, and then MurmurHash3's finaliser. */
function seeded(text) {
  let hash = 0x811c9dc5;
  for (const letter of text) hash = Math.imul(hash ^ letter.charCodeAt(0), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}
