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

  /** The last few of some plies, as a sentence for each turn. */
  tell(plies) {
    const { positions, moves } = this.game;
    const isAsking = (ply) => /^roll$/i.test(moves[ply]) && plies.includes(ply + 1);
    const turns = [];
    const steps = plies.filter((ply) => !isAsking(ply));
    for (const ply of steps.slice(-MOST_STEPS)) {
      const { turn, rolls } = positions[ply];
      if (turns.at(-1)?.turn !== turn) turns.push({ turn, deeds: [] });
      const faces = rolls ? facesOf(moves[ply]) : [];
      const verb = faces.length ? "rolled" : rolls ? "got" : "played";
      const said = verb === turns.at(-1).verb ? "" : `${verb} `;
      turns.at(-1).verb = verb;
      turns.at(-1).deeds.push(said + (faces.join("-") || moves[ply]));
    }
    const sentences = turns.map(({ turn, deeds }) => `${this.who(turn)} ${LIST.format(deeds)}.`);
    return (steps.length > MOST_STEPS ? "… " : "") + sentences.join(" ");
  }
}
