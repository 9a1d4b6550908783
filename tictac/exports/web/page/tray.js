// What lies below the board: the last roll, and a button for each move that needs one.

import { facesOf } from "./dice.js";
import { $, create, fill, place, setText, toggle } from "./dom.js";
import { paint } from "./pieces.js";
import { markVerdicts, tint } from "./scores.js";

/** With more buttons than this, there is a box to find one by its name. */
const MANY = 24;
/** Where the pips of each face lie, in a grid of three by three. Any other face has its number. */
const PIPS = [[4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

export class Tray {
  #view = null;
  #pressedIn = null;

  /** `onPlay` is given the name of a move. */
  constructor(onPlay) {
    $("others").addEventListener("pointerdown", () => {
      this.#pressedIn = this.#view.isPlayable ? this.#view.picker.position : null;
    });
    $("others").addEventListener("click", ({ target, detail }) => {
      const isStale = detail > 0 && this.#pressedIn !== this.#view.picker.position;
      if (target.matches(".legal") && !isStale) onPlay(target.dataset.move);
    });
    $("filter").addEventListener("input", () => this.show(this.#view));
    $("filter").addEventListener("keydown", ({ key }) => {
      const buttons = [...$("others").querySelectorAll(".legal:not([hidden])")];
      const exact = buttons.find(({ dataset }) => dataset.move === $("filter").value.trim());
      if (key === "Enter") (exact ?? (buttons.length === 1 ? buttons[0] : null))?.click();
    });
  }

  /** It takes the view that the board does. `roll` is the latest, as its `name`, `seat` and `ply`. */
  show(view) {
    const { about, picker, isPlayable, hint, fault, scores, roll } = view;
    const { position, picks, finished } = picker;
    if (position !== this.#view?.picker.position) $("filter").value = "";
    this.#view = view;
    const legal = picks.length
      ? finished
      : position.moves.filter(({ cells }) => !cells.length).map(({ name }) => name);
    const names = picks.length ? legal : [...new Set([...about.buttons, ...legal])];
    if (names.length > MANY) names.sort(new Intl.Collator("en", { numeric: true }).compare);
    // Buttons that stay are never made anew, so that they keep the focus.
    fill($("others"), names, () => names.map(choice));
    const wanted = picks.length ? "" : $("filter").value.trim().toLowerCase();
    const isLegal = new Set(isPlayable ? legal : []);
    for (const button of $("others").children) {
      const { move } = button.dataset;
      toggle(button, { legal: isLegal.has(move) });
      markVerdicts(button, hint && [hint.name], fault && [fault.name], move);
      button.ariaDisabled = !isLegal.has(move);
      button.hidden = !move.toLowerCase().includes(wanted);
      const score = tint(button, scores?.moves[move]?.score, scores?.scale);
      setText(button.lastChild, score && ` ${score}`);
    }
    $("others").toggleAttribute("data-vanishes", names.length > about.buttons.length);
    $("filter").hidden = names.length <= MANY;
    const isFixed = !about.layout || about.buttons.length > 0 || about.hasChance;
    toggle($("tray"), { rolls: about.hasChance, passing: !isFixed && picks.length > 0 });
    $("tray").hidden = !isFixed && !names.length;
    $("sketch").hidden = !position.sketch;
    setText($("sketch"), position.sketch ?? "");
    const lines = position.sketch?.split("\n") ?? [];
    place($("sketch"), {
      lines: lines.length,
      letters: Math.max(0, ...lines.map(({ length }) => length)),
    });
    const dice = () =>
      facesOf(roll?.name).map((face) => paint(die(face), about.players, roll.seat));
    fill($("dice"), roll ?? null, dice);
  }

  focus() {
    if (document.activeElement.matches(".choice.legal, #filter")) return;
    ($("others").querySelector(".legal") ?? $("table")).focus({ preventScroll: true });
  }
}

function choice(name) {
  const button = create("button", { type: "button", className: "choice" }, name, create("small"));
  button.dataset.move = name;
  return button;
}

function die(face) {
  const pip = (at) => place(create("i"), { row: 1 + Math.floor(at / 3), column: 1 + (at % 3) });
  const properties = { className: "die", role: "img", ariaLabel: `A die that shows ${face}` };
  return create("span", properties, ...(PIPS[face - 1]?.map(pip) ?? [create("b", {}, face)]));
}
