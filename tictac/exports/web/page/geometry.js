// Where the parts of a board lie for one who looks at it, in units of one cell's width.

import { piecesIn } from "./pieces.js";

/** How tall a point of a backgammon board is, and how much room a name needs beside its cell. */
const [STACK, NAME_ROOM] = [5.4, 0.6];

/** The board's size, the middle of each cell and each label, and a cell's height. */
export function measure({ layout, players }, you) {
  const { surface, frame, centres, labels } = layout;
  const tall = surface === "stacks" ? STACK : 1;
  const room = { stacks: NAME_ROOM, pits: NAME_ROOM / 2 }[surface] ?? 0;
  const [left, top, width] = frame;
  const height = frame[3] + (tall - 1) * layout.shape[0] + 2 * room;
  const isTurned = you !== null && sitsAtTheTop(layout, players, you);
  const at = ([x, y]) => {
    const point = { x: x - left, y: y * tall + (tall - 1) / 2 - top + room };
    return isTurned ? { x: width - point.x, y: height - point.y } : point;
  };
  const named = labels.map(([text, ...point]) => ({ text, ...at(point) }));
  return { width, height, tall, centres: centres.map(at), labels: named };
}

/** A board is turned round for a player whose own side is the far one. */
function sitsAtTheTop({ surface, borders, start, centres, frame }, players, you) {
  if (surface === "stacks") return you === 1;
  if (surface === "pits") return borders[0] === you;
  const own = centres.filter((_, cell) => piecesIn(start[cell], players)?.seat === you);
  return own.length > 0 && own.every(([, y]) => y < frame[1] + frame[3] / 2 - 0.75);
}

/** The nearest of some cells in a direction; past the edge, the first from the other side. */
export function neighbour(centres, cells, from, [right, down]) {
  const cost = (cell) => {
    const [x, y] = ["x", "y"].map((axis) => centres[cell][axis] - centres[from][axis]);
    const [ahead, aside] = [x * right + y * down, Math.abs(x * down - y * right)];
    if (ahead > 0.01 && aside <= ahead) return ahead + 3 * aside;
    return (ahead > 0.01 ? 1e3 : 1e6) + ahead + 100 * aside;
  };
  return cells.filter((cell) => cell !== from).sort((a, b) => cost(a) - cost(b))[0] ?? from;
}
