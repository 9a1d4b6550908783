// What tictac.js asks of a built-in game.
import { describe } from "./engine.js";
import { bestMove, NOT_LEGAL } from "./player.js";
import { think } from "./thinker.js";

const INSPECT = -1;
const PLAYERS = ["x", "o"];

const statusOf = ({ outcome }) => (outcome ? "game over" : "ok");
const returnsOf = ({ outcome }) =>
  PLAYERS.map((player) => (PLAYERS.includes(outcome) ? (player === outcome ? 1 : -1) : 0));
const after = (game, state) => ({ next_position: game.write(state), outcome: state.outcome ?? "" });

export async function introduce() {
  const [{ model }] = await Promise.all([describe(), think()]);
  return { name: model.name, game: model.game, players: PLAYERS };
}

export async function move(position, options) {
  const { game } = await describe();
  const state = game.parse(position);
  if (state.outcome) throw new RangeError("There is no move to make: the game is over.");
  return game.names[await think("choose", state, options)];
}

export async function analyze(position, limits) {
  const { model, game } = await describe();
  const state = game.parse(position);
  const scores = state.outcome
    ? game.names.map(() => NOT_LEGAL)
    : await think("score", state, limits);
  const best = state.outcome ? INSPECT : bestMove(scores);
  const value = scores[best] ?? returnsOf(state)[PLAYERS.indexOf(state.turn)];
  const values = PLAYERS.map((player) => (player === state.turn ? value : 0 - value));
  return {
    status: statusOf(state),
    move: best,
    square: game.names[best] ?? "",
    scores,
    ...(model.hasValue && { value, values }),
    ...after(game, state.outcome ? state : game.play(state, best)),
  };
}

export async function step(position, given) {
  const { game } = await describe();
  const state = game.parse(position);
  const isIdle = given === INSPECT || state.outcome;
  const next = isIdle ? state : game.play(state, game.legalMove(state, given));
  return {
    status: statusOf(state),
    ...after(game, next),
    legal: game.names.map((_, cell) => next.legal.includes(cell)),
    moves: next.legal.map((cell) => game.names[cell]),
    chances: null,
    turn: next.outcome ? "" : next.turn,
    returns: returnsOf(next),
    marks: [...next.cells],
  };
}
