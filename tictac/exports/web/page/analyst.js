// What the analysis says about the positions of a game. This file knows no rules and no HTML.

import * as server from "./server.js";

/** A player whose best move scores less than this is taken to be losing. */
const LOSING = -0.3;

export class Analyst {
  #analyses = new Map();
  #working = false;

  constructor(game) {
    this.game = game;
  }

  /** The analysis of the position after `ply` moves, if it has arrived. */
  at(ply) {
    return this.#analyses.get(this.#key(ply));
  }

  /** Those of some plies that still need an analysis. */
  missing(plies) {
    return plies.filter((ply) => !this.game.positions[ply].outcome && !this.at(ply));
  }

  /** Fetches the first missing analysis, unless one is on its way. Returns whether it did. */
  async fetchOne(plies) {
    const [ply] = this.missing(plies);
    if (this.#working || ply === undefined) return false;
    const { setup, moves } = this.game;
    this.#working = true;
    try {
      this.#analyses.set(this.#key(ply), await server.analysis(setup, moves.slice(0, ply)));
    } finally {
      this.#working = false;
    }
    return true;
  }

  /** The value for X after `ply` moves, if it is known. */
  value(ply) {
    const { outcome, turn } = this.game.positions[ply];
    if (outcome) return { x: 1, o: -1, draw: 0 }[outcome];
    const value = this.at(ply)?.value ?? undefined;
    return value === undefined || turn === "x" ? value : -value;
  }

  /**
   * The score, cost and verdict of the move that was made after `ply` moves, if they are known.
   * Sampled scores differ each time, so they say nothing of a move that has no verdict.
   */
  judgement(ply) {
    const analysis = ply < 0 ? undefined : this.at(ply);
    const judgement = analysis?.moves[this.game.moves[ply]];
    return analysis?.sampled && !judgement.verdict ? undefined : judgement;
  }

  /** The plies at which the loser of a finished game moved; after a draw, those at which I did. */
  get suspects() {
    const { moves, positions, current, setup } = this.game;
    const loser = { x: "o", o: "x", draw: setup.side }[current.outcome];
    return [...moves.keys()].filter((ply) => positions[ply].turn === loser);
  }

  /**
   * The ply of the costliest move since the loser last stood well, or undefined if no move is to
   * blame. Every suspect must have been analysed.
   */
  get turningPoint() {
    const drawn = this.game.current.outcome === "draw";
    const cost = (ply) => this.judgement(ply).cost;
    const faults = this.suspects.filter((ply) => this.judgement(ply)?.verdict);
    if (this.suspects.some((ply) => this.at(ply).sampled)) return faults.at(-1);
    const lastHope = this.suspects.findLast((ply) => this.at(ply).value > LOSING);
    const fatal = drawn ? [] : faults.filter((ply) => ply >= lastHope);
    const slips = drawn ? [] : this.suspects.filter((ply) => cost(ply) >= 0.01);
    const candidates = [fatal, faults, slips].find((plies) => plies.length) ?? [];
    return candidates.toSorted((a, b) => cost(b) - cost(a))[0];
  }

  #key(ply) {
    return JSON.stringify([this.game.setup.game, this.game.moves.slice(0, ply)]);
  }
}
