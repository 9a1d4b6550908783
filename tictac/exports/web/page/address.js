// The game in the address bar, and in the browser's history.

import { contains } from "./game.js";

export function readAddress() {
  const { moves = "", ...setup } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const names = moves
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(unescapeName);
  return { setup, moves: names, undone: history.state?.undone ?? [] };
}

export const linkTo = ({ setup, moves }) =>
  `#${new URLSearchParams({ ...setup, moves: moves.map(escapeName).join(" ") })}`;

/** Puts a game in the address. If that would drop any move, Back leads to the old address. */
export function writeAddress(record) {
  const { setup, moves } = readAddress();
  // A link that was typed by hand may leave the setup out, and have its moves in capitals.
  const old = { setup: { ...record.setup, ...setup }, moves: lowerCase(moves) };
  const keepsAll = !moves.length || contains({ ...record, moves: lowerCase(record.moves) }, old);
  history[keepsAll ? "replaceState" : "pushState"]({ undone: record.undone }, "", linkTo(record));
}

const lowerCase = (moves) => moves.map((move) => move.toLowerCase());

// A move's name may hold the spaces and commas that otherwise part the moves.
const escapeName = (name) => name.replace(/[\s,%]/g, encodeURIComponent);
const unescapeName = (name) => name.replace(/%(20|2C|25)/g, decodeURIComponent);
