// What the players' pieces look like, and what a cell's mark means.

import { create, place } from "./dom.js";

export const [EMPTY, NO_CELL] = [".", " "];

/** The `seats` whose initials a mark holds, as in looks.py. `seat` is that of a lone piece. */
export function piecesIn(mark, players) {
  const letters = mark.replace(/\P{L}/gu, "");
  const initials = players.map(({ name }) => [...name][0].toLowerCase());
  const seats = [...letters].map((letter) => initials.indexOf(letter.toLowerCase()));
  const isOwned = (seat) => seat >= 0 && initials.lastIndexOf(initials[seat]) === seat;
  const isCapital = letters !== letters.toLowerCase();
  if (!letters || !seats.every(isOwned) || (isCapital && letters !== letters.toUpperCase()))
    return null;
  const label = mark.replace(/\p{L}/gu, "").trim();
  return { seats, seat: seats.length > 1 ? undefined : seats[0], label, isCapital };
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
