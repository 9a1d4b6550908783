// Draws a position of any layout: cells in groups, marks, and the winning lines.

import { create, setMark, shape } from "./dom.js";
import { measure } from "./geometry.js";

/** How far a winning line reaches past the middle of its last cell, as a part of its length. */
const OVERSHOOT = 0.14;

export class Diagram {
  /** `makeCell` returns the element for the cell of a given name. */
  constructor(element, layout, makeCell) {
    this.layout = layout;
    this.geometry = measure(layout);
    const { width, height, cell, group } = this.geometry;
    this.cells = new Map(layout.cells.map((name) => [name, makeCell(name)]));
    this.groups = layout.groups.map((names) => {
      const box = group(names);
      const cells = names.map((name) => {
        const { x, y } = cell(name);
        return place(this.cells.get(name), { x: x - box.x, y: y - box.y });
      });
      return place(create("div", { className: "group" }, ...cells), box);
    });
    this.lines = shape("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true });
    place(element, { columns: width, rows: height }).replaceChildren(...this.groups, this.lines);
  }

  /** `open` names the cells to highlight, which helps only where there are several groups. */
  draw(position, open) {
    this.layout.cells.forEach((name, index) => {
      const cell = this.cells.get(name);
      setMark(cell, position.marks[index]);
      cell.classList.toggle("last", name === position.last);
      cell.classList.toggle("open", this.groups.length > 1 && open.includes(name));
    });
    this.groups.forEach((group, index) => {
      setMark(group, position.groups[index]);
      group.classList.toggle("playable", group.querySelector(".open") !== null);
    });
    this.lines.replaceChildren(...position.lines.flatMap((ends) => this.#line(ends)));
  }

  #line(ends) {
    const [from, to] = ends.map(this.geometry.cell);
    const along = (part) => ["x", "y"].map((key) => from[key] + 0.5 + part * (to[key] - from[key]));
    const d = `M${along(-OVERSHOOT)}L${along(1 + OVERSHOOT)}`;
    return ["halo", "winning-line"].map((name) => shape("path", { class: name, d }));
  }
}

/** Hands an element's measures to the style sheet, as custom properties. */
export function place(element, measures) {
  for (const [name, value] of Object.entries(measures)) {
    element.style.setProperty(`--${name}`, value);
  }
  return element;
}
