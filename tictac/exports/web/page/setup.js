// The form that chooses the game, the opponent, the level and the side.

import { $, create, setText } from "./dom.js";

const USUAL_LEVEL = 2;

export class SetupForm {
  #fields = $("setup").elements;

  /** `onChoose` is given the whole setup. */
  constructor(menu, onChoose) {
    this.menu = menu;
    this.#fields.game.append(...menu.games.map(({ name, title }) => new Option(title, name)));
    $("levels").append(...menu.levels.map(levelButton));
    $("setup").addEventListener("change", () => {
      const chosen = ["game", "opponent", "level", "side"].map((key) => [
        key,
        this.#fields[key].value,
      ]);
      onChoose(this.settle(Object.fromEntries(chosen)));
    });
  }

  /** What the menu says about a setup's game. */
  gameOf(setup) {
    return named(this.menu.games, setup.game);
  }

  /** The setup that is nearest to a wanted one, among those that the server offers. */
  settle(wanted) {
    const game = this.gameOf(wanted);
    const isLevel = this.menu.levels.some(({ level }) => level === Number(wanted.level));
    return {
      game: game.name,
      opponent: named(game.opponents, wanted.opponent).name,
      level: isLevel ? Number(wanted.level) : USUAL_LEVEL,
      side: wanted.side === "o" ? "o" : "x",
    };
  }

  show(setup) {
    const { opponents } = this.gameOf(setup);
    const select = this.#fields.opponent;
    if (select.dataset.game !== setup.game) {
      select.dataset.game = setup.game;
      select.replaceChildren(
        ...opponents.map(({ name, word }) => new Option(`${name}: ${word}`, name)),
      );
    }
    for (const [key, value] of Object.entries(setup)) {
      if (this.#fields[key].value !== String(value)) this.#fields[key].value = value;
    }
    const { levels, about } = named(opponents, setup.opponent);
    $("levels").disabled = !levels;
    setText($("about"), about);
  }
}

const named = (choices, wanted) =>
  choices.find(({ name, aliases = [] }) => [name, ...aliases].includes(wanted)) ?? choices[0];

function levelButton({ level, word }) {
  const input = create("input", { type: "radio", name: "level", value: level });
  return create("label", {}, input, create("span", {}, `${level} `, create("small", {}, word)));
}
