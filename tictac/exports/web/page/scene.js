// Which position of the game is on show, and what is pointed out and said about it. No HTML.

import { isOver } from "./game.js";
import { isSteered, Picker } from "./picker.js";
import { piecesIn } from "./pieces.js";
import { signed } from "./scores.js";
import { recall } from "./storage.js";
import { Story } from "./story.js";

/** A best move that scores less than the first is proved to lose; the second, all but sure to. */
const [LOST, HOPELESS] = [-0.999, -0.8];

export class Scene {
  /** A number of moves, while an earlier position is on show. */
  earlier = null;
  /** Whether the player has asked for the worst move, and the analysis is not there yet. */
  isSeeking = false;
  /** While the position on show is the one in which that move was made: whether it `isFatal`. */
  turningPoint = null;
  showsHint = false;
  showsScores = Boolean(recall("scores"));
  /** An answer to the player's last action, which takes the place of the caption. */
  notice = null;
  /** The menu's entry for the game. */
  about = null;
  #picker = null;

  /** `nameOf` gives the name of a cell. */
  constructor(game, analyst, nameOf) {
    Object.assign(this, { game, analyst, nameOf });
  }

  get ply() {
    return this.earlier ?? this.game.moves.length;
  }

  get position() {
    return this.game.positions[this.ply];
  }

  get story() {
    return new Story(this.game, this.about);
  }

