// The board that is played on: a diagram whose cells are buttons.

import { Diagram } from "./diagram.js";
import { $, create, place, setText, toggle } from "./dom.js";
import { neighbour } from "./geometry.js";
import { bindGestures } from "./gestures.js";
import { isSteered } from "./picker.js";
import { NO_CELL } from "./pieces.js";
import { markVerdicts, tint } from "./scores.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEPS = { "[": -1, "]": 1 };

export class Board {
  /** The cell that the mouse is over, or that the keyboard has reached. */
  pointedAt = null;
  #diagram = null;
  #built = {};
  #view = null;
  /** The position that could be played in when a finger or the mouse last went down. */
  #pressedIn = null;

  /**
   * `onPick` is given a cell, and `onDirection` a word such as "left", for a game with such a move.
   * `onPoint` tells that `pointedAt` has changed.
   */
  constructor(listeners) {
    this.listeners = listeners;
    const on = (type, handle) => $("board").addEventListener(type, handle);
    on("click", (event) => this.#click(event));
    on("pointerdown", () => {
      this.#pressedIn = this.#view.isPlayable ? this.#view.picker.position : null;
    });
    on("pointermove", ({ pointerType, target }) => pointerType === "touch" || this.#point(target));
    on("pointerleave", () => this.#point(null));
    on("focusin", ({ target }) => target.matches(":focus-visible") && this.#point(target));
    on("focusout", () => this.#point(null));
    addEventListener("keydown", (event) => this.#press(event));
    bindGestures($("board"), {
      onLift: (cell) => this.#lift(cell),
      onDrop: (cell) => this.#view.picker.next.has(cell) && listeners.onPick(cell),
      onSwipe: listeners.onDirection,
    });
  }

  /**
   * `hint` and `fault` are a good and a bad move, and `trail` the latest ones. `targets` lists cells
   * to point out, and `scores` is by a move's name.
   */
  show(view) {
    const { about, you, picker, isPlayable, trail, hint, fault, targets } = view;
    if (about !== this.#built.about || you !== this.#built.you) this.#build(about, you);
    this.#view = view;
    if (!this.#diagram) return;
    const { position, picks, marks, next, isObvious } = picker;
    const arrows = { good: [hint?.cells], bad: [fault?.cells], picked: [picks] };
    this.#diagram.draw(position, { marks, arrows, trail: picks.length ? [] : trail });
    this.#diagram.cells.forEach((button, cell) => {
      const isLegal = isPlayable && next.has(position.redirects?.[cell] ?? cell);
      toggle(button, {
        legal: isLegal,
        offered: isPlayable && next.has(cell) && !isObvious && this.#diagram.groups.length === 1,
        landing: isLegal && cell === this.pointedAt,
        picked: cell === picks.at(-1) && !(picker.hasStacks && picks.length % 2 === 0),
        loose: isPlayable && about.hasSteps && (isLegal || picks.includes(cell)),
      });
      markVerdicts(button, hint?.cells, fault?.cells, cell);
      this.#label(button, cell, marks[cell], next.get(cell));
    });
    this.#diagram.groups.forEach((group, index) => {
      const outcome = position.groups?.[index] ?? null;
      toggle(group, { target: about.layout.groups[index].some((cell) => targets.includes(cell)) });
      group.role = outcome === null ? null : "group";
      const winner = about.players[outcome];
      group.ariaLabel = winner ? `Won by ${winner.label}` : outcome === "draw" ? "Drawn" : null;
    });
    // Tab enters the board once, on a cell that can be played.
    if (!$("board").contains(document.activeElement)) this.#makeTabStop(this.#entry);
  }

  /** Puts the focus on a cell that can be picked. Returns whether there is one. */
  focus() {
    const canPick = this.#view.isPlayable && this.#view.picker.next.size > 0;
    if (canPick && !document.activeElement.matches(".cell.legal")) this.#focus(this.#entry);
    return canPick;
  }

  /** What a cell is called, on the screen and in a sentence. */
  nameOf(cell) {
    const { about, you, picker } = this.#view;
    const { names, own_names: own, shape } = about.layout;
    const name = (own[you ?? picker.position.turn] ?? names)[cell];
    return name || `row ${Math.floor(cell / shape[1]) + 1}, column ${(cell % shape[1]) + 1}`;
  }

  get #entry() {
    const { next, position } = this.#view.picker;
    return [...next.keys()][0] ?? position.last?.cells.at(-1) ?? this.#reachable[0];
  }

  /** The cells that the keyboard and a screen reader can reach. */
  get #reachable() {
    return [...this.#diagram.cells.keys()].filter((cell) => !this.#diagram.cells[cell].hidden);
  }

  #label(button, cell, mark, moves) {
    const { about, picker, scores } = this.#view;
    const { labels, surface, names, isGrid } = about.layout;
    const name = this.nameOf(cell);
    const known = [...(moves ?? [])].map((move) => scores?.moves[move]?.score ?? -Infinity);
    const score = tint(button, Math.max(...known), scores?.scale);
    const [, corner, figure] = button.children;
    const isNamed = !labels.length && names[cell] && surface !== "paper";
    setText(corner, isNamed ? name : "");
    setText(figure, score);
    button.hidden = mark === NO_CELL && !moves && (surface !== "paper" || !isGrid);
    button.dataset.square = name;
    button.ariaDisabled = !button.matches(".legal, .picked");
    const state = picker.picks.includes(cell) ? "picked" : "";
    button.ariaLabel = [name, this.#diagram.describe(mark), state, score].filter(Boolean).join(" ");
  }

  #build(about, you) {
    this.#built = { about, you };
    this.pointedAt = null;
    $("frame").hidden = !about.layout;
    const makeCell = () => create("button", { type: "button", className: "cell" });
    this.#diagram = about.layout && new Diagram($("board"), about, you, makeCell);
    if (!this.#diagram) return $("board").replaceChildren();
    this.#diagram.cells.forEach((button, cell) => {
      button.dataset.cell = cell;
      button.append(create("small", { className: "name" }), create("span", { className: "score" }));
    });
    const { labels, width, height } = this.#diagram.geometry;
    const label = ({ text, x, y }) =>
      place(create("span", { className: "label", ariaHidden: true }, text), { x, y });
    $("board").append(...labels.map(label));
    place($("table"), { columns: width, rows: height });
    toggle($("board"), {
      steered: isSteered(about),
      crowded: width > 10 && about.layout.surface !== "stacks",
    });
  }

  #click({ target, detail }) {
    if (!target.dataset.cell) return;
    const { position } = this.#view.picker;
    const cell = Number(target.dataset.cell);
    this.#makeTabStop(cell);
    // A click that the keyboard made has no press, and its `detail` is 0.
    const isStale = detail > 0 && this.#pressedIn !== position;
    if (!(isStale && this.#view.isPlayable))
      this.listeners.onPick(position.redirects?.[cell] ?? cell);
  }

  #lift(cell) {
    const { picker, isPlayable } = this.#view;
    if (!isPlayable || this.#pressedIn !== picker.position || !picker.leadsOn(cell))
      return undefined;
    if (picker.next.has(cell) || cell !== picker.picks.at(-1)) this.listeners.onPick(cell);
    const { firstChild: contents } = this.#diagram.cells[cell];
    return contents.lastChild ?? contents;
  }

  #press(event) {
    const { key, target } = event;
    // The focus goes to a legal cell after each reply, so a held Enter would play a whole game.
    if (event.repeat && key === "Enter") event.preventDefault();
    const isHere = target === document.body || $("table").contains(target);
    if (!this.#diagram || !isHere || event.altKey !== event.ctrlKey || event.metaKey) return;
    const from = target.dataset.cell ? Number(target.dataset.cell) : undefined;
    if (key in STEPS) {
      const cells = [...this.#view.picker.next.keys()].sort((a, b) => STEPS[key] * (a - b));
      this.#focus(cells.find((cell) => STEPS[key] * (cell - from) > 0) ?? cells[0] ?? this.#entry);
    } else if (key in ARROWS && isSteered(this.#view.about)) {
      event.preventDefault();
      this.listeners.onDirection(key.slice("Arrow".length).toLowerCase());
    } else if (key in ARROWS && (from !== undefined || target === $("table"))) {
      event.preventDefault();
      const { centres } = this.#diagram.geometry;
      this.#focus(
        from === undefined ? this.#entry : neighbour(centres, this.#reachable, from, ARROWS[key]),
      );
    }
  }

  #point(element) {
    const { cell } = element?.dataset ?? {};
    const meant = cell ? (this.#view.picker.position.redirects?.[cell] ?? Number(cell)) : null;
    if (meant === this.pointedAt) return;
    this.pointedAt = meant;
    this.listeners.onPoint();
  }

  #focus(cell) {
    this.#makeTabStop(cell);
    this.#diagram.cells[cell].focus({ preventScroll: true });
  }

  #makeTabStop(stop) {
    this.#diagram.cells.forEach((button, cell) => {
      button.tabIndex = cell === stop ? 0 : -1;
    });
  }
}
