// Chooses moves, at full strength or at a level. It mirrors tictac/agents/levels.py.
import { Engine } from "./engine.js";
import { describe, once, readJson } from "./files.js";

/** The scores of a small game, worked out at export for every position from the mover's side. */
class Table {
  constructor(rows, game) {
    Object.assign(this, { rows, game });
  }

  score(state) {
    const swap = (mark) => (mark === "X" ? "O" : "X");
    const scores = this.rows[state.turn === "x" ? state.cells : state.cells.replace(/[XO]/g, swap)];
    return new Map(this.game.legal(state).map((move, index) => [move, scores[index]]));
  }

  choose(state) {
    return nearBest(this.score(state), 0)[0];
  }
}

const loadPlayer = once(async () => {
  const { model, game } = await describe();
  if (model.kernel) return new Player(model, game, await Engine.load(model, game));
  const [own, solved] = await Promise.all([readJson("scores.json"), readJson("solved.json")]);
  return new Player(model, game, new Table(own, game), new Table(solved, game));
});

/** Calls a method of this thread's one `Player`. With no method, it only waits until that loads. */
export async function askPlayer(method, parameters) {
  const player = await loadPlayer();
  return method && player[method](...parameters);
}

class Player {
  constructor(model, game, brain, analyst = brain) {
    Object.assign(this, { model, game, brain, analyst });
  }

  /** Pairs of a move and its score. The `solved` scores are exact, where the game allows it. */
  score(state, { solved, ...limits }) {
    return [...(solved ? this.analyst : this.brain).score(state, limits)];
  }

  choose(state, { level, seed, ...limits }) {
    if (!level) return this.brain.choose(state, limits);
    const { depths, temperatures, openingPlies, openingMargin } = this.model.scoring;
    const dice = seed === undefined ? Math.random() : seeded(`${seed} ${this.game.write(state)}`);
    const wins = this.game
      .legal(state)
      .filter((move) => this.game.play(state, move).outcome === state.turn);
    if (wins.length) return wins[Math.floor(dice * wins.length)];

    const temperature = temperatures[level - 1];
    const isOpening = state.cells.replaceAll(".", "").length < openingPlies;
    if (!temperature && !isOpening) return this.brain.choose(state, limits);
    const scores = this.brain.score(state, { ...limits, maxDepth: depths[level - 1] });
    if (!temperature) {
      const moves = nearBest(scores, openingMargin);
      return moves[Math.floor(dice * moves.length)];
    }
    let total = 0;
    const bounds = [...scores].map(([move, score]) => {
      total += Math.exp(score / temperature);
      return [move, total];
    });
    return bounds.find(([, bound]) => bound >= dice * total)[0];
  }
}

/** The moves that score within `margin` of the best, in ascending order. */
export function nearBest(scores, margin) {
  const best = Math.max(...scores.values());
  return [...scores.keys()].filter((move) => scores.get(move) >= best - margin - 1e-6);
}

/** A number in [0, 1) that depends only on a text: FNV-1a, and then MurmurHash3's finaliser. */
function seeded(text) {
  let hash = 0x811c9dc5;
  for (const letter of text) hash = Math.imul(hash ^ letter.charCodeAt(0), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}
