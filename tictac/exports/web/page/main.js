// Ties the parts of the page together.

import { readAddress, writeAddress } from "./address.js";
import { Analyst } from "./analyst.js";
import { keep, showArchive } from "./archive.js";
import { Board } from "./board.js";
import { bindButtons, copyLink, enableButtons, showButtons } from "./controls.js";
import { $, setText } from "./dom.js";
import { contains, Game } from "./game.js";
import { showLessons } from "./help.js";
import { showBar, showMoves, showReview } from "./review.js";
import { result, Scene } from "./scene.js";
import * as server from "./server.js";
import { SetupForm } from "./setup.js";

const game = new Game({ onMove, onChange: render, onFailure });
const analyst = new Analyst(game);
const scene = new Scene(game, analyst);
const board = new Board($("table"), {
  onPlay: (cell) => game.goTo({ moves: [...game.moves.slice(0, scene.ply), cell] }),
  onRefuse: (cell) => change({ notice: scene.refusal(cell) }),
  onPoint: () => queueMicrotask(render),
});
let form;
/** The game that was left last. It is offered until the player moves in the next one. */
let left = null;
/** What went wrong: a `message` and, where it may help, a way to `retry`. */
let failure = null;
/** The reason why a link could not be opened, until a new game has taken its place. */
let complaint = null;
/** Whether the opponent has moved, and the focus has yet to go to a legal cell. */
let hasReply = false;

async function load() {
  try {
    form = new SetupForm(await server.menu(), choose);
  } catch ({ message }) {
    fail({ message, retry: load });
    return;
  }
  addEventListener("popstate", openLink);
  openLink();
}

function openLink() {
  const link = readAddress();
  const setup = form.settle(link.setup);
  if (
    link.moves.length &&
    ![undefined, setup.game, ...form.gameOf(setup).aliases].includes(link.setup.game)
  ) {
    const refusal = new server.Refusal(`This server does not offer the game ${link.setup.game}.`);
    onFailure(refusal, { ...link, setup });
  } else {
    game.goTo({ ...link, setup });
  }
}

function startInsteadOfLink(setup, reason) {
  complaint = `That game cannot be opened: ${reason}`;
  game.goTo({ setup, moves: [] });
}

/** Another opponent or level takes the game over. Another game or side starts anew. */
function choose(setup) {
  const goesOn = setup.game === game.setup?.game && setup.side === game.setup.side;
  game.goTo(goesOn ? { ...game.record, setup } : { setup, moves: [] });
}

function onMove(before) {
  const { record, setup, moves, positions, current } = game;
  const goesOn = before.setup !== null && contains(record, before);
  const grew = goesOn && moves.length > before.moves.length;
  hasReply = grew && positions.at(-2).turn !== setup.side;
  if (!goesOn && before.isStarted && !game.undone.length) left = before;
  else if ((grew && !hasReply) || game.undone.length) left = null;
  // A reply does not tear the player away from an earlier position.
  scene.view(
    hasReply && !game.undone.length && !current.outcome ? (scene.earlier ?? Infinity) : Infinity,
  );
  // The reason why a link was refused stays on show until the player does something.
  if (complaint) failure = { message: complaint };
  else if (failure?.retry || !hasReply) failure = null;
  // The address keeps a link that was refused, so that a slip in it can be mended.
  if (!complaint) writeAddress(record);
  complaint = null;
  if (record.isStarted) {
    const state = current.outcome ? result(current.outcome, setup.side) : "Unfinished";
    keep(record, `${state} · move ${moves.length}, as ${setup.side.toUpperCase()}`);
  }
  showArchive(record, form.menu.games);
  if (setup.game !== before.setup?.game) showLessons(form.gameOf(setup));
}

function onFailure(error, target) {
  const { message } = error;
  if (!(error instanceof server.Refusal) || target.moves === game.moves) {
    fail({ message, retry: () => game.goTo(target) });
  } else if (game.setup || !target.moves.length) {
    fail({ message });
  } else {
    startInsteadOfLink(target.setup, message);
  }
}

function fail(what) {
  failure = what;
  render();
}

function change(properties) {
  Object.assign(scene, properties);
  render();
}

function view(ply) {
  scene.view(ply);
  render();
}

function render() {
  if (document.body.dataset.broken) return; // notice.js is saying why.
  const focused = document.activeElement;
  $("error").hidden = !failure;
  setText($("error").firstElementChild, failure?.message ?? "");
  showButtons({ retry: failure?.retry });
  if (!game.current) {
    setText($("status"), failure ? "The game did not load" : "Loading…");
    return;
  }
  scene.seek();
  renderTable();
  renderButtons();
  form.show(game.wanted ?? game.setup);
  showBar(analyst.value(scene.ply));
  showMoves(game, analyst, scene.ply);
  showReview(game, analyst, scene.ply);
  keepFocus(focused);
  analyseNext();
}

function renderTable() {
  const { position, isPlayable } = scene;
  const preview = isPlayable ? position.previews[board.pointedAt] : undefined;
  const options = { ...scene.highlights, playable: isPlayable, targets: preview?.cells ?? [] };
  board.show(form.gameOf(game.setup).layout, position, options);
  setText($("status"), scene.headline);
  setText($("tally"), position.tally ?? "");
  setText($("caption"), scene.caption);
  $("caption").classList.toggle("notice", Boolean(scene.notice));
  setText($("comment"), scene.comment);
  setText($("preview"), preview?.text ?? "");
}

function renderButtons() {
  const { outcome } = game.current;
  const isEarlier = scene.earlier !== null;
  enableButtons({
    undo: game.record.isStarted,
    redo: game.undone.length > 0,
    hint: !scene.position.outcome,
    back: scene.ply > 0,
    forward: isEarlier,
  });
  showButtons({
    branch: isEarlier,
    latest: isEarlier,
    lesson: !isEarlier && outcome,
    restore: !isEarlier && !outcome && left,
  });
  setText($("lesson"), outcome === "draw" ? "Show my biggest mistake" : "Show the losing move");
  $("heat").ariaPressed = scene.showsScores;
}

/** The focus goes to the board after a reply, and when whatever had it has gone. */
function keepFocus(focused) {
  const isGone = !focused.getClientRects().length || focused.matches(":disabled");
  const isAnswered = hasReply && !game.busy;
  if (isAnswered) hasReply = false;
  if (isGone || (isAnswered && !focused.closest("#setup, #help, #moves"))) board.focus();
}

async function analyseNext() {
  if (game.busy || failure?.retry) return;
  try {
    if (await analyst.fetchOne(scene.agenda)) render();
  } catch ({ message }) {
    if (!failure?.retry) fail({ message, retry: render });
  }
}

function retry() {
  const action = failure.retry;
  failure = null;
  action();
}

bindButtons({
  retry,
  share: copyLink,
  how: () => $("help").showModal(),
  new: () => game.setup && game.goTo({ moves: [] }),
  undo: () => game.undo(),
  redo: () => game.redo(),
  restore: () => game.goTo(left),
  branch: () => game.goTo({ moves: game.moves.slice(0, scene.ply) }),
  hint: () => change({ showsHint: true }),
  heat: () => change({ showsScores: !scene.showsScores }),
  lesson: () => change({ isSeeking: true }),
  back: () => view(scene.ply - 1),
  forward: () => view(scene.ply + 1),
  latest: () => view(),
});
$("moves").addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button) view(Number(button.dataset.ply));
});
$("plot").addEventListener("click", ({ clientX }) => {
  const { x, width } = $("plot").getBoundingClientRect();
  view(Math.round(((clientX - x) / width) * game.moves.length));
});
load();
