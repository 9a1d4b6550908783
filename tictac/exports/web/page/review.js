// The list of moves, the evaluation bar, and the plot of a finished game.

import { $, create, setText, shape, signed } from "./dom.js";

const [WIDTH, HEIGHT] = [300, 70];
const SIGNS = { blunder: "??", mistake: "?", inaccuracy: "?!" };

/** Updates the buttons in place, so that none loses the focus or a click that has begun. */
export function showMoves(game, analyst, viewed) {
  const list = $("moves");
  while (list.children.length > game.moves.length) list.lastChild.remove();
  while (list.children.length < game.moves.length) list.append(moveItem(list.children.length + 1));
  list.querySelectorAll("button").forEach((button, ply) => {
    const verdict = game.current.outcome && analyst.judgement(ply)?.verdict;
    const isCurrent = ply + 1 === viewed;
    button.className = verdict || "";
    button.dataset.mark = game.positions[ply].turn;
    button.tabIndex = isCurrent ? 0 : -1;
    setText(button.lastChild, game.moves[ply] + (SIGNS[verdict] ?? ""));
    if (isCurrent && button.ariaCurrent !== "true") {
      list.scrollTop = button.offsetTop - list.clientHeight / 2;
    }
    button.ariaCurrent = isCurrent;
  });
}

function moveItem(ply) {
  const button = create("button", { type: "button" }, create("small", {}, ply), create("span"));
  button.dataset.ply = ply;
  return create("li", {}, button);
}

export function showBar(value) {
  if (value === undefined) return;
  $("bar").ariaValueNow = value.toFixed(2);
  $("bar").querySelector(".fill").style.width = `${50 + 50 * value}%`;
  setText($("value"), signed(value));
}

export function showReview(game, analyst, viewed) {
  $("review").hidden = !game.current.outcome;
  if (!game.current.outcome) return;
  const count = game.moves.length;
  const missing = analyst.missing([...game.moves.keys()]).length;
  setText($("review-progress"), missing ? `${count - missing} of ${count}` : "");
  const x = (ply) => (WIDTH * ply) / count;
  const y = (value) => HEIGHT / 2 - (HEIGHT / 2 - 5) * value;
  const known = [...game.positions.keys()].filter((ply) => analyst.value(ply) !== undefined);
  const points = (clip) => known.map((ply) => `${x(ply)},${y(clip(analyst.value(ply)))}`).join(" ");
  const area = (clip) => `${x(known[0])},${y(0)} ${points(clip)} ${WIDTH},${y(0)}`;
  const dot = (ply) =>
    shape("circle", { class: "blunder", cx: x(ply), cy: y(analyst.value(ply)), r: 4 });
  $("plot").replaceChildren(
    shape("polygon", { class: "x", points: area((value) => Math.max(value, 0)) }),
    shape("polygon", { class: "o", points: area((value) => Math.min(value, 0)) }),
    shape("polyline", { class: "value", points: points((value) => value) }),
    shape("path", { class: "cursor", d: `M${x(viewed)} 0V${HEIGHT}` }),
    ...known.filter((ply) => analyst.judgement(ply - 1)?.verdict === "blunder").map(dot),
  );
}
