// The page of one game of a match.
import { fetchGame } from "./timeline.js";
import { Viewer } from "./viewer.js";

const root = document.querySelector(".viewer");
const viewer = new Viewer(root, (move) => `#move-${move}`);
const linkedMove = () => Number(location.hash.match(/^#move-(\d+)$/)?.[1] ?? 0);
const takeOver = document.querySelector("#take-over");

root.addEventListener("moved", () => {
  const { move, position } = viewer.moment;
  const seat = viewer.seat ?? position.asking ?? position.turn;
  takeOver.elements.move.value = move;
  takeOver.elements.seat.value = seat;
  takeOver.querySelector("button").disabled = Boolean(position.ended) || position.finished.includes(seat);
});

try {
  viewer.load(await fetchGame(root.dataset.frames), linkedMove());
  addEventListener("hashchange", () => location.hash.startsWith("#move-") && viewer.goToMove(linkedMove()));
} catch (error) {
  viewer.parts.caption.textContent = `The game did not load (${error.message}). Reload the page to try again.`;
}
