// Draws a position of any layout: the surface, the cells in their groups, the marks and the lines.

import { create, fill, place, shape, toggle } from "./dom.js";
import { measure } from "./geometry.js";
import { inPairs } from "./picker.js";
import { EMPTY, NO_CELL, paint, piece, piecesIn } from "./pieces.js";

/** How far a winning line reaches past the middle of its last cell, as a part of its length. */
const OVERSHOOT = 0.14;
const [GROUP_PADDING, TALLEST_STACK, MOST_SEEDS] = [0.06, 5, 24];
const GOLDEN_ANGLE = 2.39996;
const HEXAGON = [0, 1, 2, 3, 4, 5].map((corner) =>
  [Math.sin, Math.cos].map((part) => part((corner * Math.PI) / 3) / Math.sqrt(3)),
);
const STROKES = { "+": "dot", "-": "across", "|": "down" };

export class Diagram {
  /** `about` is the menu's entry for the game. `makeCell` returns the element for a cell. */
  constructor(element, about, you, makeCell) {
    const { layout, players } = about;
    Object.assign(this, { layout, players, geometry: measure(about, you) });
    const { width, height } = this.geometry;
    this.hasKings = layout.start.some((mark) => piecesIn(mark, players)?.isCapital === false);
    this.cells = layout.names.map((_, cell) => this.#dress(makeCell(cell), cell));
    this.groups = layout.groups.map((cells) => this.#group(cells));
    const layer = () => shape("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true });
    const ground = layer();
    ground.append(...this.#ground());
    this.lines = layer();
    const kind = layout.tiling === "hex" ? "hex" : layout.isGrid ? "tiles" : "spots";
    Object.assign(element.dataset, { surface: layout.surface, kind });
    place(element, { columns: width, rows: height });
    element.replaceChildren(ground, ...this.groups, this.lines);
  }

  /** Draws the `marks`, and an arrow for each move of several cells in `arrows`, by its kind. */
  draw(position, { marks = position.marks, arrows = {}, trail = [position.last] } = {}) {
    const open = new Set(
      this.groups.length > 1 ? position.moves.flatMap(({ cells }) => cells) : [],
    );
    const last = new Set(trail.flatMap((move) => move?.cells ?? []));
    this.cells.forEach((element, cell) => {
      const mark = marks[cell];
      fill(element.firstChild, mark, () => this.#contents(mark));
      if ([EMPTY, NO_CELL].includes(mark)) delete element.dataset.mark;
      else element.dataset.mark = mark.toLowerCase();
      toggle(element, { last: last.has(cell), open: open.has(cell), void: mark === NO_CELL });
    });
    this.groups.forEach((group, index) => {
      const outcome = position.groups?.[index] ?? null;
      if (Number.isInteger(outcome)) paint(group.lastChild, this.players, outcome);
      else delete group.lastChild.dataset.colour;
      fill(group.lastChild, outcome, () => (outcome === null ? [] : [this.#trophy(outcome)]));
      toggle(group, { closed: outcome !== null, playable: group.querySelector(".open") });
    });
    const moves = Object.entries({ trail: trail.map((move) => move?.cells), ...arrows });
    this.lines.replaceChildren(
      ...(position.lines ?? []).flatMap((ends) => this.#winningLine(ends)),
      ...moves.flatMap(([kind, routes]) =>
        routes.flatMap((cells) => this.#arrows(kind, cells ?? [])),
      ),
    );
  }

  /** A mark in words. */
  describe(mark) {
    const { seats, label, isCapital } = piecesIn(mark, this.players) ?? {};
    if (seats) {
      const owners = seats.map((seat) => this.players[seat].label).join(" and ");
      return [label, owners, isCapital && this.hasKings && "king"].filter(Boolean).join(" ");
    }
    if ([EMPTY, NO_CELL].includes(mark)) return "empty";
    if (this.layout.surface === "paper" && mark in STROKES) return mark === "+" ? "dot" : "line";
    return this.layout.surface === "pits" ? `${mark} seeds` : mark;
  }

  #dress(element, cell) {
    const { names, surface } = this.layout;
    const [, columns] = this.layout.shape;
    const [row, column] = [Math.floor(cell / columns), cell % columns];
    const isNumbered = /^\d+$/.test(names[cell]);
    toggle(element, {
      odd: (row + (surface === "stacks" && isNumbered ? Number(names[cell]) - row : column)) % 2,
      upright: row % 2,
      far: this.geometry.centres[cell].y < this.geometry.height / 2,
      store: ["stacks", "pits"].includes(surface) && !isNumbered,
    });
    element.append(create("span", { className: "contents" }));
    return element;
  }

  #group(cells) {
    const { centres, tall } = this.geometry;
    const shown = cells.filter((cell) => !this.layout.gaps.includes(cell));
    const extent = (axis, size) => {
      const places = shown.map((cell) => centres[cell][axis]);
      const start = Math.min(...places) - size / 2 - GROUP_PADDING;
      return [start, Math.max(...places) + size / 2 + GROUP_PADDING - start];
    };
    const [[x, w], [y, h]] = [extent("x", 1), extent("y", tall)];
    const children = cells.map((cell) =>
      place(this.cells[cell], { x: centres[cell].x - x, y: centres[cell].y - y, h: tall }),
    );
    const trophy = create("span", { className: "trophy" });
    return place(create("div", { className: "group" }, ...children, trophy), { x, y, w, h });
  }

  /** What lies under the cells: the sides that players own, the hexagons and the edges. */
  *#ground() {
    const { borders, tiling, edges, gaps } = this.layout;
    const [rows, columns] = this.layout.shape;
    const { centres } = this.geometry;
    const corners = [0, columns - 1, rows * columns - 1, (rows - 1) * columns, 0];
    for (const [side, seat] of borders.entries()) {
      if (seat === null || !this.layout.isGrid) continue;
      const band = shape("path", { class: "border", d: this.#path(corners.slice(side, side + 2)) });
      yield paint(band, this.players, seat);
    }
    for (const [cell, { x, y }] of tiling === "hex" ? centres.entries() : []) {
      const points = HEXAGON.map(([right, down]) => [x + right, y + down]).join(" ");
      if (!gaps.includes(cell)) yield shape("polygon", { class: "hexagon", points });
    }
    for (const edge of edges) yield shape("path", { class: "edge", d: this.#path(edge) });
  }

  #contents(mark) {
    const { players } = this;
    const { surface } = this.layout;
    const { seats, seat, label, isCapital } = piecesIn(mark, players) ?? {};
    if (seats?.length > 1) {
      const pieces = seats.map((each) => piece(players, each));
      return [create("span", { className: "crowd" }, ...pieces, label)];
    }
    if (seat !== undefined && surface === "stacks") {
      const length = Math.min(Number(label) || 1, TALLEST_STACK);
      const isCounted = (at) => at === length - 1 && label > length;
      return Array.from({ length }, (_, at) => piece(players, seat, isCounted(at) ? label : ""));
    }
    if (seat !== undefined)
      return [piece(players, seat, label || (isCapital && this.hasKings ? "♛" : ""))];
    if ([EMPTY, NO_CELL].includes(mark)) return [];
    if (surface === "paper" && mark in STROKES) return [create("i", { className: STROKES[mark] })];
    const text = place(create("span", { className: "text" }, mark), { letters: [...mark].length });
    const number = Number(mark.replace(/^(\d+)k$/, "$1000"));
    if (surface === "pits") return [...seeds(number), text];
    toggle(text, { tile: number > 0 });
    return [place(text, { heat: Math.log2(number || 1) })];
  }

  #trophy(outcome) {
    return outcome === "draw"
      ? create("i", { className: "piece drawn" })
      : piece(this.players, outcome);
  }

  #path(cells) {
    return `M${cells.map((cell) => Object.values(this.geometry.centres[cell])).join("L")}`;
  }

  #winningLine(ends) {
    const [from, to] = ends.map((cell) => this.geometry.centres[cell]);
    const along = (part) => ["x", "y"].map((key) => from[key] + part * (to[key] - from[key]));
    const d = `M${along(-OVERSHOOT)}L${along(1 + OVERSHOOT)}`;
    return ["halo", "winning-line"].map((name) => shape("path", { class: name, d }));
  }

  #arrows(kind, cells) {
    const hasStacks = this.layout.surface === "stacks";
    const steps = hasStacks ? inPairs(cells) : cells.slice(1).map((cell, at) => [cells[at], cell]);
    return steps.map((step, at) => {
      const [from, to] = step.map((cell) => {
        const { x, y } = this.geometry.centres[cell];
        const inward = hasStacks ? Math.sign(this.geometry.height / 2 - y) * (1.4 - 0.6 * at) : 0;
        return { x, y: y + inward };
      });
      const angle = Math.atan2(to.y - from.y, to.x - from.x);
      const back = ({ x, y }, by, turn = 0) => [
        x - by * Math.cos(angle + turn),
        y - by * Math.sin(angle + turn),
      ];
      const [x, y] = back(to, hasStacks ? 0 : 0.36);
      const head = [0.6, -0.6].map((turn) => back({ x, y }, 0.22, turn));
      const d = `M${back(from, hasStacks ? 0 : -0.1)}L${x},${y}M${head[0]}L${x},${y}L${head[1]}`;
      return shape("path", { class: `arrow ${kind}`, d });
    });
  }
}

/** Seeds lie as those of a sunflower do. */
function seeds(count) {
  const length = Math.min(count, MOST_SEEDS);
  return Array.from({ length }, (_, at) => {
    const [reach, angle] = [Math.sqrt((at + 0.5) / Math.max(length, 7)), at * GOLDEN_ANGLE];
    const where = { right: reach * Math.cos(angle), down: reach * Math.sin(angle) };
    return place(create("i", { className: "seed" }), where);
  });
}
