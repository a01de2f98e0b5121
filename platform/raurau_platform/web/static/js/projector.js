// The projector view: a table that plays games of the latest match, and a board that pages itself.
import { embed } from "./embed.js";

const PAGE_TIME = 8000;
const latest = document.getElementById("latest");
const board = document.getElementById("board");
let table;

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
  if (board.matches(":hover, :focus-within")) return;
  const atEnd = board.scrollTop + board.clientHeight >= board.scrollHeight - 4;
  board.scrollTo({ top: atEnd ? 0 : board.scrollTop + 0.85 * board.clientHeight, behavior: "smooth" });
}

latest.addEventListener("updated", setUpTable);
setUpTable();
if (!matchMedia("(prefers-reduced-motion: reduce)").matches) setInterval(turnPage, PAGE_TIME);
