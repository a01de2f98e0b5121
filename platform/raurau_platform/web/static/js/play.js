// A visitor's game. The arena says what happened and which moves are legal; this shows it.
import { words } from "./cards.js";
import { ask, sayOffline } from "./connection.js";
import { element } from "./dom.js";
import { moveItem } from "./moves.js";
import { recall, remember } from "./tab-memory.js";
import { Table, keepInSight } from "./table.js";
import { FLIGHT_TIME, pause } from "./timeline.js";

const TIME_TO_CATCH = 4000;
const RETRY_TIME = 2000;
const LONGEST_SHOW = 15000; // once the visitor is out, the bots' remaining moves are hurried

const root = document.querySelector(".practice");
const stage = root.querySelector(".stage");
const part = (name) => root.querySelector(`[data-part="${name}"]`);
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const cardInHand = (card) => root.querySelector(`button[data-card="${card}"]`);
const kindOf = ({ move }) => move.split(" ")[0];

let state = JSON.parse(root.dataset.state);
let busy = false;
let catchTimer, lapse;
const table = new Table(part("table"), { names: state.names, players: state.players, near: state.seat, playable: true });

function say(name, text) {
  part(name).replaceChildren(element("span", {}, ...words(text)));
}

function setBusy(value) {
  busy = value;
  root.dataset.busy = value;
}

const isCalling = () => part("call").ariaPressed === "true";

function setCall(pressed) {
  part("call").ariaPressed = pressed;
  remember(root.dataset.url, pressed ? state.version : null);
}

async function send(move) {
  await lapse;
  if (busy) return;
  setBusy(true);
  try {
    const answer = await post(move);
    const moved = answer.version !== state.version;
    state = answer;
    setCall(isCalling() && (!moved || state.mid_turn || move === "catch"));
    await keepingFocus(moved ? present : offer);
    if (state.refusal) complain(state.refusal);
  } catch (error) {
    complain(error.message);
  }
  setBusy(false);
}

/** Send a move, and retry until the arena answers. The arena ignores a repeat. */
async function post(move) {
  const body = JSON.stringify({ move, call: isCalling(), version: state.version });
  const headers = { Accept: "application/json", "Content-Type": "application/json", "X-CSRFToken": root.dataset.token };
  for (;;) {
    const answer = await ask(root.dataset.url, { method: "POST", headers, body });
    const heard = answer?.response.headers.get("Content-Type") === "application/json";
    sayOffline(!heard && "Your game is saved, and your move is sent again by itself.");
    if (heard && answer.response.ok) return JSON.parse(answer.text);
    if (heard) throw new Error(JSON.parse(answer.text).message);
    await sleep(RETRY_TIME);
  }
}

/** Redrawing the table loses the focus. Put it on the same card, or else on the first choice. */
async function keepingFocus(draw) {
  const focused = stage.querySelector(":focus-visible");
  await draw();
  if (!focused || document.activeElement !== document.body) return;
  (cardInHand(focused.dataset.card) ?? root.querySelector(".hand .usable, .options > *"))?.focus();
}

async function present() {
  await showMoments();
  offer();
  startCatchTimer();
}

function complain(text) {
  say("tip", text);
  part("tip").classList.add("refusal");
}

async function showMoments() {
  // The first moment is the table before the move. It differs only after a move in another tab.
  const moments = state.moments.length > 1 ? state.moments.slice(1) : state.moments;
  const pace = Math.min(1, LONGEST_SHOW / moments.reduce((sum, moment) => sum + pause(moment), 0));
  part("options").replaceChildren();
  part("tip").replaceChildren();
  part("tip").classList.remove("refusal");
  for (const moment of moments) {
    table.show(moment.scene, { ...moment, duration: FLIGHT_TIME * pace });
    say("caption", moment.text || (state.log.at(-1)?.text ?? "Be the first to get rid of your cards."));
    if (moment !== moments.at(-1)) await sleep(pause(moment) * pace);
  }
}

