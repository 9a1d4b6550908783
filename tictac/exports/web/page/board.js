// The board that is played on: a diagram whose cells are buttons, and a button for each other move.

import { Diagram, place } from "./diagram.js";
import { $, create, setText, signed } from "./dom.js";

const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

export class Board {
  /** The name of the cell that the mouse is over, or that the keyboard has reached. */
  pointedAt = null;
  #diagram = null;
  /** The button of each cell and of each other move, by name. */
  #buttons = new Map();
  #position = null;
  #playable = false;
  /** The position that could be played in when a finger or the mouse last went down. */
  #pressedIn = null;

  /** `onPlay` and `onRefuse` are given a move's name. `onPoint` tells that `pointedAt` changed. */
  constructor(element, listeners) {
    this.element = element;
    this.listeners = listeners;
    const on = (type, handle) => element.addEventListener(type, handle);
    on("click", (event) => this.#click(event));
    on("keydown", (event) => this.#press(event));
    on("pointerdown", () => {
      this.#pressedIn = this.#playable ? this.#position : null;
    });
    on("pointermove", ({ pointerType, target }) => pointerType === "touch" || this.#point(target));
    on("pointerleave", () => this.#point(null));
    on("focusin", ({ target }) => target.matches(":focus-visible") && this.#point(target));
    on("focusout", () => this.#point(null));
  }

  /** `hint` and `fault` name a good and a bad move, `targets` lists cells, and `scores` is by name. */
  show(layout, position, { playable, hint, fault, targets, scores }) {
    if (this.#diagram?.layout !== layout) this.#build(layout);
    if (this.#position !== position) this.#offerOthers(position);
    this.#position = position;
    this.#playable = playable;
    this.#diagram.draw(position, position.legal);
    for (const [name, button] of this.#buttons) {
      const isLegal = position.legal.includes(position.redirects[name] ?? name);
      button.classList.toggle("legal", playable && isLegal);
      button.classList.toggle("hinted", name === hint);
      button.classList.toggle("landing", name === this.pointedAt && playable && isLegal);
      button.classList.toggle("fault", name === fault);
      button.ariaDisabled = !(playable && isLegal);
      const score = tint(button, scores?.[name]?.score);
      if (this.#diagram.cells.has(name)) {
        setText(button, score);
        button.ariaLabel = `${name} ${button.dataset.mark ?? "empty"} ${score}`.trim();
      } else {
        setText(button, `${name} ${score}`.trim());
      }
    }
    this.#diagram.groups.forEach((group, index) => {
      const outcome = position.groups[index];
      const isTarget = layout.groups[index].some((name) => targets.includes(name));
      group.classList.toggle("target", isTarget);
      group.role = outcome && "group";
      group.ariaLabel =
        outcome && (outcome === "draw" ? "Drawn" : `Won by ${outcome.toUpperCase()}`);
    });
    // Tab enters the board once, on a cell that can be played.
    if (!$("board").contains(document.activeElement)) this.#makeTabStop(this.#entry);
  }

  /** Puts the focus on a legal move, if there is one. */
  focus() {
    if (!document.activeElement.matches(".legal")) this.#focus(this.#entry);
  }

  get #entry() {
    const { legal, last } = this.#position;
    return legal[0] ?? (this.#diagram.cells.has(last) ? last : this.#diagram.layout.cells[0]);
  }

  #button(name, className) {
    const element = create("button", { type: "button", className });
    element.dataset.square = name;
    this.#buttons.set(name, element);
    return element;
  }

  /** Gives each legal move that is no cell a button, below the game's own sketch if it has one. */
  #offerOthers({ legal, sketch }) {
    for (const { dataset } of $("others").children) this.#buttons.delete(dataset.square);
    const names = legal.filter((name) => !this.#diagram.cells.has(name));
    const buttons = names.map((name) => this.#button(name, "choice"));
    $("others").replaceChildren(...(sketch ? [create("pre", {}, sketch)] : []), ...buttons);
  }

  #build(layout) {
    this.#buttons.clear();
    this.#position = null;
    this.#diagram = new Diagram($("board"), layout, (name) => this.#button(name, "cell"));
    $("frame").hidden = !layout.cells.length;
    $("others").hidden = !layout.hasOthers;
    const { tops, lefts } = this.#diagram.geometry;
    const label = (text, axis) =>
      create("span", { className: `label ${axis}`, ariaHidden: true }, text);
    $("board").append(
      ...layout.rows.map((text, row) => place(label(text, "row"), { y: tops[row] })),
      ...layout.columns.map((text, column) => place(label(text, "column"), { x: lefts[column] })),
    );
  }

  #click({ target, detail }) {
    const name = target.dataset.square;
    if (!name) return;
    this.#makeTabStop(name);
    // A click that the keyboard made has no press, and its `detail` is 0.
    const isStale = detail > 0 && this.#pressedIn !== this.#position;
    if (!target.matches(".legal")) this.listeners.onRefuse(name);
    else if (!isStale) this.listeners.onPlay(this.#position.redirects[name] ?? name);
  }

  #press(event) {
    // The focus goes to a legal cell after each reply, so a held Enter would play a whole game.
    if (event.repeat && event.key === "Enter") event.preventDefault();
    const { rows, columns, cells } = this.#diagram.layout;
    const from = cells.indexOf(event.target.dataset.square);
    if (from < 0 || !(event.key in ARROWS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [down, right] = ARROWS[event.key];
    const row = (Math.floor(from / columns.length) + down + rows.length) % rows.length;
    const column = (from + right + columns.length) % columns.length;
    this.#focus(cells[row * columns.length + column]);
  }

  #point(element) {
    const square = element?.dataset.square;
    const name = this.#position?.redirects[square] ?? square ?? null;
    if (name === this.pointedAt) return;
    this.pointedAt = name;
    this.listeners.onPoint();
  }

  #focus(name) {
    this.#makeTabStop(name);
    (this.#buttons.get(name) ?? this.element).focus({ preventScroll: true });
  }

  #makeTabStop(wanted) {
    const { cells, layout } = this.#diagram;
    const stop = cells.has(wanted) ? wanted : layout.cells[0];
    for (const [name, cell] of cells) cell.tabIndex = name === stop ? 0 : -1;
  }
}

/** Colours a button by its score, if it has one, and returns the score as text. */
function tint(button, score) {
  button.classList.toggle("scored", score !== undefined);
  if (score === undefined) return "";
  button.style.setProperty("--tint", score < 0 ? "var(--bad)" : "var(--good)");
  button.style.setProperty("--strength", `${Math.round(75 * Math.sqrt(Math.abs(score)))}%`);
  return signed(score);
}
