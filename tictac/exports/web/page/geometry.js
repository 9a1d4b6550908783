// Where the parts of a board lie, in units of one cell's side.

const CELL_GAP = 0.06;
const GROUP_PADDING = 0.09;
const GROUP_GAP = 0.16;

/** The size of a layout's board, and a box for each of its rows, columns, cells and groups. */
export function measure({ rows, columns, cells, groups }) {
  const rowOf = (name) => Math.floor(cells.indexOf(name) / columns.length);
  const columnOf = (name) => cells.indexOf(name) % columns.length;
  const corners = groups.map((group) => group[0]);
  const tops = offsets(rows, corners.map(rowOf));
  const lefts = offsets(columns, corners.map(columnOf));
  const cell = (name) => ({ x: lefts[columnOf(name)], y: tops[rowOf(name)], w: 1, h: 1 });
  const group = (names) => {
    const [first, last] = [cell(names[0]), cell(names.at(-1))];
    const extra = 1 + 2 * GROUP_PADDING;
    const [x, y] = [first.x - GROUP_PADDING, first.y - GROUP_PADDING];
    return { x, y, w: last.x - first.x + extra, h: last.y - first.y + extra };
  };
  const extent = (starts) => starts.at(-1) + 1 + GROUP_PADDING;
  return { width: extent(lefts), height: extent(tops), tops, lefts, cell, group };
}

/** Where each row or column starts. A wider gap comes before those that begin a group. */
function offsets(labels, groupStarts) {
  const starts = [GROUP_PADDING];
  for (let index = 1; index < labels.length; index++) {
    const gap = groupStarts.includes(index) ? GROUP_GAP + 2 * GROUP_PADDING : CELL_GAP;
    starts.push(starts.at(-1) + 1 + gap);
  }
  return starts;
}
