// The page's back end on a static host. It answers as `tictac web` does, with no server.
import { describe } from "./engine.js";
import { readJson } from "./files.js";
import { bestMove } from "./player.js";
import { think } from "./thinker.js";

/** A request that is wrong in itself, so that it is no use to send it again. */
export class Refusal extends Error {}

const MARKS = { X: "x", O: "o" };

think().catch(() => {}); // It loads meanwhile. The first call that needs it reports any failure.
keepForOffline().catch(() => {}); // Plain HTTP and a sandboxed frame have no service workers.

async function keepForOffline() {
  await navigator.serviceWorker.register("offline.js");
}

export const menu = () => readJson("menu.json", new URL("./menu.json", import.meta.url));

export async function positions({ side }, names) {
  const { game } = await describe();
  return replay(game, names).map(([state, last]) => explain(game, state, last, side));
}

export async function reply({ level }, names) {
  const { game } = await describe();
  return game.names[await think("choose", replay(game, names).at(-1)[0], { level })];
}

export async function analysis(_setup, names) {
  const { game, model } = await describe();
  const [state] = replay(game, names).at(-1);
  const scores = await think("score", state, { isExact: true });
  const best = bestMove(scores);
  const moves = state.legal.map((move) => {
    const cost = scores[best] - scores[move];
    const verdict = model.verdicts.find(([, least]) => cost >= least)?.[0] ?? null;
    return [game.names[move], { score: scores[move], cost, verdict }];
  });
  return { best: game.names[best], value: scores[best], moves: Object.fromEntries(moves) };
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
  const name = (move) => game.names[move];
  const { legal } = state;
  const [previews, refusals, redirects] = [{}, {}, {}];
  for (const cell of state.outcome ? [] : game.names.keys()) {
    const meant = game.redirect?.(state, cell) ?? cell;
    if (!legal.includes(meant)) {
      const reason = game.refusal(state, cell, you);
      refusals[reason] = [...(refusals[reason] ?? []), name(cell)];
    } else if (meant !== cell) {
      redirects[name(cell)] = name(meant);
    } else {
      const preview = game.preview?.(state, cell, you);
      if (preview) previews[name(cell)] = { text: preview.text, cells: preview.cells.map(name) };
    }
  }
  return {
    marks: [...state.cells].map((mark) => MARKS[mark] ?? null),
    groups: state.boards ?? [null],
    legal: legal.map(name),
    last: name(last) ?? null,
    lines: game.winningLines(state).map((ends) => ends.map(name)),
    turn: state.turn,
    outcome: state.outcome,
    caption: state.outcome ? game.ending(state, you) : game.prompt(state, last, you),
    tally: game.tally?.(state) ?? null,
    sketch: null,
    previews,
    refusals,
    redirects,
  };
}
