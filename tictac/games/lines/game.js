// A line game, for an exported site.
import { KInARow, range, who } from "../shared/marks.js";

class Falling extends KInARow {
  /** The cell that a mark would fall into; the top one, if the column is full. */
  redirect({ cells }, cell) {
    const column = range(this.rows).map((row) => row * this.columns + (cell % this.columns));
    return column.findLast((each) => cells[each] === ".") ?? column[0];
  }

  legal(state) {
    return super.legal(state).filter((cell) => this.redirect(state, cell) === cell);
  }

  setUp(cells, turn, detail) {
    const floating = [...cells].findIndex(
      (mark, at) => mark !== "." && cells[at + this.columns] === ".",
    );
    if (floating >= 0) throw new Error(`the mark on ${this.names[floating]} has nothing under it`);
    return super.setUp(cells, turn, detail);
  }

  readMove(state, name) {
    const word = name.trim().toLowerCase();
    const column = range(this.columns).find((at) =>
      [this.names[at][0], `${at + 1}`].includes(word),
    );
    return column === undefined ? super.readMove(state, name) : this.redirect(state, column);
  }

  beginsMoves(words) {
    return words.length > 0 && words.every((word) => /^(\d+|(\d+\.+)?([a-z]\d*)?)$/i.test(word));
  }

  moveNames(words) {
    const names = super.moveNames(words);
    if (names.length > 1 && this.columns > 9) return names;
    return names.flatMap((name) => (/^\d+$/.test(name) ? [...name] : name));
  }

  prompt({ turn }, _last, you) {
    return `${who(turn, you)} may drop a mark in any column that is not full.`;
  }

  refusal(state, move) {
    const landing = this.redirect(state, move);
    if (state.cells[landing] !== ".") return "That column is full. Choose another.";
    return this.preview(state, landing).text;
  }

  preview(_state, move) {
    return {
      text: `A mark in column ${this.names[move][0]} falls to ${this.names[move]}.`,
      cells: [],
    };
  }
}

export default function Lines(parameters) {
  return new (parameters.hasGravity ? Falling : KInARow)(parameters);
}
