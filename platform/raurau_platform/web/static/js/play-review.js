// A visitor's finished game in the viewer, with its review.
import { linkedSpot } from "./anchors.js";
import { Review } from "./review.js";
import { fetchGame } from "./timeline.js";
import { Viewer } from "./viewer.js";

const root = document.querySelector(".viewer");
const viewer = new Viewer(root);
const review = new Review(document.querySelector(".review"), viewer);

try {
  viewer.load(await fetchGame(root.dataset.frames), linkedSpot());
  review.fetch();
} catch (error) {
  viewer.parts.caption.textContent = `The game did not load (${error.message}). Reload the page to try again.`;
}
