// A visitor's game. The arena says what happened and which moves are legal; this shows it.
import { words } from "./cards.js";
import { element } from "./dom.js";
import { moveItem } from "./moves.js";
import { Table } from "./table.js";
import { FLIGHT_TIME, pause } from "./timeline.js";

const TIME_TO_CATCH = 4000;
const LONGEST_SHOW = 15000; // once the visitor is out, the bots' remaining moves are hurried

const root = document.querySelector(".practice");
const stage = root.querySelector(".stage");
const part = (name) => root.querySelector(`[data-part="${name}"]`);
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const kindOf = ({ move }) => move.split(" ")[0];

let state = JSON.parse(root.dataset.state);
let busy = false;
let catchTimer;
const table = new Table(part("table"), { names: state.names, near: state.seat, playable: true });

function say(name, text) {
  part(name).replaceChildren(element("span", {}, ...words(text)));
}

function setBusy(value) {
  busy = value;
  root.dataset.busy = value;
}

async function send(move) {
  if (busy) return;
  setBusy(true);
  const hadFocus = stage.contains(document.activeElement) && document.activeElement.matches(":focus-visible");
  try {
    const answer = await post({ move, call: part("call").ariaPressed === "true", version: state.version });
    const moved = answer.version !== state.version;
    state = answer;
    if (moved && !state.mid_turn && !["catch", "ignore"].includes(move)) part("call").ariaPressed = false;
    if (moved) await showMoments();
    offer();
    if (moved) startCatchTimer();
    if (state.refusal) complain(state.refusal);
  } catch (error) {
    complain(error.message);
  }
  setBusy(false);
  if (hadFocus && document.activeElement === document.body) root.querySelector(".hand .usable, .options > *")?.focus();
}

async function post(body) {
  const headers = { Accept: "application/json", "Content-Type": "application/json", "X-CSRFToken": root.dataset.token };
  const response = await fetch(root.dataset.url, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!answer) throw new Error("The arena does not answer. Your game is saved, so try again in a moment.");
  if (!response.ok) throw new Error(answer.message);
  return answer;
}

function complain(text) {
  say("tip", text);
  part("tip").classList.add("refusal");
}

async function showMoments() {
  // The first moment is the table as it stood, which is news only after a move in another tab.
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
  part("log").replaceChildren(...state.log.map(({ seat, text }) => moveItem({ player: seat, text })));
  part("log").scrollTop = part("log").scrollHeight;
}

const movesWith = (card) => state.moves.filter(({ cards }) => cards.includes(card));

function showOptions(moves, ...more) {
  const button = ({ move, label }) => element("button", { class: "button", value: move }, element("span", {}, ...words(label)));
  part("options").replaceChildren(...moves.map(button), ...more);
}

function pick(card) {
  const moves = movesWith(card.dataset.card);
  // A card that cannot be used is tried all the same, to hear why not.
  if (!moves.length) return send(`play ${card.dataset.card}`);
  if (moves.length === 1 && moves[0].cards.length === 1) return send(moves[0].move);
  const again = card.classList.contains("chosen");
  offer();
  if (again) return;
  card.classList.add("chosen");
  say("tip", "What shall this card do?");
  showOptions(moves, element("button", { class: "button", "data-back": "" }, "Back"));
  part("options").firstChild.focus();
}

/** A missed call is let go after a moment, with no sign that there was one. */
function startCatchTimer() {
  clearTimeout(catchTimer);
  if (!state.waiting) return;
  catchTimer = setTimeout(async () => {
    await send("ignore");
    startCatchTimer(); // still waiting if the arena was busy or out of reach
  }, TIME_TO_CATCH);
}

stage.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("button");
  // The second half of a double click would hit whatever has come to lie there.
  if (!button || detail > 1) return;
  if (button === part("call")) button.ariaPressed = button.ariaPressed !== "true";
  else if (busy) return;
  else if (button.dataset.card) pick(button);
  else if (button.value) send(button.value);
  else if ("back" in button.dataset) offer();
});

setBusy(true);
await showMoments();
offer();
startCatchTimer();
setBusy(false);

// A phone has room for the table and its buttons, but not for the header too.
history.scrollRestoration = "manual";
stage.scrollIntoView({ block: "nearest" });
