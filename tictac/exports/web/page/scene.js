// Which position of the game is on show, and what is pointed out and said about it. No HTML.

import { signed } from "./dom.js";

export class Scene {
  /** A number of moves, while an earlier position is on show. */
  earlier = null;
  /** Whether the player has asked for the losing move, and the analysis is not there yet. */
  isSeeking = false;
  /** Whether the position on show is the one in which the losing move was made. */
  isTurningPoint = false;
  showsHint = false;
  showsScores = false;
  /** An answer to the player's last action, which takes the place of the caption. */
  notice = null;

  constructor(game, analyst) {
    this.game = game;
    this.analyst = analyst;
  }

  get ply() {
    return this.earlier ?? this.game.moves.length;
  }

  get position() {
    return this.game.positions[this.ply];
  }

  /** At the turning point the player may try another move at once. */
  get isPlayable() {
    const { outcome, turn } = this.position;
    const isLive = this.earlier === null || this.isTurningPoint;
    return isLive && !this.game.busy && !outcome && turn === this.game.setup.side;
  }

  /** Shows the position after `ply` moves, or the latest one. */
  view(ply = Infinity) {
    this.earlier = ply >= this.game.moves.length ? null : Math.max(ply, 0);
    Object.assign(this, {
      isSeeking: false,
      isTurningPoint: false,
      showsHint: false,
      notice: null,
    });
  }

  /** Goes to the losing move, if the player has asked for it and it is known by now. */
  seek() {
    if (!this.isSeeking || this.analyst.missing(this.analyst.suspects).length) return;
    const ply = this.analyst.turningPoint;
    this.view(ply);
    if (ply === undefined) this.notice = "The analysis finds no mistake to show.";
    else this.isTurningPoint = true;
  }

  /** The plies to analyse, with the most urgent first. */
  get agenda() {
    if (!this.game.current.outcome) return [this.ply];
    return [this.ply, ...this.analyst.suspects.reverse(), ...[...this.game.moves.keys()].reverse()];
  }

  get headline() {
    const { moves, current, setup, awaitsReply, busy } = this.game;
    if (this.isTurningPoint) return `Before move ${this.ply + 1}`;
    if (this.earlier !== null) return `Move ${this.earlier} of ${moves.length}`;
    if (current.outcome) return result(current.outcome, setup.side);
    if (!awaitsReply) return "Your move";
    return busy ? `${setup.opponent} is thinking…` : `Waiting for ${setup.opponent}`;
  }

  get caption() {
    if (this.isSeeking) return "Looking through the game…";
    if (this.notice) return this.notice;
    if (!this.isTurningPoint) return this.position.caption;
    const { played, best } = this.#review;
    const loss = this.game.current.outcome === "draw" ? "was the biggest mistake" : "lost the game";
    return `${this.#mover(this.ply)} played ${played} here, which ${loss}. ${best} was better.`;
  }

  /** A sentence on the hint, or on the move that is under review. */
  get comment() {
    if (this.#hint) return `Try ${this.#hint}.`;
    if (!this.#review) return "";
    const { ply, played, score, cost, verdict, best, value } = this.#review;
    if (this.isTurningPoint)
      return `${played} scores ${signed(score)}, and ${best} ${signed(value)}.`;
    const move = `${this.game.positions[ply].turn.toUpperCase()} played ${played} (${signed(score)})`;
    if (cost < 0.01) return this.earlier === null ? "" : `${move}, as good as any.`;
    return `${move}${verdict ? `: ${verdict}` : ""}. The best was ${best} (${signed(value)}).`;
  }

  /** The good move and the bad one to ring on the board, and the scores to write on it. */
  get highlights() {
    const fault = this.isTurningPoint || this.#review?.verdict ? this.#review : undefined;
    const scores = this.showsScores ? this.analyst.at(this.ply)?.moves : undefined;
    return { hint: this.#hint ?? fault?.best, fault: fault?.played, scores };
  }

  /** Why a cell cannot be played, or null if it can be in a moment. */
  refusal(cell) {
    const { outcome, turn, refusals } = this.position;
    if (outcome) return `The game is over. ${this.position.caption}`;
    if (this.earlier !== null && !this.isPlayable) {
      return "This is an earlier position. Play from here, or go back to the game.";
    }
    if (turn !== this.game.setup.side || this.game.busy) return null;
    return Object.keys(refusals).find((reason) => refusals[reason].includes(cell));
  }

  get #hint() {
    return this.showsHint ? this.analyst.at(this.ply)?.best : undefined;
  }

  /** In a finished game, the analysis of the move in question, once it is known. */
  get #review() {
    const ply = this.isTurningPoint ? this.ply : this.ply - 1;
    const judgement = this.game.current.outcome && this.analyst.judgement(ply);
    if (!judgement) return undefined;
    const { best, value } = this.analyst.at(ply);
    return { ...judgement, ply, played: this.game.moves[ply], best, value };
  }

  #mover(ply) {
    const { turn } = this.game.positions[ply];
    return turn === this.game.setup.side ? "You" : turn.toUpperCase();
  }
}

export function result(outcome, side) {
  if (outcome === "draw") return "Draw";
  return outcome === side ? "You win!" : "You lose";
}
