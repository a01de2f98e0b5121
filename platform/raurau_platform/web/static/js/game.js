// A page with one game: its viewer, which follows the address, and its review.
import { linkedSpot } from "./anchors.js";
import { Review } from "./review.js";
import { fetchGame } from "./timeline.js";
import { Viewer } from "./viewer.js";

const root = document.querySelector(".viewer");
const viewer = new Viewer(root);
const review = new Review(document.querySelector(".review"), viewer);
const takeOver = document.querySelector("#take-over");

function aimTakeOver() {
  const { made, position } = viewer.onTable;
  const seat = viewer.seat ?? position.asking ?? position.turn;
  takeOver.elements.move.value = made;
  takeOver.elements.seat.value = seat;
  takeOver.querySelector("button").disabled = Boolean(position.ended) || position.finished.includes(seat);
}

if (takeOver) root.addEventListener("moved", aimTakeOver);

try {
  viewer.load(await fetchGame(root.dataset.frames), linkedSpot());
  review.fetch();
  addEventListener("hashchange", () => /^#(advice-|move-|turning-points)/.test(location.hash) && viewer.load(viewer.game, linkedSpot()));
} catch (error) {
  viewer.parts.caption.textContent = `The game did not load (${error.message}). Reload the page to try again.`;
}
