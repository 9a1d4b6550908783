// The page's back end for a game of one's own, whose player also referees.
import { Refusal } from "../hosting.js";
import { asked } from "../thinker.js";

export { menu, Refusal } from "../hosting.js";

export const positions = asked("positions", Refusal);
export const reply = asked("reply", Refusal);
export const analysis = asked("analysis", Refusal);
