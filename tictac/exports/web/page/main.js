// Ties the parts of the page together.

import { readAddress, writeAddress } from "./address.js";
import { Analyst } from "./analyst.js";
import { keep, showArchive } from "./archive.js";
import { Board } from "./board.js";
import { bindButtons, copyLink, enableButtons, showButtons } from "./controls.js";
import { newSeed } from "./dice.js";
import { $, create, setText, toggle } from "./dom.js";
import { contains, Game, isOver } from "./game.js";
import { showLessons } from "./help.js";
import { showPlayers } from "./players.js";
import { showMoves, showReview } from "./review.js";
import { Scene } from "./scene.js";
import * as server from "./server.js";
import { SetupForm } from "./setup.js";
import { store } from "./storage.js";
import { Tray } from "./tray.js";

const LOGGED_MOVES = 20;

const game = new Game({ onMove, onChange: render, onFailure });
const analyst = new Analyst(game);
const board = new Board({ onPick: pick, onDirection: play, onPoint: () => queueMicrotask(render) });
const tray = new Tray(play);
const scene = new Scene(game, analyst, (cell) => board.nameOf(cell));
let form;
/** Whether the game in the address is on its way to the board. */
let isOpeningLink = false;
/** The game that was left last. It is offered until the player moves in the next one. */
let left = null;
/** What went wrong: a `message` and, where it may help, a way to `retry`. */
let failure = null;
/** The reason why a link could not be opened, until a new game has taken its place. */
let complaint = null;
/** Whether a bot has moved, and the focus has yet to go to a legal cell. */
let hasReply = false;
/** Whether the player's last press was on the board or on a move's button. */
let isAtTheTable = true;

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
  const names = [undefined, setup.game, ...form.gameOf(setup).aliases];
  if (link.moves.length && !names.includes(link.setup.game)) {
    const refusal = new server.Refusal(`This server does not offer the game ${link.setup.game}.`);
    onFailure(refusal, { ...link, setup });
  } else {
    isOpeningLink = true;
    game.goTo({ ...link, setup });
  }
}

function startInsteadOfLink(setup, reason) {
  complaint = `That game cannot be opened: ${reason}`;
  game.goTo({ setup, moves: [] });
}

function startAnew(setup = game.wanted ?? game.setup) {
  game.goTo({ setup: { ...setup, dice: setup.dice && newSeed() }, moves: [] });
}

/** Whoever is given a seat takes the game over. A finished game keeps its players. */
function choose(setup, isAnew) {
  if (isAnew || !game.setup) {
    startAnew(setup);
  } else if (isOver(game.current)) {
    game.wanted = setup;
    render();
  } else {
    game.goTo({ ...game.record, setup });
  }
}

function play(name) {
  if (!scene.isPlayable || !scene.position.moves.some((move) => move.name === name)) return;
  isAtTheTable = true;
  left = null;
  game.goTo({ moves: [...game.moves.slice(0, scene.ply), name] });
}

function pick(cell) {
  const { picker } = scene;
  if (!scene.isPlayable || !picker.takes(cell)) return change({ notice: scene.refusal(cell) });
  picker.pick(cell);
  const { move } = picker;
  if (move === undefined) return change({ notice: null });
  play(move);
  picker.picks.length = 0; // If the move does not arrive, the board is as it was.
}

function onMove(before) {
  const { record, setup, moves, positions, current } = game;
  const goesOn = before !== null && contains(record, before);
  const added = goesOn ? [...moves.keys()].slice(before.moves.length) : [];
  const isReply = added.length === 1 && !game.isPersons(positions.at(-2));
  hasReply = isReply && (hasReply || !positions.at(-2).rolls);
  if (game.undone.length || (left && contains(record, left))) left = null;
  else if (!goesOn && (before?.isStarted || before?.undone.length)) left = before;
  // Neither a reply nor a change of level tears the player away from an earlier position.
  const stays = goesOn && (!added.length || (isReply && !isOver(current)));
  scene.about = form.gameOf(setup);
  scene.view(stays ? (scene.earlier ?? Infinity) : Infinity);
  announce(added);
  // The reason why a link was refused stays on show until the player does something.
  if (complaint) failure = { message: complaint };
  else if (failure?.retry || !(isReply || current.rolls)) failure = null;
  // The address keeps a link that was refused, so that a slip in it can be mended.
  if (!complaint && (isOpeningLink || !current.rolls)) writeAddress(record, isOpeningLink);
  [complaint, isOpeningLink] = [null, false];
  if (record.isStarted && !current.rolls) keep(record, scene.story.summary, isOver(current));
  showArchive(record, form.menu.games);
  if (setup.game !== before?.setup.game) showLessons(scene.about);
}

