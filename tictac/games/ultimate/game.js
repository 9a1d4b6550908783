// Ultimate tic-tac-toe, for an exported site. A state also has `boards` and `forced`.
import MarkGame, { count, opponent } from "../shared/marks.js";

export default class Ultimate extends MarkGame {
  #boardOf = (move) => this.groups.findIndex((group) => group.includes(move));
  #cellOf = (move) => this.groups[this.#boardOf(move)].indexOf(move);
  #place = (board) => this.sentences[`place ${board}`];

  /** The board that a move names in a position's text, or null if that one is closed. */
  #sentTo = (boards, move) => (boards[this.#cellOf(move)] ? null : this.#cellOf(move));

  stateOf(seen, turn, last) {
    const state = super.stateOf(seen, turn);
    const boards = this.groups.map(([cell]) => {
      const [mine, theirs, isDrawn] = seen.planes[cell].slice(3);
      if (mine && theirs) throw new Error("both players have a line on one board");
      return mine ? turn : theirs ? opponent(turn) : isDrawn ? "draw" : null;
    });
    const forced = state.outcome || last === undefined ? null : this.#sentTo(boards, last);
    return { ...state, boards, forced };
  }

  setUp(cells, turn, detail) {
    if (!/[XO]/.test(cells) && (detail ?? "-") === "-") return super.setUp(cells, turn ?? "x");
    if (!detail) throw new Error("the player and the board to play in (1-9 or -) must follow");
    const forced = detail === "-" ? null : detail - 1;
    const state = super.setUp(cells, turn, forced ?? -1);
    if (state.outcome) return state;
    const sends = (mark, move) =>
      mark === opponent(turn) && this.#sentTo(state.boards, move) === forced;
    if (![...cells.toLowerCase()].some(sends)) throw new Error("no last move sends to that board");
    return { ...state, forced };
  }

  write(state) {
    return `${super.write(state)} ${state.forced === null ? "-" : state.forced + 1}`;
  }

  owner({ boards }, cell) {
    return boards[this.#boardOf(cell)];
  }

  ending(state, you) {
    const [fewer, more] = [count(state.boards, "x"), count(state.boards, "o")].sort();
    const key = this.winningLines(state).length ? "won" : "outnumbered";
    return this.say(state.outcome === "draw" ? "drawn" : key, state, you, { fewer, more });
  }

  prompt(state, last, you) {
    if (last === null) return super.prompt(state, last, you);
    const place = this.#place(this.#cellOf(last));
    return this.say(state.forced === null ? "free" : "sent", state, you, { place });
  }

  refusal(state, move, you) {
    if (state.forced !== null && state.forced !== this.#boardOf(move)) {
      return this.say("elsewhere", state, you, { place: this.#place(state.forced) });
    }
    const outcome = this.owner(state, move);
    if (!outcome) return super.refusal(state, move, you);
    return this.say(outcome === "draw" ? "full" : "closed", { ...state, outcome }, you);
  }

  preview(state, move, you) {
    const after = this.play(state, move);
    const key = after.outcome ? "ends" : after.forced === null ? "frees" : "sends";
    const blanks = { cell: this.names[move], place: this.#place(after.forced) };
    return { text: this.say(key, state, you, blanks), cells: after.legal };
  }

  tally(state) {
    return this.say("tally", state, null, {
      x: count(state.boards, "x"),
      o: count(state.boards, "o"),
    });
  }
}
