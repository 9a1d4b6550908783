// The game being played. This file knows no rules and no HTML.

import * as server from "./server.js";

// A player needs a moment to see their own move, and then the reply. The board takes no move in
// that time, so a tap that was meant for the old position plays nothing.
const PAUSE_BEFORE_REPLY_MS = 300;
const PAUSE_AFTER_MOVE_MS = 250;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const startsWith = (moves, start) => start.every((move, ply) => move === moves[ply]);

/** Whether a record of `setup` and `moves` holds all of another one. */
export const contains = (record, other) =>
  record.setup.game === other.setup.game &&
  record.setup.side === other.setup.side &&
  startsWith(record.moves, other.moves);

export class Game {
  /** The names of the `game` and the `opponent`, the `level`, and the `side` that I play. */
  setup = null;
  moves = [];
  positions = [];
  /** The move lists that were undone, with the latest last. */
  undone = [];
  /** The setup that has been asked for, until the server has answered. */
  wanted = null;
  busy = false;
  #known = { setup: null, moves: [], positions: [] };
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
    return { setup, moves, undone, isStarted: this.myLastPly >= 0 };
  }

  get current() {
    return this.positions.at(-1);
  }

  get awaitsReply() {
    return !this.current.outcome && this.current.turn !== this.setup.side;
  }

  /** How many moves came before my last one, or -1 if I have made none. */
  get myLastPly() {
    return this.moves.findLastIndex((_, ply) => this.positions[ply].turn === this.setup.side);
  }

  undo() {
    const undone = [...this.undone, this.moves];
    return this.goTo({ moves: this.moves.slice(0, this.myLastPly), undone });
  }

  redo() {
    return this.goTo({ moves: this.undone.at(-1), undone: this.undone.slice(0, -1) });
  }

  /** Goes to another setup or list of moves, and lets the opponent reply. A failure changes nothing. */
  async goTo({ setup = this.setup, moves, undone = [] }) {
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
        const pause = sleep(PAUSE_BEFORE_REPLY_MS);
        const [move] = await Promise.all([server.reply(setup, this.moves), pause]);
        await this.#arrive({ ...target, moves: [...target.moves, move] }, signal);
      }
      if (plies < this.moves.length) await sleep(PAUSE_AFTER_MOVE_MS);
    } catch (error) {
      if (!signal.aborted) this.listeners.onFailure(error, target);
    }
    if (signal.aborted) return;
    Object.assign(this, { busy: false, wanted: null });
    this.listeners.onChange();
  }

  async #arrive({ setup, moves, undone }, signal) {
    // Undo and redo stay within positions that are known already, so they need no server.
    if (setup !== this.#known.setup || !startsWith(this.#known.moves, moves)) {
      const positions = await server.positions(setup, moves);
      signal.throwIfAborted();
      this.#known = { setup, moves: positions.slice(1).map(({ last }) => last), positions };
    }
    signal.throwIfAborted();
    const before = this.record;
    Object.assign(this, { setup, undone });
    this.moves = this.#known.moves.slice(0, moves.length);
    this.positions = this.#known.positions.slice(0, moves.length + 1);
    this.listeners.onMove(before);
    this.listeners.onChange();
  }
}
