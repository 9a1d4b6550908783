// The players at the table: who they are, whose turn it is, their scores and their prospects.

import { $, create, fill, place, setText, toggle } from "./dom.js";
import { isOver } from "./game.js";
import { paint, piece } from "./pieces.js";
import { figure, signed } from "./scores.js";

export function showPlayers({ players, scale, opponents }, { setup, you }, position, values) {
  const item = ({ label }, seat) => {
    const score = create("span", { className: "returns" });
    const who = create("span", { className: "who" }, create("b", {}, label), create("small"));
    return create("li", {}, piece(players, seat), who, score);
  };
  fill($("players"), players, () => players.map(item));
  setup.seats.forEach(({ opponent, level }, seat) => {
    const element = $("players").children[seat];
    const hasLevel = opponents.find(({ name }) => name === opponent)?.levels;
    const bot =
      opponent && `${opponent.split(",")[0].split("/").at(-1)}${hasLevel ? ` · ${level}` : ""}`;
    element.ariaCurrent = !isOver(position) && position.turn === seat;
    toggle(element, { winner: position.outcome === seat && players.length > 1 });
    setText(element.querySelector("small"), bot ?? (seat === you ? "you" : ""));
    setText(element.lastChild, position.returns ? figure(position.returns[seat]) : "");
  });
  showBar(players, scale, values);
}

/** Each player's value stands beside their name. Between two players there is also a bar. */
function showBar(players, scale, values) {
  const entry = ({ label }) =>
    create("span", { className: "prospect" }, create("b", {}, label), create("span"));
  fill($("bar"), players, () => {
    place($("bar"), { share: "50%" });
    const [first, ...others] = players.map(entry);
    const halves = players.map((_, seat) => paint(create("i"), players, seat));
    const track = create("span", { className: "track", hidden: players.length !== 2 }, ...halves);
    return [first, track, ...others];
  });
  toggle($("bar"), { stale: !values });
  const loss = signed(-1 / Math.max(players.length - 1, 1));
  const range = scale ? "" : `, where a win is +1.00 and a loss ${loss}`;
  $("bar").title = `What each player can expect${range}`;
  if (!values) return;
  $("bar")
    .querySelectorAll(".prospect span")
    .forEach((element, seat) => {
      setText(element, ` ${signed(values[seat], scale)}`);
    });
  const lead = Math.min(Math.max((values[0] - values.at(-1)) / 2 / (scale ?? 1), -1), 1);
  place($("bar"), { share: `${50 + 50 * lead}%` });
}
