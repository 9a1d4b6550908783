// A line game with gravity, for an exported site. A column is a move too.
import MarkGame, { wordsOf } from "../shared/marks.js";

export default class Falling extends MarkGame {
  /** The cell that a mark would fall into; the top one, if the column is full. */
  redirect({ legal }, cell) {
    const column = cell % this.columns;
    return legal.find((move) => move % this.columns === column) ?? column;
  }

  readMove(state, name) {
    const [word, tops] = [name.trim().toLowerCase(), this.names.slice(0, this.columns)];
    const column = tops.findIndex((top, at) => word === top[0] || word === `${at + 1}`);
    return column < 0 ? super.readMove(state, name) : this.redirect(state, column);
  }

  read(text) {
    const words = wordsOf(text.toUpperCase()).slice(0, this.size);
    if (words.length === this.size && words.every((word) => /^[XOB]$/.test(word))) {
      const [cells, rows] = [words.join("").replaceAll("B", "."), this.size / this.columns];
      const at = (cell) => ((cell % this.columns) + 1) * rows - 1 - Math.floor(cell / this.columns);
      const byRows = cells.replace(/./g, (_, cell) => cells[at(cell)]);
      if (byRows !== cells && this.#canArise(byRows)) {
        throw new Error("its cells seem to go column by column; write them row by row");
      }
    }
    return super.read(text);
  }

  #canArise(cells) {
    try {
      return Boolean(this.setUp(cells));
    } catch {
      return false;
    }
  }

  beginsMoves(words) {
    return words.length > 0 && words.every((word) => /^(\d+|(\d+\.+)?([a-z]\d*)?)$/i.test(word));
  }

  moveNames(words) {
    const names = super.moveNames(words);
    const numbers = names.filter((name) => /^\d+$/.test(name));
    if (!numbers.length) return names;
    if (names.length === 1) {
      if (!/^1\d$/.test(names[0]) || names[0] > this.columns) return [...names[0]];
      throw new Error("it may be one column or two; write a column's letter");
    }
    const columns = numbers.filter((name) => name.length <= `${this.columns}`.length);
    if (columns.length === names.length) return names;
    throw new Error("a number in it may be a score; give the moves alone, and all in one way");
  }

  refusal(state, move, you) {
    const landing = this.redirect(state, move);
    const isOpen = state.legal.includes(landing);
    return isOpen ? this.preview(state, landing, you).text : super.refusal(state, move, you);
  }

  preview(state, move, you) {
    const cell = this.names[move];
    return { text: this.say("falls", state, you, { cell, column: cell[0] }), cells: [] };
  }
}
