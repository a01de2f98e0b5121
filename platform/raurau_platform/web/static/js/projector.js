// The projector view: a table that plays games of the latest match, and a board that pages itself.
import { embed } from "./embed.js";

const PAGE_TIME = 8000;
const latest = document.getElementById("latest");
const board = document.getElementById("board");
const behavior = matchMedia("(prefers-reduced-motion: reduce)").matches ? "instant" : "smooth";
let table;
let touchedAt = -Infinity;

function chooseGame() {
  const games = JSON.parse(latest.querySelector("[data-games]").dataset.games);
  table.dataset.frames = games[Math.floor(Math.random() * games.length)];
}

function setUpTable() {
  if (table || !latest.querySelector("[data-games]")) return;
  table = document.getElementById("stage").content.firstElementChild.cloneNode(true);
  latest.before(table);
  table.addEventListener("ended", chooseGame);
  chooseGame();
  embed(table);
}

function turnPage() {
  if (performance.now() - touchedAt < PAGE_TIME) return;
  const atEnd = board.scrollTop + board.clientHeight >= board.scrollHeight - 4;
  board.scrollTo({ top: atEnd ? 0 : board.scrollTop + 0.85 * board.clientHeight, behavior });
}

latest.addEventListener("updated", setUpTable);
setUpTable();
// Using the board pauses its paging for a moment. A pointer that only rests on it does not.
for (const use of ["pointerdown", "wheel", "keydown"]) board.addEventListener(use, () => (touchedAt = performance.now()), { passive: true });
setInterval(turnPage, PAGE_TIME);
