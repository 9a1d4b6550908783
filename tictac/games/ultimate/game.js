// Ultimate tic-tac-toe, for an exported site. A state also has `boards` and `forced`.
import { count, KInARow, MarkGame, opponent, range, who, whom } from "../shared/marks.js";

const SMALL = new KInARow({ rows: 3, columns: 3, k: 3 });
const PLACES = ["top-left", "top", "top-right", "left", "centre", "right"];
PLACES.push("bottom-left", "bottom", "bottom-right");

const third = (number) => Math.floor(number / 3);
const boardOf = (move) => 3 * third(Math.floor(move / 9)) + third(move % 9);
const cellOf = (move) => 3 * (Math.floor(move / 9) % 3) + (move % 3);
const MOVES = range(9).map((board) => range(81).filter((move) => boardOf(move) === board));
const smallBoard = (cells, board) => MOVES[board].map((move) => cells[move]).join("");
const winners = (cells) => ["x", "o"].filter((player) => SMALL.linesOf(cells, player).length);
const bigBoard = (boards) => boards.map((end) => ({ x: "X", o: "O" })[end] ?? ".").join("");
const plays = (player, you) => (player === you ? "you play" : `${player.toUpperCase()} plays`);

export default class Ultimate extends MarkGame {
  constructor({ countsBoards }) {
    super(9, 9);
    this.countsBoards = countsBoards;
    this.groupSizes.push(3);
  }

  legal({ cells, outcome, boards, forced }) {
    const isPlayable = (board) => !outcome && !boards[board] && (forced ?? board) === board;
    return range(81).filter((move) => cells[move] === "." && isPlayable(boardOf(move)));
  }

  play(state, move) {
    return this.#settle(this.marked(state, move), opponent(state.turn), cellOf(move));
  }

  #settle(cells, turn, sentTo) {
    const boards = range(9).map((board) => {
      const small = smallBoard(cells, board);
      return winners(small)[0] ?? (small.includes(".") ? null : "draw");
    });
    const lead = this.countsBoards ? count(boards, "x") - count(boards, "o") : 0;
    const byCount = boards.includes(null) ? null : ["o", "draw", "x"][1 + Math.sign(lead)];
    const outcome = winners(bigBoard(boards))[0] ?? byCount;
    return { cells, turn, outcome, boards, forced: outcome || boards[sentTo] ? null : sentTo };
  }

  setUp(cells, turn, detail) {
    const isEmpty = !/[XO]/.test(cells);
    if (isEmpty && turn !== "o" && (detail ?? "-") === "-") return this.#settle(cells, "x", null);
    if (!/^[1-9-]$/.test(detail ?? "")) {
      throw new Error("the player to move and the board to play in (1-9 or -) must follow");
    }
    this.checkCounts(cells, turn);
    if (range(9).some((board) => winners(smallBoard(cells, board)).length > 1)) {
      throw new Error("both players have a line on one board");
    }
    const named = detail === "-" ? null : detail - 1;
    const state = this.#settle(cells, turn, named);
    if (winners(bigBoard(state.boards)).includes(turn)) {
      throw new Error(`${turn.toUpperCase()} is to move but has already won`);
    }
    const targets = range(81)
      .filter((move) => cells[move] === opponent(turn).toUpperCase())
      .map(cellOf);
    const isSent = targets.some((board) => (state.boards[board] ? null : board) === named);
    if (!state.outcome && !isSent) throw new Error("no last move sends to that board");
    return state;
  }

  write(state) {
    return `${super.write(state)} ${state.forced === null ? "-" : state.forced + 1}`;
  }

  detail({ forced }) {
    return forced ?? -1;
  }

  ending(state, you) {
    const { outcome, boards } = state;
    if (this.winningLines(state).length) return `${who(outcome, you)} won three boards in a row.`;
    const noLine = "Every board is closed, and nobody has three in a row.";
    if (!this.countsBoards) return noLine;
    const [fewer, more] = [count(boards, "x"), count(boards, "o")].sort();
    if (outcome === "draw") return `${noLine} Each side won ${more}.`;
    return `${noLine} ${who(outcome, you)} won more boards, ${more} to ${fewer}.`;
  }

  prompt({ turn, forced }, last, you) {
    if (last === null) {
      const next = `The cell decides which board ${plays(opponent(turn), you)} in next.`;
      return `${who(turn, you)} may start anywhere. ${next}`;
    }
    const place = PLACES[cellOf(last)];
    const took = `${who(opponent(turn), you)} took the ${place} cell`;
    if (forced === null) return `${took}. That board is closed, so ${plays(turn, you)} anywhere.`;
    return `${took}, so ${plays(turn, you)} in the ${place} board.`;
  }

  refusal({ turn, boards, forced }, move, you) {
    if (forced !== null && forced !== boardOf(move)) {
      const because = `because ${whom(opponent(turn), you)} took the ${PLACES[forced]} cell`;
      return `${who(turn, you)} must play in the ${PLACES[forced]} board, ${because}.`;
    }
    const owner = boards[boardOf(move)];
    if (!owner) return super.refusal();
    const reason = owner === "draw" ? "it is full" : `${whom(owner, you)} won it`;
    return `That board is closed, because ${reason}. Choose an open one.`;
  }

  preview(state, move, you) {
    const after = this.play(state, move);
    const player = whom(after.turn, you);
    let effect = `sends ${player} to the ${PLACES[after.forced]} board`;
    if (after.forced === null) effect = `lets ${player} play in any open board`;
    if (after.outcome) effect = "ends the game";
    return { text: `${this.names[move]} ${effect}.`, cells: this.legal(after) };
  }

  winningLines({ boards }) {
    const lines = ["x", "o"].flatMap((player) => SMALL.linesOf(bigBoard(boards), player));
    return lines.map((line) => [MOVES[line[0]][4], MOVES[line[2]][4]]);
  }

  groupOutcomes({ boards }) {
    return boards;
  }

  tally({ boards }) {
    return this.countsBoards ? `Boards: X ${count(boards, "x")}, O ${count(boards, "o")}` : null;
  }
}
