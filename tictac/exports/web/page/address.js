// The game in the address bar, and in the browser's history.
//
// `side` names each player who is a person. `opponent` and `level` stand once for each bot, or just
// once if the bots are alike. `dice` is the seed of the rolls.

import { startsWith } from "./game.js";

export function readAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  const { moves = "", ...setup } = Object.fromEntries(query);
  for (const key of ["side", "opponent", "level"]) {
    if (query.has(key)) setup[key] = query.getAll(key);
  }
  const names = moves
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(unescapeName);
  return { setup, moves: names, undone: history.state?.undone ?? [] };
}

/** A setup as an address has it. */
export function written({ game, seats, dice }) {
  const bots = seats.filter(({ opponent }) => opponent);
  const people = seats.filter(({ opponent }) => !opponent).map(({ name }) => name);
  const ofBots = (key) => {
    const values = bots.map((bot) => bot[key]);
    return new Set(values).size === 1 ? values.slice(0, 1) : values;
  };
  const side = people.length ? people : [""];
  return { game, opponent: ofBots("opponent"), level: ofBots("level"), side, dice };
}

/** The link to a written setup and some moves. */
export function linkTo({ setup, moves }) {
  const fields = Object.entries({ ...setup, moves: moves.map(escapeName).join(" ") });
  const pairs = fields.flatMap(([key, value]) => [value ?? []].flat().map((each) => [key, each]));
  return `#${new URLSearchParams(pairs)}`;
}

/** Puts a game in the address. If that would drop any move, Back leads to the old address. */
export function writeAddress({ setup, moves, undone }, isOpeningLink) {
  const old = readAddress();
  const isSame = old.setup.game === setup.game && old.setup.dice === setup.dice;
  const keepsAll = isOpeningLink || !old.moves.length || (isSame && startsWith(moves, old.moves));
  const link = linkTo({ setup: written(setup), moves });
  history[keepsAll ? "replaceState" : "pushState"]({ undone }, "", link);
}

// A move's name may hold the spaces and commas that otherwise part the moves.
const escapeName = (name) => name.replace(/[\s,%]/g, encodeURIComponent);
const unescapeName = (name) => name.replace(/%(20|2C|25)/g, decodeURIComponent);