/** A screen reader says each line that is added to the log. */
function announce(plies) {
  if (plies.length) $("log").append(create("p", {}, scene.story.tell(plies)));
  if ($("log").children.length > LOGGED_MOVES) $("log").firstChild.remove();
}

function onFailure(error, target) {
  isOpeningLink = false;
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
  showPlayers(scene.about, game, scene.position, analyst.values(scene.ply));
  showMoves(scene);
  showReview(scene);
  keepFocus(focused);
  analyseNext();
}

function renderTable() {
  const { position, isPlayable, table, about } = scene;
  const preview = isPlayable ? position.previews?.[board.pointedAt] : undefined;
  board.show({ ...table, targets: preview?.cells ?? [] });
  tray.show(table);
  setText($("status"), scene.headline);
  setText($("tally"), about.layout ? (position.caption ?? "") : "");
  setText($("standing"), about.layout ? "" : (position.caption ?? ""));
  setText($("caption"), scene.caption);
  toggle($("caption"), { notice: scene.notice });
  setText($("comment"), scene.comment);
  setText($("news"), scene.comment ? "" : scene.news);
  setText($("preview"), preview?.text ?? "");
}

function renderButtons() {
  const isEarlier = scene.earlier !== null;
  const [isFinished, isWatched] = [isOver(game.current), !game.hasPeople];
  enableButtons({
    undo: game.myLastPly >= 0,
    redo: game.undone.length > 0,
    hint: scene.position.moves.length > 0,
    back: scene.ply > 0,
    forward: isEarlier,
  });
  showButtons({
    unpick: scene.picker.picks.length > 0,
    branch: isEarlier,
    latest: isEarlier,
    lesson: !isEarlier && isFinished,
    restore: !isEarlier && !isFinished && left,
    pause: !isEarlier && !isFinished && isWatched,
  });
  setText($("lesson"), `Show ${game.blamesYou ? "my" : "the"} worst move`);
  setText($("pause"), game.busy ? "Pause" : "Go on");
  $("heat").ariaPressed = scene.showsScores;
}

/**
 * After a reply, the focus of one who is playing goes to a legal move. If whatever had it has gone,
 * it goes to the table, where a second Enter does nothing.
 */
function keepFocus(focused) {
  const isGone = !focused.getClientRects().length || focused.matches(":disabled");
  const isAnswered = hasReply && !game.busy;
  if (isAnswered) hasReply = false;
  const isPlaying =
    isAtTheTable && (isGone || focused === document.body || $("table").contains(focused));
  if (isAnswered && isPlaying) board.focus() || tray.focus();
  else if (isGone) $("table").focus({ preventScroll: true });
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
  new: () => game.setup && startAnew(),
  undo: () => game.undo(),
  redo: () => game.redo(),
  restore: () => game.goTo(left),
  branch: () => game.goTo({ moves: game.moves.slice(0, scene.ply) }),
  hint: () => change({ showsHint: true }),
  heat: () => {
    change({ showsScores: !scene.showsScores });
    store("scores", scene.showsScores);
  },
  pause: () => (game.busy ? game.pause() : game.goTo(game.record)),
  unpick: () => {
    scene.picker.takeBack();
    change({ notice: null });
  },
  lesson: () => change({ isSeeking: true }),
  back: () => view(scene.ply - 1),
  forward: () => view(scene.ply + 1),
  latest: () => view(),
});
document.querySelector(".controls").addEventListener(
  "click",
  () => {
    isAtTheTable = false;
  },
  { capture: true },
);
$("moves").addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button) view(Number(button.dataset.ply));
});
$("plot").addEventListener("click", ({ clientX }) => {
  const { x, width } = $("plot").getBoundingClientRect();
  view(Math.round(((clientX - x) / width) * game.moves.length));
});
load();
