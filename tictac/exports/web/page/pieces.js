// What the players' pieces look like, and what a cell's mark means.

import { create, place } from "./dom.js";

export const [EMPTY, NO_CELL] = [".", " "];

/** The `seat` of a mark whose one letter is the initial of one player alone, as in looks.py. */
export function pieceOf(mark, players) {
  const letter = mark.replace(/\P{L}/gu, "");
  const isOwner = ({ name }) => [...name][0].toLowerCase() === letter.toLowerCase();
  if (players.filter(isOwner).length !== 1) return null;
  const label = mark.replace(letter, "").trim();
  return { seat: players.findIndex(isOwner), label, isCapital: letter !== letter.toLowerCase() };
}

/** Gives an element a player's colour. Black and white differ enough; the others have a shape. */
export function paint(element, players, seat) {
  const { label, colour, paint } = players[seat];
  const shape = ["X", "O"].includes(label) ? label.toLowerCase() : `emblem${seat}`;
  Object.assign(element.dataset, {
    colour,
    shape: ["black", "white"].includes(colour) ? "stone" : shape,
  });
  return place(element, { paint });
}

export function piece(players, seat, label = "") {
  const element = create("i", { className: "piece", ariaHidden: true });
  if (label) element.append(create("b", {}, label));
  return paint(element, players, seat);
}
