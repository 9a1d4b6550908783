// Every call to the server. The rest of the page knows only these four functions, and an exported
// site has another file of this name. views.py makes the answers. All of them are plain JSON.
//
// A game is the list of its moves' names, with the rolls. A seat and a cell are numbers from 0, and
// the cells go in reading order. The page makes the rolls, and keeps all state.

/** The server has understood a request and turned it down, so it is no use to send it again. */
export class Refusal extends Error {}

/**
 * The `levels`, and all that never changes of each of the `games`: its title, players, layout,
 * lessons and opponents. A site keeps what `views.menu` gives in a file.
 */
export const menu = () => ask("menu");

/**
 * The positions after `first` moves, after one more, and so on to the end of `moves`. It throws a
 * `Refusal` if a move is not legal. A position is what the rules say of it:
 *
 *   marks     the cells of `board` as one list, which is empty if there is no board
 *   turn      the seat that is to move or to roll
 *   outcome   the winner's seat, "draw", or null while the game goes on
 *   last      the move that has led here, as { name, cells }, or null at the start
 *   moves     the legal moves, as { name, cells }; none at a roll or at the end
 *   rolls     only where luck decides: { name, chance } for each roll
 *   returns   only in a game with a score: what each seat has won so far
 *   caption   only if the rules have one
 *
 * A game's guide may add any of these. Its sentences call the seat `you` "you", unless that is null.
 *
 *   prompt     what may be done, or why the game has ended
 *   refusals   the cells that cannot be played, by the reason
 *   previews   by cell: a `text` on what it would lead to, and the `cells` to point out
 *   redirects  by cell: another cell that a click on it stands for
 *   groups     the outcome of each group of the layout
 *   lines      the first and the last cell of each winning line
 *   sketch     lines of text that stand in for a board
 */
export const positions = ({ game, you, first }, moves) => ask("game", { game, you, first, moves });

/** The name of a bot's next move. It is never asked for a roll. */
export const reply = ({ game, opponent, level }, moves) =>
  ask("move", { game, opponent, level, moves });

/**
 * What the analyst makes of an unfinished game. Scores are in the game's own units.
 *
 *   values   what each seat can expect in the end, or null if the analyst cannot say
 *   moves    by name: { score, cost, verdict } for a move, and { luck } for a roll. It may be empty.
 *   best     the name of the best move, unless a roll comes next
 *   value    that move's score, or null if the scores are only preferences
 *   sampled  true if the scores differ each time, so that only the verdicts are sure
 */
export const analysis = ({ game }, moves) => ask("analysis", { game, moves });

const PATIENCE_MS = 20_000;

async function ask(route, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  const request = body ? { ...post, body: JSON.stringify(body) } : {};
  const signal = AbortSignal.timeout(PATIENCE_MS);
  let response;
  let answer;
  try {
    response = await fetch(`api/${route}`, { ...request, signal });
    answer = await response.json();
  } catch {
    if (response?.status === 413) throw new Refusal("That game has too many moves.");
    if (signal.aborted) throw new Error(`The server has not answered in ${PATIENCE_MS / 1000} s.`);
    throw new Error("The server does not answer. Is tictac web still running?");
  }
  if (response.ok) return answer;
  throw response.status === 400 ? new Refusal(answer.error) : new Error(answer.error);
}
