// What the analysis says about the positions of a game. This file knows no rules and no HTML.

import { isOver } from "./game.js";
import * as server from "./server.js";

/** A player whose best move scores less than this is taken to be losing. */
const LOSING = -0.3;

export class Analyst {
  /** By position. */
  #analyses = new WeakMap();
  #working = false;

  constructor(game) {
    this.game = game;
  }

  /** The analysis of the position after `ply` moves, if it has arrived. */
  at(ply) {
    return this.#analyses.get(this.game.positions[ply]);
  }

  /** Those of some plies that still need an analysis. */
  missing(plies) {
    return plies.filter((ply) => !isOver(this.game.positions[ply]) && !this.at(ply));
  }

  /** Fetches the first missing analysis, unless one is on its way. Returns whether it did. */
  async fetchOne(plies) {
    const [ply] = this.missing(plies);
    if (this.#working || ply === undefined) return false;
    const { setup, moves, positions } = this.game;
    this.#working = true;
    try {
      this.#analyses.set(positions[ply], await server.analysis(setup, moves.slice(0, ply)));
    } finally {
      this.#working = false;
    }
    return true;
  }

  /** What each seat can expect after `ply` moves, if that is known. */
  values(ply) {
    const { outcome, returns } = this.game.positions[ply];
    if (outcome === null) return this.at(ply)?.values ?? undefined;
    const { seats } = this.game.setup;
    const share = (_, seat) => (seat === outcome ? 1 : -1 / (seats.length - 1));
    return returns ?? seats.map(outcome === "draw" ? () => 0 : share);
  }

  /**
   * The score, cost and verdict of the move that was made after `ply` moves, if they are known.
   * Sampled scores differ each time, so they say nothing of a move that has no verdict.
   */
  judgement(ply) {
    const analysis = this.game.positions[ply]?.rolls ? undefined : this.at(ply);
    const judgement = analysis?.moves[this.game.moves[ply]];
    return analysis?.sampled && !judgement?.verdict ? undefined : judgement;
  }

  /** How much better than the average roll was the one made after `ply` moves, if that is known. */
  luck(ply) {
    return this.at(ply)?.moves[this.game.moves[ply]]?.luck;
  }

  /** The plies among which the worst move is sought: the person's, or else the losers'. */
  get suspects() {
    const { moves, positions, current, you, blamesYou } = this.game;
    const isSuspect = ({ turn, rolls }) =>
      !rolls && (blamesYou ? turn === you : turn !== current.outcome);
    return [...moves.keys()].filter((ply) => isSuspect(positions[ply]));
  }

  /**
   * The `ply` of the move to show, if any is to blame, and whether it `isFatal`: a blunder after
   * which its player never stood well again. Every suspect must have been analysed.
   */
  turningPoint() {
    const { suspects, game } = this;
    const faults = suspects.filter((ply) => this.judgement(ply)?.verdict);
    const isFatal = (ply) => {
      const { turn } = game.positions[ply];
      const { outcome, returns } = game.current;
      const { score, verdict } = this.judgement(ply);
      const isHopeful = (later) =>
        game.positions[later].turn === turn && this.at(later).value > LOSING;
      const isLost = !returns && !game.setup.dice && outcome !== "draw";
      if (!isLost || verdict !== "blunder" || score > LOSING) return false;
      return this.at(ply).sampled ? ply === faults.at(-1) : suspects.findLast(isHopeful) === ply;
    };
    const fatal = faults.find(isFatal);
    const [worst] = faults.sort((a, b) => this.judgement(b).cost - this.judgement(a).cost);
    return { ply: fatal ?? worst, isFatal: fatal !== undefined };
  }
}
