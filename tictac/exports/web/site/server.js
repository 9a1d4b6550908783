// The page's back end on a static host. It keeps the contract of the page's own server.js.
import { describe } from "./engine.js";
import { Refusal } from "./hosting.js";
import { bestMove } from "./player.js";
import { think } from "./thinker.js";

export { menu, Refusal } from "./hosting.js";

const PLAYERS = ["x", "o"];
const seatOf = (outcome) => (PLAYERS.includes(outcome) ? PLAYERS.indexOf(outcome) : outcome);

export async function positions({ you, first = 0 }, names) {
  const { game } = await describe();
  const steps = replay(game, names).slice(first);
  return steps.map(([state, last]) => explain(game, state, last, PLAYERS[you]));
}

export async function reply({ level }, names) {
  const { game } = await describe();
  return game.names[await think("choose", replay(game, names).at(-1)[0], { level })];
}

export async function analysis(_setup, names) {
  const { game, model } = await describe();
  const [state] = replay(game, names).at(-1);
  const scores = await think("score", state, { isExact: true, nodes: model.reviewNodes });
  const best = bestMove(scores);
  const moves = state.legal.map((move) => {
    const cost = scores[best] - scores[move];
    const verdict = model.verdicts.find(([, least]) => cost >= least)?.[0] ?? null;
    return [game.names[move], { score: scores[move], cost, verdict }];
  });
  const value = scores[best];
  const values = PLAYERS.map((player) => (player === state.turn ? value : -value));
  return { best: game.names[best], value, values, moves: Object.fromEntries(moves) };
}

/** Each state of a game, with the move that led to it. */
function replay(game, names) {
  const steps = [[game.start(), null]];
  for (const name of names) {
    const [state] = steps.at(-1);
    try {
      const move = game.legalMove(state, name);
      steps.push([game.play(state, move), move]);
    } catch ({ message }) {
      throw new Refusal(message);
    }
  }
  return steps;
}

/** What views.py makes of a position. A game need not redirect, preview or tally. */
function explain(game, state, last, you) {
  const move = (cell) => ({ name: game.names[cell], cells: [cell] });
  const [previews, refusals, redirects] = [{}, {}, {}];
  for (const cell of state.outcome ? [] : game.names.keys()) {
    const meant = game.redirect?.(state, cell) ?? cell;
    if (!state.legal.includes(meant)) {
      const reason = game.refusal(state, cell, you);
      refusals[reason] = [...(refusals[reason] ?? []), cell];
    } else if (meant !== cell) {
      redirects[cell] = meant;
    } else {
      const preview = game.preview?.(state, cell, you);
      if (preview) previews[cell] = preview;
    }
  }
  const optional = Object.entries({
    caption: game.tally?.(state),
    groups: state.boards?.map(seatOf),
    lines: game.winningLines(state),
    prompt: state.outcome ? game.ending(state, you) : game.prompt(state, last, you),
    previews,
    refusals,
    redirects,
  });
  return {
    marks: [...state.cells],
    turn: seatOf(state.turn),
    outcome: seatOf(state.outcome),
    last: last === null ? null : move(last),
    moves: state.legal.map(move),
    ...Object.fromEntries(optional.filter(([, value]) => Object.keys(value ?? {}).length)),
  };
}
