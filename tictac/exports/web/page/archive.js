// The latest games, kept in this browser, so that closing the tab loses none of them.

import { linkTo, written } from "./address.js";
import { $, create, fill } from "./dom.js";
import { contains } from "./game.js";
import { recall, store } from "./storage.js";

const [MAX_GAMES, LAST_MOVES] = [100, 4];
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

const read = () => recall("games") ?? [];

/** Keeps a game, in place of any earlier stage of it. A finished game's entry never changes. */
export function keep({ setup, moves }, summary, isOver) {
  const record = { setup: written(setup), moves, summary, isOver, time: Date.now() };
  const isAlike = (each) => !isOver || linkTo(each) === linkTo(record);
  const others = read().filter((each) => each.isOver || !contains(record, each));
  if (others.some((each) => contains(each, record) && isAlike(each))) return;
  store("games", [record, ...others].slice(0, MAX_GAMES));
}

/** Lists a link to each kept game that the server offers, but for the one on the board. */
export function showArchive(current, games) {
  const titleOf = ({ setup }) => games.find(({ name }) => name === setup.game)?.title;
  const records = read().filter((each) => titleOf(each) && !contains(current, each));
  const item = (record) => {
    const levels = [record.setup.level].flat();
    const bots = [record.setup.opponent].flat().join(" and ");
    const against = bots && `, with ${bots} at level ${levels.join(" and ")}`;
    const ending = `${record.moves.length > LAST_MOVES ? "… " : ""}${record.moves.slice(-LAST_MOVES).join(", ")}`;
    const lines = [titleOf(record) + against, record.time ? WHEN.format(record.time) : "", ending];
    const details = lines.map((line) => create("small", {}, line));
    return create("li", {}, create("a", { href: linkTo(record) }, record.summary, ...details));
  };
  $("archive").hidden = !records.length;
  const key = records.map(({ summary, time }) => [summary, time]);
  fill($("games"), key, () => records.map(item));
}
