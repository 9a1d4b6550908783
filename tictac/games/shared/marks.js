// A game of X and O marks on a grid, for an exported site. It mirrors marks.py and notation.py,
// and the tests hold it to them. A state has `cells`, `turn` and `outcome`.

export const opponent = (player) => (player === "x" ? "o" : "x");
export const who = (player, you) => (player === you ? "You" : player.toUpperCase());
export const whom = (player, you) => (player === you ? "you" : player.toUpperCase());
export const count = (items, wanted) => [...items].filter((each) => each === wanted).length;
export const range = (length) => [...Array(length).keys()];

const SEPARATORS = /[/|,\s]+/;
const MAX_LENGTH = 64 * 1024;

export class MarkGame {
  constructor(rows, columns) {
    Object.assign(this, { rows, columns, size: rows * columns });
    const name = (cell) => "abcdefghijklmno"[cell % columns] + (Math.floor(cell / columns) + 1);
    this.names = range(this.size).map(name);
    this.groupSizes = [1, columns, this.size];
    this.xStarts = true;
  }

  start() {
    return this.setUp(".".repeat(this.size), "x");
  }

  marked({ cells, turn }, move) {
    return cells.slice(0, move) + turn.toUpperCase() + cells.slice(move + 1);
  }

  write({ cells, turn }) {
    return `${cells.match(new RegExp(`.{${this.columns}}`, "g")).join("/")} ${turn}`;
  }

  /** What the engine must be told beside the cells. */
  detail() {
    return -1;
  }

  /** A move, given as its name or its number, if it is legal. */
  legalMove(state, given) {
    const move = typeof given === "string" ? this.readMove(state, given) : given;
    if (!Number.isInteger(move) || move < 0 || move >= this.size) {
      const known = `${this.names[0]} to ${this.names.at(-1)}, or 0 to ${this.size - 1}`;
      throw new RangeError(`${JSON.stringify(given)} is no move: the moves are ${known}.`);
    }
    if (!this.legal(state).includes(move)) {
      const reason = state.outcome ? "The game is over." : this.refusal(state, move, null);
      throw new RangeError(`${this.names[move]} is not legal here. ${reason}`);
    }
    return move;
  }

  readMove(_state, name) {
    return this.names.indexOf(name.trim().toLowerCase());
  }

  /** Reads `start`, a board, a list of moves, or a board followed by `moves` and a list. */
  parse(text) {
    if (typeof text !== "string") throw new TypeError("A position is given as text.");
    if (text.length > MAX_LENGTH) throw new RangeError("That position is longer than 64 KB.");
    const words = (part) => part.split(SEPARATORS).filter(Boolean);
    const [setup, ...lists] = text.split(/\bmoves\b:?/i).map(words);
    const isList = !lists.length && !this.#groups(setup) && this.beginsMoves(setup);
    const start = isList || (lists.length && !setup.length) ? this.start() : this.#readBoard(setup);
    const names = this.moveNames(isList ? setup : lists.flat());
    return names.reduce((state, name) => this.play(state, this.legalMove(state, name)), start);
  }

  beginsMoves(words) {
    return /^([a-z]\d+|1\.([a-z]\d*)?)$/i.test(words[0] ?? "");
  }

  moveNames(words) {
    return words.map((word) => word.replace(/^\d+\.+/, "")).filter(Boolean);
  }

  /** The words that hold the cells, if they are equal groups of the right letters. */
  #groups(words) {
    const size = words[0]?.length;
    const groups = this.groupSizes.includes(size) ? words.slice(0, this.size / size) : [];
    const fits = groups.every((group) => group.length === size && /^[xo._b-]+$/i.test(group));
    return fits && groups.length * size === this.size ? groups : null;
  }

  #readBoard(words) {
    if (words.join(" ").toLowerCase() === "start") return this.start();
    const groups = this.#groups(words);
    const [turn, detail, ...rest] = words.slice(groups?.length).map((word) => word.toLowerCase());
    try {
      if (!groups)
        throw new Error(`write start, a list of moves, or ${this.size} cells of X, O or .`);
      if (![undefined, "x", "o"].includes(turn) || rest.length) {
        throw new Error("the cells are followed by the player, x or o");
      }
      return this.setUp(groups.join("").toUpperCase().replace(/[_B-]/g, "."), turn, detail);
    } catch ({ message }) {
      throw new RangeError(
        `${JSON.stringify(words.join(" ").slice(0, 100))} is no position: ${message}.`,
      );
    }
  }

  checkCounts(cells, turn) {
    const lead = count(cells, "X") - count(cells, "O");
    const fits = this.xStarts
      ? lead === Number(turn === "o")
      : [0, turn === "o" ? 1 : -1].includes(lead);
    if (!fits) throw new Error(`the marks do not fit ${turn.toUpperCase()} being to move`);
  }

  // The guide: what the page says about a state, to the player of the side `you`.

  prompt({ turn }, _last, you) {
    return `${who(turn, you)} may take any empty cell.`;
  }

  refusal() {
    return "That cell is taken. Choose an empty one.";
  }

  redirect(_state, cell) {
    return cell;
  }

  preview() {
    return null;
  }

  groupOutcomes() {
    return [null];
  }

  tally() {
    return null;
  }
}

const NUMBERS = { 3: "three", 4: "four", 5: "five", 6: "six" };

/** A line of `k` marks wins. */
export class KInARow extends MarkGame {
  constructor({ rows, columns, k }) {
    super(rows, columns);
    this.k = k;
    const steps = [
      [0, 1],
      [1, 0],
      [1, 1],
      [1, -1],
    ];
    this.windows = steps.flatMap(([down, across]) =>
      range(this.size).flatMap((cell) => {
        const row = Math.floor(cell / columns) + down * (k - 1);
        const column = (cell % columns) + across * (k - 1);
        const fits = row < rows && column >= 0 && column < columns;
        return fits ? [range(k).map((step) => cell + step * (down * columns + across))] : [];
      }),
    );
  }

  linesOf(cells, player) {
    const mark = player.toUpperCase();
    return this.windows.filter((window) => window.every((cell) => cells[cell] === mark));
  }

  legal({ cells, outcome }) {
    return outcome ? [] : range(this.size).filter((cell) => cells[cell] === ".");
  }

  play(state, move) {
    return this.#settle(this.marked(state, move), opponent(state.turn));
  }

  setUp(cells, given, detail) {
    const lead = count(cells, "X") - count(cells, "O");
    const turn = given ?? (lead > 0 || (lead === 0 && this.linesOf(cells, "x").length) ? "o" : "x");
    if (detail) throw new Error("nothing follows the player");
    this.checkCounts(cells, turn);
    if (this.linesOf(cells, turn).length) {
      throw new Error(`${turn.toUpperCase()} is to move but has already won`);
    }
    return this.#settle(cells, turn);
  }

  #settle(cells, turn) {
    const hasLost = this.linesOf(cells, opponent(turn)).length;
    return { cells, turn, outcome: hasLost ? opponent(turn) : cells.includes(".") ? null : "draw" };
  }

  ending({ outcome }, you) {
    if (outcome === "draw") return `The board is full, and nobody has ${NUMBERS[this.k]} in a row.`;
    return `${who(outcome, you)} made ${NUMBERS[this.k]} in a row.`;
  }

  winningLines({ cells, outcome }) {
    const lines = outcome && outcome !== "draw" ? this.linesOf(cells, outcome) : [];
    return lines.map((line) => [line[0], line.at(-1)]);
  }
}
