// The game being played. This file knows no rules and no HTML.

import { nextRoll } from "./dice.js";
import * as server from "./server.js";

// A player needs a moment to see each move and each roll. The board takes no move in that time, so
// a tap that was meant for the old position plays nothing.
const PAUSE_BEFORE_REPLY_MS = 300;
const PAUSE_IN_A_RUN_MS = 600;
const PAUSE_AFTER_MOVE_MS = 250;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const isOver = ({ outcome }) => outcome !== null;

export const startsWith = (moves, start) => start.every((move, ply) => move === moves[ply]);

/** Whether a record of `setup` and `moves` holds all of another one. */
export const contains = (record, other) =>
  record.setup.game === other.setup.game &&
  record.setup.dice === other.setup.dice &&
  startsWith(record.moves, other.moves);

/** The seat of the one person at the table, or null if there are several or none. */
export function youIn({ seats }) {
  const people = [...seats.keys()].filter((seat) => !seats[seat].opponent);
  return people.length === 1 ? people[0] : null;
}

export class Game {
  /**
   * The name of the `game`, the seed of any `dice`, and the `seats`. Each seat has its player's
   * `name`, and a bot's also has an `opponent` and a `level`.
   */
  setup = null;
  moves = [];
  positions = [];
  /** The move lists that were undone, with the latest last. */
  undone = [];
  /** The setup that has been asked for, until a game has it. */
  wanted = null;
  busy = false;
  #known = { key: null, moves: [], positions: [] };
  /** The longest line of play that holds all of `moves`. */
  #longest = { dice: null, moves: [] };
  #journey = new AbortController();

  /**
   * `onMove` is called when the setup or the moves change, and `onChange` after every change.
   * `onFailure` is given an error, and the target that `goTo` could not reach.
   */
  constructor(listeners) {
    this.listeners = listeners;
  }

  get record() {
    const { setup, moves, undone } = this;
    const isStarted = this.myLastPly >= 0 || (moves.length > 0 && !this.hasPeople);
    return { setup, moves, undone, isStarted };
  }

  get current() {
    return this.positions.at(-1);
  }

  get you() {
    return youIn(this.setup);
  }

  get hasPeople() {
    return this.setup.seats.some(({ opponent }) => !opponent);
  }

  /** Whether the review looks for the faults of the one person, who has not beaten anyone. */
  get blamesYou() {
    const { you, current, setup } = this;
    return you !== null && (current.outcome !== you || setup.seats.length === 1);
  }

  /** Whether a person chooses the next move in a position. */
  isPersons(position) {
    return !isOver(position) && !position.rolls && !this.setup.seats[position.turn].opponent;
  }

  /** Whether a bot or the dice come next. */
  get awaitsReply() {
    return !isOver(this.current) && !this.isPersons(this.current);
  }

  /** How many moves came before the last that a person made, or -1 if none has. */
  get myLastPly() {
    return this.moves.findLastIndex((_, ply) => this.isPersons(this.positions[ply]));
  }

  undo() {
    const undone = [...this.undone, this.moves];
    return this.goTo({ moves: this.moves.slice(0, this.myLastPly), undone });
  }

  redo() {
    return this.goTo({ moves: this.undone.at(-1), undone: this.undone.slice(0, -1) });
  }

  /** Stops the bots, until the next `goTo`. */
  pause() {
    this.#journey.abort();
    this.busy = false;
    this.listeners.onChange();
  }

  /** Goes to a setup and some moves, and on to a person's turn. A failure changes nothing. */
  async goTo({ setup = this.#nextSetup, moves, undone = [] }) {
    this.#journey.abort();
    this.#journey = new AbortController();
    const { signal } = this.#journey;
    const plies = this.moves.length;
    let target = { setup, moves, undone };
    Object.assign(this, { busy: true, wanted: setup });
    this.listeners.onChange();
    try {
      await this.#arrive(target, signal);
      while (this.awaitsReply) {
        target = this.record;
        const [move] = await Promise.all([this.#reply(), sleep(this.#pause)]);
        await this.#arrive({ ...target, moves: [...target.moves, move] }, signal);
      }
      if (plies < this.moves.length && setup.seats.length > 1) await sleep(PAUSE_AFTER_MOVE_MS);
    } catch (error) {
      if (!signal.aborted) this.listeners.onFailure(error, target);
    }
    if (signal.aborted) return;
    Object.assign(this, { busy: false, wanted: this.wanted === setup ? null : this.wanted });
    this.listeners.onChange();
  }

  /** Players who were chosen after the end come in when the game is taken up again. */
  get #nextSetup() {
    return this.wanted && isOver(this.current) && !this.busy ? this.wanted : this.setup;
  }

  get #pause() {
    const before = this.positions.at(-2);
    if (this.setup.seats.length === 1 && this.current.rolls) return 0;
    const isRun = before && !this.isPersons(before) && !this.current.rolls;
    return isRun ? PAUSE_IN_A_RUN_MS : PAUSE_BEFORE_REPLY_MS;
  }

  #reply() {
    const { setup, moves, current } = this;
    if (!current.rolls) return server.reply({ ...setup, ...setup.seats[current.turn] }, moves);
    // A link may hold rolls that its seed did not make, and they too outlast an undo.
    return this.#madeBefore ?? nextRoll(setup.dice, this.positions);
  }

  /** What came next, before it was undone. */
  get #madeBefore() {
    const { dice, moves } = this.#longest;
    const isOnIt = dice === this.setup.dice && startsWith(moves, this.moves);
    return isOnIt ? moves[this.moves.length] : undefined;
  }

  async #arrive({ setup, moves, undone }, signal) {
    const [game, you] = [setup.game, youIn(setup)];
    const key = JSON.stringify([game, you]);
    const known = key === this.#known.key ? this.#known : { moves: [], positions: [] };
    // Undo and redo stay within positions that are known already, so they need no server.
    const same = moves.findIndex((move, ply) => move !== known.moves[ply]);
    if (same >= 0 || !known.positions.length) {
      const kept = known.positions.slice(0, same + 1);
      const positions = [
        ...kept,
        ...(await server.positions({ game, you, first: kept.length }, moves)),
      ];
      signal.throwIfAborted();
      this.#known = { key, moves: positions.slice(1).map(({ last }) => last.name), positions };
    }
    signal.throwIfAborted();
    const before = this.setup && this.record;
    Object.assign(this, { setup, undone });
    this.moves = this.#known.moves.slice(0, moves.length);
    this.positions = this.#known.positions.slice(0, moves.length + 1);
    if (this.#madeBefore === undefined) this.#longest = { dice: setup.dice, moves: this.moves };
    this.listeners.onMove(before);
    this.listeners.onChange();
  }
}
