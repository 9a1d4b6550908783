// The list of moves, and the review of a finished game: its plot, its mistakes and its luck.

import { $, create, fill, setText, shape, toggle } from "./dom.js";
import { isOver } from "./game.js";
import { paint } from "./pieces.js";
import { signed } from "./scores.js";

const [WIDTH, HEIGHT] = [300, 70];
const SIGNS = { blunder: "??", mistake: "?", inaccuracy: "?!" };
/** A roll that is worth this share of the scale is marked, as GNU Backgammon marks a lucky one. */
const LUCKY = 0.3;

/** Updates the buttons in place, so that none loses the focus or a click that has begun. */
export function showMoves({ game, analyst, about, ply: viewed }) {
  const list = $("moves");
  const wasAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 2;
  while (list.children.length > game.moves.length) list.lastChild.remove();
  while (list.children.length < game.moves.length) list.append(moveItem(list.children.length + 1));
  const isReviewed = isOver(game.current);
  list.querySelectorAll("button").forEach((button, ply) => {
    const { turn, rolls } = game.positions[ply];
    const verdict = (isReviewed && analyst.judgement(ply)?.verdict) || "";
    const luck =
      isReviewed && !analyst.at(ply)?.sampled ? analyst.luck(ply) / (about.scale ?? 1) : 0;
    const fortune = luck > LUCKY ? "lucky" : luck < -LUCKY ? "unlucky" : "";
    const [name, isCurrent] = [game.moves[ply], ply + 1 === viewed];
    const who = `${ply + 1}. ${about.players[turn].label}`;
    const label = [who, rolls && "rolls", name, verdict, fortune].filter(Boolean).join(" ");
    if (button.ariaLabel !== label) {
      Object.assign(paint(button, about.players, turn), {
        ariaLabel: label,
        className: verdict || fortune,
      });
      toggle(button, { roll: rolls });
      setText(button.lastChild, name + (SIGNS[verdict] ?? ""));
    }
    if (isCurrent === (button.ariaCurrent === "true")) return;
    Object.assign(button, { tabIndex: isCurrent ? 0 : -1, ariaCurrent: isCurrent });
    if (isCurrent) list.scrollTop = button.offsetTop - list.clientHeight / 2;
  });
  // The marks of a review widen the moves, and so push the last ones out of sight.
  if (wasAtEnd && viewed === game.moves.length) list.scrollTop = list.scrollHeight;
}

function moveItem(ply) {
  const parts = [create("small", {}, ply), create("span")];
  const button = create("button", { type: "button", tabIndex: -1 }, ...parts);
  button.dataset.ply = ply;
  return create("li", {}, button);
}

export function showReview(scene) {
  const { game, analyst } = scene;
  $("review").hidden = !isOver(game.current);
  if ($("review").hidden) return;
  const count = game.moves.length;
  const missing = analyst.missing([...game.moves.keys()]).length;
  setText($("review-progress"), missing ? `${count - missing} of ${count}` : "");
  showPlot(scene);
  showLedger(scene);
}

/** The value for the person at the table, or else for the first player. */
function showPlot({ game, analyst, about: { players, scale }, ply: viewed }) {
  const seat = game.you ?? 0;
  const known = [...game.positions.keys()].filter((ply) => analyst.values(ply));
  const value = (ply) => analyst.values(ply)[seat];
  const values = known.map(value);
  const [low, high] = scale ? [Math.min(0, ...values), Math.max(scale / 100, ...values)] : [-1, 1];
  const x = (ply) => (WIDTH * ply) / game.moves.length;
  const y = (each) => 5 + ((HEIGHT - 10) * (high - each)) / (high - low);
  const points = (clip) => known.map((ply) => `${x(ply)},${y(clip(value(ply), 0))}`).join(" ");
  const area = (clip, owner) => {
    const outline = `${x(known[0])},${y(0)} ${points(clip)} ${WIDTH},${y(0)}`;
    return paint(shape("polygon", { points: outline }), players, owner);
  };
  const dot = (ply) => shape("circle", { class: "blunder", cx: x(ply), cy: y(value(ply)), r: 4 });
  setText($("plotted"), `What ${players[seat].label} could expect after each move`);
  $("plot").replaceChildren(
    area(Math.max, seat),
    area(Math.min, players.length === 2 ? 1 - seat : seat),
    shape("polyline", { class: "value", points: points((each) => each) }),
    shape("path", { class: "cursor", d: `M${x(viewed)} 0V${HEIGHT}` }),
    ...known.filter((ply) => analyst.judgement(ply - 1)?.verdict === "blunder").map(dot),
  );
}

/** For each player: the moves with a verdict, what all their choices cost, and what the dice gave. */
function showLedger({ game, analyst, about: { players, scale, hasChance } }) {
  const plies = [...game.moves.keys()];
  const isSampled = plies.some((ply) => analyst.at(ply)?.sampled);
  const rows = players.map(({ label }, seat) => {
    const own = plies.filter((ply) => game.positions[ply].turn === seat);
    const total = (part) => own.reduce((sum, ply) => sum + (part(ply) ?? 0), 0);
    const mistakes = total((ply) => Boolean(analyst.judgement(ply)?.verdict));
    const cost = signed(-total((ply) => analyst.judgement(ply)?.cost), scale);
    const fortune = total((ply) => analyst.luck(ply));
    const luck = (isSampled ? "≈ " : "") + signed(fortune, scale);
    return [label, `${mistakes}`, !isSampled && cost, hasChance && luck];
  });
  const heads = [
    "Player",
    isSampled ? "Sure mistakes" : "Mistakes",
    !isSampled && "Cost of moves",
    hasChance && "Luck",
  ];
  const row = (texts, at) =>
    create("tr", {}, ...texts.filter(Boolean).map((text) => create(at ? "td" : "th", {}, text)));
  fill($("ledger"), [heads, rows], () => [heads, ...rows].map(row));
}
