// A game of X and O marks on a grid, for an exported site. The engine knows its rules, and the
// export writes its names, lines, grammar and sentences. This reads and explains its positions.
// A state has `cells`, `turn`, `outcome`, the `legal` moves, and the engine's `board`.

export const opponent = (player) => (player === "x" ? "o" : "x");
export const count = (items, wanted) => [...items].filter((each) => each === wanted).length;

const MAX_LENGTH = 64 * 1024;
const SEPARATORS = /[/|, \t\n\r\f\v\u00a0\u2009\u202f\u3000]/;
export const wordsOf = (text) => text.split(SEPARATORS).filter(Boolean);

export default class MarkGame {
  constructor({ names, columns, groups, lines, sentences, grammar, xStarts }, engine) {
    Object.assign(this, { names, columns, groups, lines, sentences, xStarts, engine });
    this.size = names.length;
    this.grammar = new RegExp(`^${grammar}$`);
  }

  start() {
    return this.setUp(".".repeat(this.size), "x");
  }

  play({ board, turn }, move) {
    return this.stateOf(this.engine.play(board, move), opponent(turn), move);
  }

  /** What the engine has seen from the mover's side, in X and O. */
  stateOf({ board, result, planes }, turn) {
    const marks = planes.map(([mine, theirs]) => (mine ? turn : theirs ? opponent(turn) : "."));
    const legal = [...planes.keys()].filter((cell) => planes[cell][2]);
    const outcome = { [-1]: turn, 0: "draw", 1: opponent(turn) }[result] ?? null;
    return { cells: marks.join("").toUpperCase(), turn, outcome, legal, board };
  }

  // The notation, which tests hold to notation.py.

  write({ cells, turn }) {
    return `${cells.match(new RegExp(`.{${this.columns}}`, "g")).join("/")} ${turn}`;
  }

  /** A move, given as its name or its number, if it is legal. */
  legalMove(state, given) {
    const move = typeof given === "string" ? this.readMove(state, given) : given;
    if (!Number.isInteger(move) || move < 0 || move >= this.size) {
      const known = `${this.names[0]} to ${this.names.at(-1)}, or 0 to ${this.size - 1}`;
      throw new RangeError(`${JSON.stringify(given)} is no move: the moves are ${known}.`);
    }
    if (!state.legal.includes(move)) {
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
    let start;
    let names;
    try {
      [start, names] = this.read(text);
    } catch ({ message }) {
      throw new RangeError(`${JSON.stringify(text.slice(0, 100))} is no position: ${message}.`);
    }
    return names.reduce((state, name) => this.play(state, this.legalMove(state, name)), start);
  }

  /** The state that a text starts from, and the names of the moves that follow. */
  read(text) {
    const [, before, after] = text.match(/^(.*?)(?:\bmoves\b:?(.*))?$/is);
    const [words, moves] = [wordsOf(before), wordsOf(after ?? "")];
    if (this.grammar.test(words.join(" "))) {
      const letters = words.join("").toLowerCase();
      const cells = letters.slice(0, this.size).replace(/[_b-]/g, ".").toUpperCase();
      return [this.setUp(cells, ...letters.slice(this.size)), this.moveNames(moves)];
    }
    const isStart = words.length ? /^start$/i.test(words.join(" ")) : after !== undefined;
    if (isStart) return [this.start(), this.moveNames(moves)];
    if (after === undefined && this.beginsMoves(words))
      return [this.start(), this.moveNames(words)];
    throw new Error(
      `write start, a list of moves, or ${this.size} cells of X, O or . and a player`,
    );
  }

  beginsMoves(words) {
    return /^([a-z]\d+|1\.([a-z]\d*)?)$/i.test(words[0] ?? "");
  }

  moveNames(words) {
    const names = words.map((word) => word.replace(/^\d{1,3}\.+(?!\d)/, "")).filter(Boolean);
    return names.length ? names : words;
  }

  /** The state of a written board, if it can arise. `detail` is for the kernel's `set_board`. */
  setUp(cells, given, detail = -1) {
    const lead = count(cells, "X") - count(cells, "O");
    const turn = given ?? (lead > 0 || (!lead && this.linesOf({ cells }, "x").length) ? "o" : "x");
    const first = lead ? opponent(turn) : turn;
    if ((lead && lead !== (turn === "o" ? 1 : -1)) || (this.xStarts && first === "o")) {
      throw new Error(`the marks do not fit ${turn.toUpperCase()} being to move`);
    }
    const swap = (mark) => (mark === first.toUpperCase() ? "X" : "O");
    const seen = this.engine.setUp(cells.replace(/[XO]/g, swap), detail);
    if (!seen) throw new Error("no game leads to it");
    const state = this.stateOf(seen, turn);
    if (this.linesOf(state, turn).length) {
      throw new Error(`${turn.toUpperCase()} is to move but has already won`);
    }
    return state;
  }

  // The guide, which picks the sentence that `MarkGuide` does, for the player of the side `you`.

  say(key, { turn, outcome }, you, blanks = {}) {
    const filled = { ...blanks };
    const roles = { Mover: turn, Other: opponent(turn), Winner: outcome ?? "" };
    for (const [role, player] of Object.entries(roles)) {
      const [name, lower] = [player.toUpperCase(), role.toLowerCase()];
      const words = player === you ? ["You", "you", "you play"] : [name, name, `${name} plays`];
      [filled[role], filled[lower], filled[`${lower}_plays`]] = words;
    }
    return this.sentences[key]?.replace(/{(\w+)}/g, (_, blank) => filled[blank]) ?? null;
  }

  owner({ cells }, cell) {
    return cells[cell].toLowerCase();
  }

  linesOf(state, player) {
    return this.lines.filter((line) => line.every((cell) => this.owner(state, cell) === player));
  }

  winningLines(state) {
    const lines = ["x", "o"].includes(state.outcome) ? this.linesOf(state, state.outcome) : [];
    return lines.map((line) => [line[0], line.at(-1)]);
  }

  ending(state, you) {
    return this.say(state.outcome === "draw" ? "drawn" : "won", state, you);
  }

  prompt(state, _last, you) {
    return this.say("prompt", state, you);
  }

  refusal(state, _move, you) {
    return this.say("refusal", state, you);
  }
}
