// What has happened in a game, in words. This file knows no HTML.

import { facesOf } from "./dice.js";
import { figure } from "./scores.js";

const MOST_STEPS = 4;
const LIST = new Intl.ListFormat("en-GB");

export class Story {
  /** `about` is the menu's entry for the game. */
  constructor(game, about) {
    Object.assign(this, { game, about });
  }

  /** A player at the start of a sentence. */
  who(seat) {
    return seat === this.game.you ? "You" : this.about.players[seat].label;
  }

  /** How a finished game ended, in a few words. */
  get result() {
    const { outcome, returns } = this.game.current;
    const { you } = this.game;
    if (returns?.length === 1) return `Game over, with ${figure(returns[0])}`;
    if (outcome === "draw") return "Draw";
    if (you === null) return `${this.who(outcome)} wins`;
    return outcome === you ? "You win!" : "You lose";
  }

  /** The same in a sentence, for a game whose guide has none. */
  get ending() {
    const { outcome, returns } = this.game.current;
    if (returns?.length === 1) return "No more moves can be made.";
    const scores = returns?.map(
      (each, seat) => `${this.about.players[seat].label} ${figure(each)}`,
    );
    const winner = outcome === "draw" ? "Nobody has won." : `${this.who(outcome)} won.`;
    return scores ? `${winner} The score is ${LIST.format(scores)}.` : winner;
  }

  /** A line for the list of earlier games. */
  get summary() {
    const { current, moves, you } = this.game;
    const { players } = this.about;
    const side = you === null || players.length === 1 ? "" : `, as ${players[you].label}`;
    return `${current.outcome === null ? "Unfinished" : this.result} · move ${moves.length}${side}`;
  }

  /** The plies that lead up to `ply`, since the last move of the player who is reading. */
  latest(ply) {
    const { positions, you } = this.game;
    const reader = you ?? positions[ply].turn;
    const isOwn = ({ turn, rolls }) => turn === reader && !rolls;
    const after = positions.slice(0, ply).findLastIndex(isOwn) + 1;
    const first = Math.max(Math.min(after, ply - 1), 0);
    return Array.from({ length: ply - first }, (_, at) => first + at);
  }

  /** A sentence for each turn among some plies, with the last few steps of each. */
  tell(plies) {
    const { positions, moves } = this.game;
    const isAsking = (ply) => /^roll$/i.test(moves[ply]) && plies.includes(ply + 1);
    const turns = [];
    for (const ply of plies.filter((each) => !isAsking(each))) {
      const seat = positions[ply].turn;
      if (turns.at(-1)?.seat !== seat) turns.push({ seat, steps: [] });
      turns.at(-1).steps.push(ply);
    }
    const told = turns.slice(-MOST_STEPS);
    const most = Math.ceil(MOST_STEPS / told.filter(({ steps }) => steps.length > 1).length);
    const sentences = told.map(({ seat, steps }) => {
      const gap = steps.length > most ? " …" : "";
      return `${this.who(seat)}${gap} ${LIST.format(this.#deeds(steps.slice(-most)))}.`;
    });
    return (turns.length > told.length ? "… " : "") + sentences.join(" ");
  }

  /** Plies as phrases such as "rolled 4". A verb is not said twice in a row. */
  #deeds(plies) {
    const { positions, moves } = this.game;
    const faces = (ply) => (positions[ply].rolls ? facesOf(moves[ply]).join("-") : "");
    const verbs = plies.map((ply) =>
      faces(ply) ? "rolled " : positions[ply].rolls ? "got " : "played ",
    );
    return plies.map(
      (ply, at) => (verbs[at] === verbs[at - 1] ? "" : verbs[at]) + (faces(ply) || moves[ply]),
    );
  }
}