/** Show what the visitor can do now. */
function offer() {
  for (const card of root.querySelectorAll("button.card")) {
    const moves = movesWith(card.dataset.card);
    card.classList.toggle("usable", moves.length > 0);
    card.classList.toggle("playable", moves.some((move) => kindOf(move) === "play"));
    card.classList.remove("chosen");
    card.ariaDescription = moves.length ? "can be used now" : null;
  }
  for (const [pile, move] of [[table.stock, "draw"], [table.discard, "take"]]) {
    pile.node.value = move;
    pile.node.classList.toggle("usable", state.moves.some((legal) => legal.move === move));
  }
  // Plays are made with the cards themselves. Long lists of melds go last.
  const others = state.moves.filter((move) => kindOf(move) !== "play");
  showOptions(others.toSorted((a, b) => Boolean(a.cards.length) - Boolean(b.cards.length)));
  say("tip", state.verdict ?? state.tip);
  part("tip").classList.remove("refusal");
  root.classList.toggle("over", Boolean(state.verdict));
  showLog();
}

function showLog() {
  part("log").replaceChildren(...state.log.map(({ seat, text }) => moveItem({ player: state.players[seat], text })));
  part("log").scrollTop = part("log").scrollHeight;
}

const movesWith = (card) => state.moves.filter(({ cards }) => cards.includes(card));

function showOptions(moves, ...more) {
  const button = ({ move, label }) => element("button", { class: "button", value: move }, element("span", {}, ...words(label)));
  part("options").replaceChildren(...moves.map(button), ...more);
}

async function pick(card) {
  const moves = movesWith(card.dataset.card);
  if (card.classList.contains("chosen")) return putBack();
  if (card.classList.contains("playable")) return moves.length > 1 ? choose(card) : send(moves[0].move);
  // Send an unplayable card too, so that the arena says why it cannot be played.
  await send(`play ${card.dataset.card}`);
  if (card.isConnected && state.refusal && moves.length) choose(card, `${state.refusal} But it can do this:`);
}

function choose(card, question = "What shall this card do?") {
  offer();
  card.classList.add("chosen");
  say("tip", question);
  showOptions(movesWith(card.dataset.card), element("button", { class: "button", "data-back": "", "aria-keyshortcuts": "Escape" }, "Back"));
  part("options").firstChild.focus();
}

/** Close the choice of what a card shall do. */
function putBack() {
  const card = root.querySelector(".chosen");
  offer();
  card?.focus({ preventScroll: true });
}

/** The chance to catch a missed call runs out after a moment, and nothing hints that it was there. */
function startCatchTimer() {
  clearTimeout(catchTimer);
  if (!state.waiting) return;
  catchTimer = setTimeout(() => (busy ? startCatchTimer() : (lapse = letGo().catch((error) => complain(error.message)))), TIME_TO_CATCH);
}

/** The visitor may be in the middle of a choice, so nothing is drawn afresh unless it has changed. */
async function letGo() {
  const looks = () => {
    const { hands, discard, turn } = state.moments.at(-1).scene;
    return JSON.stringify([hands, discard, turn, state.moves.map(({ move }) => move)]);
  };
  const before = looks();
  state = await post("ignore");
  setCall(isCalling());
  if (looks() === before) {
    say("caption", state.moments.at(-1).text);
    return showLog();
  }
  const chosen = root.querySelector(".chosen")?.dataset.card;
  setBusy(true);
  await keepingFocus(present);
  setBusy(false);
  if (movesWith(chosen).length) choose(cardInHand(chosen));
}

stage.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("button");
  // Ignore the second click of a double click, which would hit whatever has moved under the pointer.
  if (!button || detail > 1) return;
  if (button === part("call")) setCall(!isCalling());
  else if (busy) return;
  else if (button.dataset.card) pick(button);
  else if (button.value) send(button.value);
  else if ("back" in button.dataset) putBack();
});

document.addEventListener("keydown", ({ key, altKey, ctrlKey, metaKey, repeat }) => {
  if (altKey || ctrlKey || metaKey || repeat || state.verdict) return;
  if (key === "Escape" && root.querySelector(".chosen")) return putBack();
  [...stage.querySelectorAll("[aria-keyshortcuts]")].find((button) => button.ariaKeyShortcuts === key.toUpperCase())?.click();
});

// A reload keeps a pressed "Rau!", unless the turn that it was meant for is over.
const pressedAt = recall(root.dataset.url);
setCall(pressedAt === state.version || (state.mid_turn && pressedAt === state.version - 1));
keepInSight(stage);
setBusy(true);
await present();
setBusy(false);
