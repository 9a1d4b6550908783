// Tic-tac-toe, for an exported site.
import { KInARow } from "../shared/marks.js";

export default class TicTacToe extends KInARow {
  constructor() {
    super({ rows: 3, columns: 3, k: 3 });
    this.xStarts = false;
  }
}
