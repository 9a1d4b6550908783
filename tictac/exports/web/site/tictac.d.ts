/** `start`, a list of moves such as `e5 d4`, or a board as tictac writes it. */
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
  /** Of `next_position`. It is empty while the game goes on. */
  outcome: "x" | "o" | "draw" | "";
}

export interface Analysis extends Answer {
  /** The best move as a cell in reading order, or -1 if the game is over. */
  move: number;
  /** That move's name. */
  square: string;
  /** By cell: in [-1, 1] for a legal move, and -2 for every other. */
  scores: number[];
  /** For the player to move. A policy network has none. */
  value?: number;
}

export interface Step extends Answer {
  /** By cell, in `next_position`. */
  legal: boolean[];
}

/** Each method rejects bad input with an error that names the cause. */
export interface Bot {
  name: string;
  game: string;
  /** The name of the bot's move. */
  move(position: Position, options?: MoveOptions): Promise<string>;
  analyze(position: Position, limits?: Limits): Promise<Analysis>;
  /** The referee. A move is a name or a cell, and -1 only inspects. */
  step(position: Position, move: string | number): Promise<Step>;
}

export function load(): Promise<Bot>;
