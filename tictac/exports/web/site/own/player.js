// The referee and the player of a game of one's own. Both are on the thread that thinks.
// Its methods are those of the page's server.js, and those of answers.js.

// biome-ignore lint/correctness/noUnresolvedImports: the export puts the page's files there.
import { seeded } from "../dice.js";
import { once, readJson } from "../files.js";
import { loadBot } from "./bot.js";

const LEAD_IN = /^\s*(start(\s+|$))?(moves:?(\s+|$))?/i;
const [INSPECT, NOT_LEGAL, TIE] = [-1, -2, 1e-6];
const [MAX_LENGTH, MOST_ROLLS] = [64 * 1024, 300];

const loadPlayer = once(async () => {
  const model = await readJson("model.json");
  return new Player(await loadBot(model), model);
});

/** Calls a method of this thread's one player. With no method, it only waits until that loads. */
export async function askPlayer(method, parameters) {
  const player = await loadPlayer();
  return method && player[method](...parameters);
}

class Player {
  /** The game that it last saw: the `spot` after each move, with that move's `name` and `cells`. */
  #line;

  constructor(bot, model) {
    Object.assign(this, { bot, model });
    this.#line = [{ spot: bot.spot }];
  }

  // For the page

  positions({ first = 0 }, names) {
    const { bot, model } = this;
    return this.#replay(names)
      .slice(first)
      .map(({ spot, name, cells }, at) => {
        bot.spot = spot;
        const offer = (move) => ({ name: bot.name(move), cells: bot.cells(move) });
        const roll = (move) => ({ name: bot.name(move), chance: bot.chance(move) });
        return {
          marks: bot.marks,
          turn: bot.turn,
          outcome: bot.outcome,
          last: cells ? { name, cells } : null,
          moves: bot.isRoll ? [] : bot.moves.map(offer),
          ...(bot.isRoll && { rolls: bot.moves.map(roll) }),
          ...(model.hasReturns && { returns: bot.returns }),
          ...(bot.caption && { caption: bot.caption }),
          ...(bot.isCutOff && {
            prompt: `The game has lasted ${(first + at).toLocaleString("en")} moves.`,
          }),
        };
      });
  }

  reply({ level }, names) {
    return this.#choose(names, { level, ms: this.model.replyMs });
  }

  analysis(_setup, names) {
    const { bot, model } = this;
    this.#replay(names);
    if (bot.isRoll) return this.#luck();
    const { scores, best, values } = this.#think({ nodes: model.reviewNodes });
    const moves = [...scores].map(([move, score]) => {
      const cost = Math.max(scores.get(best) - score, 0);
      const verdict = values && model.verdicts.find(([, least]) => cost >= least)?.[0];
      return [bot.name(move), { score, cost, verdict: verdict ?? null }];
    });
    const value = values && scores.get(best);
    return { best: bot.name(best), value, values, moves: Object.fromEntries(moves) };
  }

  // For tictac.js

  introduce() {
    const { name, game, players } = this.model;
    return { name, game, players };
  }

  move(text, options) {
    return this.#choose(this.#read(text), options);
  }

  analyze(text, limits) {
    const { bot, model } = this;
    const names = this.#read(text);
    this.#replay(names);
    const [turn, isOver] = [bot.turn, bot.outcome !== null];
    const { scores, best, values } = isOver
      ? { scores: new Map(), best: INSPECT, values: model.hasValue && bot.returns }
      : this.#think(limits);
    const { status, next_position, outcome } = this.step(text, best);
    return {
      status,
      move: best,
      square: bot.name(best),
      scores: Array.from({ length: model.moveCount }, (_, move) => scores.get(move) ?? NOT_LEGAL),
      ...(values && { value: values[turn], values }),
      next_position,
      outcome,
    };
  }

  step(text, given) {
    const { bot, model } = this;
    const names = this.#read(text);
    let line = this.#replay(names);
    const isOver = bot.outcome !== null;
    if (given !== INSPECT && !isOver) line = this.#replay([...names, this.#nameOf(given)]);
    const [moves, legal] = [bot.moves, Array(model.moveCount).fill(false)];
    for (const move of moves) legal[move] = true;
    return {
      status: isOver ? "game over" : "ok",
      next_position: this.#write(line),
      outcome: model.players[bot.outcome] ?? bot.outcome ?? "",
      legal,
      moves: moves.map((move) => bot.name(move)),
      chances: bot.isRoll ? moves.map((roll) => bot.chance(roll)) : null,
      turn: bot.outcome === null ? model.players[bot.turn] : "",
      returns: bot.returns,
      marks: bot.marks,
    };
  }

