// What tictac.js asks of a game of one's own, whose player also referees.
import { asked } from "../thinker.js";

export const introduce = asked("introduce", RangeError);
export const move = asked("move", RangeError);
export const analyze = asked("analyze", RangeError);
export const step = asked("step", RangeError);
