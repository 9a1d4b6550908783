// Every call to the server. The rest of the page knows only these four functions.

/** The server has understood a request and turned it down, so it is no use to send it again. */
export class Refusal extends Error {}

/** The levels, and each game with its title, layout, lessons and opponents. */
export const menu = () => ask("menu");

/** The starting position and the one after each move, explained to the player of `side`. */
export const positions = ({ game, side }, moves) => ask("game", { game, side, moves });

/** The name of the opponent's next move. */
export const reply = async (setup, moves) => (await ask("move", { ...setup, moves })).square;

/** The best move, the value, and the score, cost and verdict of each legal move. */
export const analysis = ({ game }, moves) => ask("analysis", { game, moves });

async function ask(route, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  let response;
  let answer;
  try {
    response = await fetch(`api/${route}`, body && { ...post, body: JSON.stringify(body) });
    answer = await response.json();
  } catch {
    if (response?.status === 413) throw new Refusal("That game has too many moves.");
    throw new Error("The server does not answer. Is tictac web still running?");
  }
  if (response.ok) return answer;
  throw response.status === 400 ? new Refusal(answer.error) : new Error(answer.error);
}