  /** Brings the bot to the end of some moves, and returns the line that leads there. */
  #replay(names) {
    const { bot } = this;
    const differs = names.findIndex((name, ply) => name !== this.#line[ply + 1]?.name);
    const line = this.#line.slice(0, 1 + (differs < 0 ? names.length : differs));
    bot.spot = line.at(-1).spot;
    for (const name of names.slice(line.length - 1)) {
      const move = bot.find(name);
      const cells = bot.cells(move);
      bot.play(move);
      line.push({ spot: bot.spot, name: bot.name(move), cells });
    }
    if (differs >= 0) this.#line = line;
    return line;
  }

  /** The names in a position's text, as core/notation.py finds them. */
  #read(text) {
    if (typeof text !== "string") throw new TypeError("A position is given as text.");
    if (text.length > MAX_LENGTH) throw new RangeError("That position is longer than 64 KB.");
    if (!text.trim()) throw new RangeError("That is no position: it is empty.");
    const moves = text.replace(LEAD_IN, "");
    const names = moves.split(new RegExp(`[${this.model.partingLetters}]`));
    return names.map((name) => name.trim()).filter(Boolean);
  }

  #write(line) {
    const names = line.slice(1).map(({ name }) => name);
    const moves = names.join(this.model.separator);
    const isMistakable = moves.replace(LEAD_IN, "") !== moves; // as with a move named "start"
    return isMistakable ? `start moves ${moves}` : moves || "start";
  }

  #nameOf(given) {
    if (typeof given === "string") return given;
    const last = this.model.moveCount - 1;
    if (Number.isInteger(given) && given >= 0 && given <= last) return this.bot.name(given);
    throw new RangeError(`${JSON.stringify(given)} is no move: give a name, or 0 to ${last}.`);
  }

  #choose(names, { level, seed, ...limits }) {
    const text = this.#write(this.#replay(names));
    const uniform = seed === undefined ? Math.random() : seeded(`${seed} ${text}`);
    return this.bot.name(this.bot.choose(limits, level ?? 0, uniform * 2 ** 32));
  }

  /** The `scores` by move, the `best` move, and the `values` that the seats can expect after it. */
  #think(limits) {
    const { bot, model } = this;
    const [moves, list] = [bot.moves, bot.scores(limits)];
    const top = list.reduce((one, other) => Math.max(one, other));
    const best = moves[list.findIndex((score) => score >= top - TIE)];
    const scores = new Map(moves.map((move, at) => [move, list[at]]));
    const own = (value, seat) => (seat === bot.turn ? scores.get(best) : value);
    return { scores, best, values: model.hasValue ? bot.expected(best).map(own) : null };
  }

  /** How far each roll lies above their mean, as arena/review.py has it. */
  #luck() {
    const { bot, model } = this;
    const { turn } = bot;
    let left = model.hasValue ? MOST_ROLLS : 0;
    const look = () => {
      if (bot.isRoll) return mean(branches());
      left--;
      return bot.outcome === null ? this.#think({ depth: 1 }).values : bot.returns;
    };
    const branches = () => {
      const { spot, moves } = bot;
      return moves.map((roll) => {
        if (left <= 0) return null;
        bot.spot = spot;
        const [name, chance] = [bot.name(roll), bot.chance(roll)];
        bot.play(roll);
        return { name, chance, values: look() };
      });
    };
    const mean = (rolls) => {
      if (!rolls.every((roll) => roll?.values)) return null;
      const sum = (seat) =>
        rolls.reduce((total, each) => total + each.chance * each.values[seat], 0);
      return model.players.map((_, seat) => sum(seat));
    };
    const rolls = branches();
    const values = mean(rolls);
    const luck = (roll) => [roll.name, { luck: roll.values[turn] - values[turn] }];
    return { values, moves: Object.fromEntries(values ? rolls.map(luck) : []) };
  }
}
