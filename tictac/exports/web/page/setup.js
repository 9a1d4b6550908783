// The form that chooses the game, and who sits in each seat.

import { written } from "./address.js";
import { newSeed } from "./dice.js";
import { $, create, fill, setText } from "./dom.js";
import { youIn } from "./game.js";

const USUAL_LEVEL = 2;

export class SetupForm {
  #fields = $("setup").elements;
  #shown = null;

  /** `onChoose` is given the whole setup, and whether that calls for a new game. */
  constructor(menu, onChoose) {
    this.menu = menu;
    this.#fields.game.append(...menu.games.map(({ name, title }) => new Option(title, name)));
    this.#fields.game.hidden = menu.games.length === 1;
    $("title").classList.toggle("unseen", menu.games.length > 1);
    $("levels").append(...menu.levels.map(({ level, word }) => radio("level", level, level, word)));
    addEventListener("change", ({ target }) => {
      if (target.form !== $("setup") || !this.#shown) return;
      onChoose(this.#after(target), ["game", "side"].includes(target.name));
    });
  }

  /** What the menu says about a setup's game. */
  gameOf(setup) {
    return named(this.menu.games, setup.game);
  }

  /** The setup that is nearest to a written one, among those that the server offers. */
  settle({ side, opponent = [], level = [], dice, ...rest }) {
    const { name, players, opponents, hasChance } = this.gameOf(rest);
    const seatOf = (word) => {
      const seat = players.findIndex(({ name, label }) =>
        [name, label.toLowerCase()].includes(word),
      );
      return seat < 0 ? Number(word === "o" && players.length > 1) : seat;
    };
    const people = side ? side.filter(Boolean).map(seatOf) : [0];
    let bots = 0;
    const seats = players.map((player, seat) => {
      if (people.includes(seat)) return { name: player.name };
      const [wanted, number] = [opponent, level].map((each) => each[bots] ?? each[0]);
      bots++;
      const isLevel = this.menu.levels.some((each) => each.level === Number(number));
      const bot = { opponent: named(opponents, wanted).name };
      return { name: player.name, ...bot, level: isLevel ? Number(number) : USUAL_LEVEL };
    });
    return { game: name, seats, dice: hasChance ? dice || newSeed() : undefined };
  }

  show(setup) {
    if (setup === this.#shown) return;
    this.#shown = setup;
    const { title, players, opponents } = this.gameOf(setup);
    const fields = this.#fields;
    setText($("title"), title);
    document.title = `${title} · tictac`;
    const bots = () => opponents.map(({ name, word }) => new Option(`${name}: ${word}`, name));
    fill(fields.opponent, setup.game, bots);
    fill($("sides"), setup.game, () =>
      players.map(({ name, label }, seat) => radio("side", name, label, seat ? "" : "first")),
    );
    fill($("seats"), setup.game, () => players.map((each, seat) => this.#row(each, seat, bots())));
    fields.game.value = setup.game;
    const bot = setup.seats.find(({ opponent }) => opponent);
    const hasLevels = ({ opponent }) => opponent && named(opponents, opponent).levels;
    $("bots").hidden = !bot;
    $("levels").disabled = !setup.seats.some(hasLevels);
    if (bot) {
      [fields.opponent.value, fields.level.value] = [bot.opponent, bot.level];
      setText($("about"), named(opponents, bot.opponent).about);
    }
    $("sides").parentElement.hidden = players.length === 1;
    if (youIn(setup) === null) $("table-plan").open = true;
    setup.seats.forEach((each, seat) => {
      $("sides").querySelectorAll("input")[seat].checked = seat === youIn(setup);
      fields[`seat${seat}`].value = each.opponent ?? "";
      fields[`level${seat}`].value = each.level ?? USUAL_LEVEL;
      fields[`level${seat}`].disabled = !hasLevels(each);
    });
  }

  /** The setup that a change to one field asks for. */
  #after({ name, value, dataset }) {
    const before = written(this.#shown);
    if (name === "game") return this.settle({ ...before, game: value, dice: undefined });
    if (!dataset.seat) return this.settle({ ...before, [name]: [value] });
    const [who, level] = ["seat", "level"].map((key) => this.#fields[key + dataset.seat].value);
    const seats = this.#shown.seats.map((each, seat) =>
      seat === Number(dataset.seat) ? { name: each.name, opponent: who, level } : each,
    );
    return this.settle(written({ ...this.#shown, seats }));
  }

  #row({ label }, seat, bots) {
    const levels = this.menu.levels.map(({ level }) => new Option(`Level ${level}`, level));
    const players = [new Option("A person", ""), ...bots];
    const selects = [
      create("select", { name: `seat${seat}`, ariaLabel: `Who plays ${label}` }, ...players),
      create("select", { name: `level${seat}`, ariaLabel: `The level of ${label}` }, ...levels),
    ];
    for (const select of selects) select.dataset.seat = seat;
    return create("li", {}, create("span", {}, label), ...selects);
  }
}

const named = (choices, wanted) =>
  choices.find(({ name, aliases = [] }) => [name, ...aliases].includes(wanted)) ?? choices[0];

function radio(name, value, text, detail = "") {
  const input = create("input", { type: "radio", name, value });
  return create("label", {}, input, create("span", {}, `${text} `, create("small", {}, detail)));
}
