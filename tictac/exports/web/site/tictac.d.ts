/** `start`, a list of moves and rolls such as `e5 d4`, or a built-in game's board. */
export type Position = string;

/** A search ends at the first of these. With none it takes 100 ms. A table of scores ignores them. */
export interface Limits {
  ms?: number;
  /** The same number of nodes gives the same answer everywhere. */
  nodes?: number;
  depth?: number;
}

export interface MoveOptions extends Limits {
  /** From 1, a beginner, to 5. With none it plays its best move. */
  level?: 1 | 2 | 3 | 4 | 5;
  /** With a level, the same seed gives the same move in the same position. */
  seed?: number;
}

interface Answer {
  /** Of the position that was given. */
  status: "ok" | "game over";
  next_position: string;
  /** Of `next_position`. It is the winner's name or `draw`, and empty while the game goes on. */
  outcome: string;
}

export interface Analysis extends Answer {
  /** The best move's number, or -1 if the game is over. In a built-in game it is a cell. */
  move: number;
  /** That move's name. */
  square: string;
  /** By move: the final return that the mover can expect, and -2 for one that is not legal. */
  scores: number[];
  /** For the player to move. A policy network has none. */
  value?: number;
  /** The same for each of the `players`. */
  values?: number[];
}

/** All but the `status` tell of `next_position`. */
export interface Step extends Answer {
  /** By move. */
  legal: boolean[];
  /** The names of the legal moves, or of the rolls on offer. */
  moves: string[];
  /** Where a roll comes next, the probability of each of those. */
  chances: number[] | null;
  /** The player who is to move or to roll. It is empty once the game is over. */
  turn: string;
  /** What each of the `players` has won so far. */
  returns: number[];
  /** What each cell of the board shows, in reading order. */
  marks: string[];
}

/** Each method rejects bad input with an error that names the cause. */
export interface Bot {
  name: string;
  game: string;
  /** The names of the seats. */
  players: string[];
  /** The name of the bot's move. Like `analyze`, it refuses a position in which a roll is next. */
  move(position: Position, options?: MoveOptions): Promise<string>;
  analyze(position: Position, limits?: Limits): Promise<Analysis>;
  /** The referee. A move or a roll is a name or a number, and -1 only inspects. */
  step(position: Position, move: string | number): Promise<Step>;
  /** The name of a roll, drawn by its probability. A seed gives the same in the same position. */
  roll(position: Position, options?: { seed?: number }): Promise<string>;
}

export function load(): Promise<Bot>;
