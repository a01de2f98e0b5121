// A visitor's finished game in the viewer, with its review.
import { Review } from "./review.js";
import { fetchGame } from "./timeline.js";
import { Viewer } from "./viewer.js";

const root = document.querySelector(".viewer");
const viewer = new Viewer(root, (move) => `#move-${move}`);
const review = new Review(document.querySelector(".review"), viewer);

try {
  viewer.load(await fetchGame(root.dataset.frames), Number(location.hash.match(/^#move-(\d+)$/)?.[1] ?? 0));
  review.fetch();
} catch (error) {
  viewer.parts.caption.textContent = `The game did not load (${error.message}). Reload the page to try again.`;
}
