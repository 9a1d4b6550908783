// Makes a move out of the cells that a person picks. This file knows no HTML.

import { startsWith } from "./game.js";
import { EMPTY, piecesIn } from "./pieces.js";

export class Picker {
  /** The cells that have been picked so far. */
  picks = [];
  /** Each way to pick a legal move, as its `name` and its `cells`. */
  #routes;

  constructor(position, { layout, players }) {
    Object.assign(this, { position, layout, players, hasStacks: layout?.surface === "stacks" });
    const moves = position.moves.filter(({ cells }) => cells.length);
    this.#routes = moves.flatMap(({ name, cells }) => {
      const routes =
        this.hasStacks && cells.length % 2 === 0 ? this.#orders(inPairs(cells)) : [cells];
      return routes.map((route) => ({ name, cells: route }));
    });
  }

  /** The cells that may be picked next, each with the names of the moves that it leads to. */
  get next() {
    return this.#after(this.picks);
  }

  /** The moves whose cells have all been picked. */
  get finished() {
    const { length } = this.picks;
    const routes = this.#through(this.picks).filter(({ cells }) => cells.length === length);
    return [...new Set(routes.map(({ name }) => name))];
  }

  /** The move that has been made, if there is no doubt of it. */
  get move() {
    const { finished, next } = this;
    return finished.length === 1 && !next.size ? finished[0] : undefined;
  }

  /** The board to show. On a board of stacks, the steps that have been picked are already made. */
  get marks() {
    const marks = [...this.position.marks];
    const initial = [...this.players[this.position.turn].name][0];
    for (const [from, to] of this.hasStacks ? inPairs(this.picks) : []) {
      const [left, there] = [this.#count(marks[from]) - 1, this.#count(marks[to]) + 1];
      [marks[from], marks[to]] = [left > 0 ? initial + left : EMPTY, initial + there];
    }
    return marks;
  }

  /** Whether any empty cell may be picked and no other, so that to mark them would say nothing. */
  get isObvious() {
    const { next, picks, position } = this;
    return (
      !picks.length && position.marks.every((mark, cell) => (mark === EMPTY) === next.has(cell))
    );
  }

  /** Whether a cell can be picked next, or in place of the last pick. */
  takes(cell) {
    return this.next.has(cell) || this.#replaces(cell);
  }

  /** Whether, once picked, a cell has to be followed by another. */
  leadsOn(cell) {
    const isLast = cell === this.picks.at(-1) && !this.next.has(cell);
    const kept = isLast || !this.next.has(cell) ? this.picks.slice(0, -1) : this.picks;
    return this.takes(cell) && this.#after([...kept, cell]).size > 0;
  }

  /** Picks a cell that it `takes`. To pick the last one again is to take it back. */
  pick(cell) {
    if (this.next.has(cell) || this.picks.pop() !== cell) this.picks.push(cell);
  }

  takeBack() {
    this.picks.splice(this.hasStacks && this.picks.length % 2 === 0 ? -2 : -1);
  }

  #replaces(cell) {
    const isStepDone = this.hasStacks && this.picks.length % 2 === 0;
    return this.picks.length > 0 && !isStepDone && this.#after(this.picks.slice(0, -1)).has(cell);
  }

  #through(picks) {
    return this.#routes.filter(({ cells }) => startsWith(cells, picks));
  }

  #after(picks) {
    const next = new Map();
    for (const { name, cells } of this.#through(picks)) {
      const cell = cells[picks.length];
      if (cell !== undefined) next.set(cell, (next.get(cell) ?? new Set()).add(name));
    }
    return next;
  }

  /**
   * Checkers may make their steps in any order, and one may make several at once. No step leaves a
   * cell that the checker has yet to reach, and a checker on the bar comes first.
   */
  #orders(steps, made = []) {
    if (!steps.length) return [made];
    const net = (cell) =>
      inPairs(made).reduce((sum, [a, b]) => sum + (b === cell) - (a === cell), 0);
    const isThere = (cell) => this.#count(this.position.marks[cell]) + net(cell) > 0;
    const isNew = (step, at) => steps.findIndex((each) => `${each}` === `${step}`) === at;
    const isOnTheBar = !/^\d+$/.test(this.layout.names[steps[0][0]]);
    return steps.slice(0, isOnTheBar ? 1 : undefined).flatMap(([from, to], at) => {
      if (!isNew([from, to], at) || (at > 0 && !isThere(from))) return [];
      const rest = steps.filter((_, other) => other !== at);
      const longer = from === made.at(-1) ? this.#orders(rest, [...made.slice(0, -1), to]) : [];
      return [...this.#orders(rest, [...made, from, to]), ...longer];
    });
  }

  /** How many of the mover's checkers a mark shows. */
  #count(mark) {
    const { seat, label } = piecesIn(mark, this.players) ?? {};
    return seat === this.position.turn ? Number(label || 1) : 0;
  }
}

/** Whether a game's moves are the four directions, as in 2048. */
export const isSteered = ({ buttons }) =>
  ["left", "right", "up", "down"].every((word) => buttons.includes(word));

/** Two cells at a time. Any odd one is left out. */
export const inPairs = (cells) =>
  cells.flatMap((cell, at) => (at % 2 ? [[cells[at - 1], cell]] : []));