  get picker() {
    if (this.#picker?.position !== this.position)
      this.#picker = new Picker(this.position, this.about);
    return this.#picker;
  }

  /** At the turning point the player may try another move at once. */
  get isPlayable() {
    const isLive = this.earlier === null || this.turningPoint !== null;
    return isLive && !this.game.busy && this.game.isPersons(this.position);
  }

  /** Shows the position after `ply` moves, or the latest one. */
  view(ply = Infinity) {
    this.earlier = ply >= this.game.moves.length ? null : Math.max(ply, 0);
    this.#picker = null;
    Object.assign(this, { isSeeking: false, turningPoint: null, showsHint: false, notice: null });
  }

  /** Goes to the worst move, if the player has asked for it and it is known by now. */
  seek() {
    if (!this.isSeeking || this.analyst.missing(this.analyst.suspects).length) return;
    const point = this.analyst.turningPoint();
    this.view(point.ply);
    if (point.ply !== undefined) this.turningPoint = point;
    else this.notice = "No single move is to blame: the analysis finds no clear mistake.";
  }

  /** The plies to analyse, with the most urgent first. */
  get agenda() {
    if (!isOver(this.game.current)) return [this.ply];
    const here = [this.ply, Math.max(this.ply - 1, 0)];
    return [...here, ...this.analyst.suspects.reverse(), ...[...this.game.moves.keys()].reverse()];
  }

  get headline() {
    const { moves, current, awaitsReply, busy, you } = this.game;
    if (this.turningPoint) return `Before move ${this.ply + 1}`;
    if (this.earlier !== null) return `Move ${this.earlier} of ${moves.length}`;
    if (isOver(current)) return this.story.result;
    const { label } = this.about.players[current.turn];
    if (!awaitsReply || (current.rolls && current.turn === you)) {
      return current.turn === you ? "Your move" : `${label} to move`;
    }
    if (!busy) return `Waiting for ${label}`;
    return `${label} is ${current.rolls ? "rolling" : "thinking"}…`;
  }

  /** What may be done now, or why the game has ended. */
  get caption() {
    if (this.isSeeking) return "Looking through the game…";
    if (this.notice) return this.notice;
    if (this.turningPoint && !this.picker.picks.length) {
      const { played, best, verdict } = this.#review;
      const kind =
        verdict === "inaccuracy" ? "was only a slip, but the largest" : `was the worst ${verdict}`;
      const loss = this.turningPoint.isFatal ? "lost the game" : kind;
      return `${this.story.who(this.position.turn)} played ${played} here, which ${loss}. ${best} was better.`;
    }
    if (this.position.prompt) return this.position.prompt;
    if (isOver(this.position)) return this.story.ending;
    const isLive = this.earlier === null || this.turningPoint;
    return isLive && this.game.isPersons(this.position) ? this.#instruction : "";
  }

  /** What has just been done. */
  get news() {
    return this.turningPoint ? "" : this.story.tell(this.#latest);
  }

  /** A sentence on the hint, or on the move or the roll that is under review. */
  get comment() {
    const write = (value) => signed(value, this.about.scale);
    if (this.showsHint && !this.#hint) return "Looking for a hint…";
    if (this.#hint) {
      const state = this.#plight(this.ply);
      return `Try ${this.#hint}${state ? `, though the game is ${state}` : ""}.`;
    }
    const luck =
      isOver(this.game.current) && !this.turningPoint ? this.analyst.luck(this.ply - 1) : undefined;
    if (luck !== undefined) {
      const about = this.analyst.at(this.ply - 1).sampled ? "roughly " : "";
      return `The luck of that roll was ${about}${write(luck)}.`;
    }
    if (!this.#review) return "";
    const { ply, played, score, cost, verdict, best, value } = this.#review;
    if (this.turningPoint) return `${played} scores ${write(score)}, and ${best} ${write(value)}.`;
    const { label } = this.about.players[this.game.positions[ply].turn];
    const move = `${label} played ${played} (${write(score)})`;
    if (this.#plight(ply) && !verdict)
      return `${move}, in a game that was already ${this.#plight(ply)}.`;
    if (cost < 0.01 * (this.about.scale ?? 1))
      return this.earlier === null ? "" : `${move}, as good as any.`;
    return `${move}${verdict ? `: ${verdict}` : ""}. The best was ${best} (${write(value ?? score + cost)}).`;
  }

  /** All that the board and the tray show. */
  get table() {
    const { about, picker, isPlayable, game } = this;
    const { positions, moves, you } = game;
    const review = this.turningPoint || this.#review?.verdict ? this.#review : undefined;
    const moveOf = (name, ply) => positions[ply]?.moves.find((move) => move.name === name);
    const analysis = this.showsScores ? this.analyst.at(this.ply) : undefined;
    const ply = positions.slice(0, this.ply).findLastIndex(({ rolls }) => rolls);
    return {
      about,
      you,
      picker,
      isPlayable,
      trail: this.#latest.map((each) => positions[each + 1].last),
      roll: ply < 0 ? undefined : { ply, name: moves[ply], seat: positions[ply].turn },
      hint: moveOf(this.#hint, this.ply) ?? moveOf(review?.best, review?.ply),
      fault: moveOf(review?.played, review?.ply),
      scores: analysis && {
        moves: analysis.moves,
        scale: analysis.value === null ? 1 : about.scale,
      },
    };
  }

  /** Why a cell cannot be picked, or null if it can be in a moment. */
  refusal(cell) {
    const { position } = this;
    if (isOver(position)) return `The game is over. ${position.prompt ?? this.story.ending}`;
    if (this.earlier !== null && !this.isPlayable) {
      return "This is an earlier position. Play from here, or go back to the game.";
    }
    if (!this.isPlayable) return null;
    const [reason] =
      Object.entries(position.refusals ?? {}).find(([, cells]) => cells.includes(cell)) ?? [];
    return reason ?? `You cannot pick ${this.nameOf(cell)} now. ${this.#instruction}`;
  }

  get #instruction() {
    const { picks, next, finished, hasStacks } = this.picker;
    const { marks, moves } = this.position;
    if (finished.length)
      return next.size
        ? "Pick another marked cell, or press a button to stop here."
        : "Which of these moves do you mean?";
    if (hasStacks && picks.length && picks.length % 2 === 0) return "Pick the next piece to move.";
    if (picks.length) return `From ${this.nameOf(picks.at(-1))}, pick one of the marked cells.`;
    if (!next.size && moves.length === 1)
      return `Press “${moves[0].name}”, which is the only move.`;
    if (!next.size)
      return isSteered(this.about)
        ? "Swipe, press an arrow key, or use the buttons."
        : "Choose a move with its button.";
    const other = moves.some(({ cells }) => !cells.length) ? ", or press a button" : "";
    const arePieces = [...next.keys()].every((cell) => piecesIn(marks[cell], this.about.players));
    if (moves.some(({ cells }) => cells.length > 1))
      return arePieces
        ? `Pick or drag one of the marked pieces${other}.`
        : `Pick one of the marked cells or pieces${other}.`;
    return `Pick ${this.picker.isObvious ? "any empty cell" : "one of the marked cells"}${other}.`;
  }

  get #latest() {
    const plies = this.story.latest(this.ply);
    return this.earlier === null ? plies : plies.slice(-1);
  }

  get #hint() {
    return this.showsHint ? this.analyst.at(this.ply)?.best : undefined;
  }

  /** "lost" or "all but lost" if that is how the player to move after `ply` moves stands. */
  #plight(ply) {
    const { value, sampled } = this.analyst.at(ply);
    if (this.about.scale || sampled || value === null || value > HOPELESS) return "";
    return value < LOST ? "lost" : "all but lost";
  }

  /** In a finished game, the analysis of the move in question, once it is known. */
  get #review() {
    const ply = this.turningPoint ? this.ply : this.ply - 1;
    const judgement = isOver(this.game.current) && this.analyst.judgement(ply);
    if (!judgement) return undefined;
    const { best, value } = this.analyst.at(ply);
    return { ...judgement, ply, played: this.game.moves[ply], best, value };
  }
}
