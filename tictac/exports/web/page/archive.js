// The latest games, kept in this browser, so that closing the tab loses none of them.

import { linkTo } from "./address.js";
import { $, create } from "./dom.js";
import { contains } from "./game.js";

const KEY = "tictac-games";
const MAX_GAMES = 100;

function read() {
  try {
    return JSON.parse(localStorage.getItem(KEY)) ?? [];
  } catch {
    return []; // The browser allows no storage.
  }
}

/** Keeps a game, in place of any earlier stage of it. `summary` says how it stands. */
export function keep({ setup, moves }, summary) {
  const record = { setup, moves, summary };
  const others = read().filter((each) => !contains(record, each));
  if (others.some((each) => contains(each, record))) return;
  try {
    localStorage.setItem(KEY, JSON.stringify([record, ...others].slice(0, MAX_GAMES)));
  } catch {
    // Without storage, the browser's history still holds the games.
  }
}

/** Lists a link to each kept game that the server offers, but for the one on the board. */
export function showArchive(current, games) {
  const items = read().flatMap((record) => {
    const title = games.find(({ name }) => name === record.setup.game)?.title;
    if (!title || contains(current, record)) return [];
    const details = create("small", {}, `${title}, against ${record.setup.opponent}`);
    return create("li", {}, create("a", { href: linkTo(record) }, record.summary, details));
  });
  $("archive").hidden = !items.length;
  $("games").replaceChildren(...items);
}
