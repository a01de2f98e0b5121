// The page that viewer/export.py writes. It holds all its games, and the address picks one.
import { linkedSpot } from "./anchors.js";
import { element } from "./dom.js";
import { Review } from "./review.js";
import { Viewer } from "./viewer.js";

const packed = await fetch(`data:application/gzip;base64,${document.querySelector("#games").textContent}`);
const games = await new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).json();
const picker = document.querySelector("#game");
const viewer = new Viewer(document.querySelector(".viewer"), () => `#game-${picker.value}-`);
const review = new Review(document.querySelector(".review"), viewer);

function followAddress() {
  const [, wanted = 1] = location.hash.match(/^#game-(\d+)/) ?? [];
  const game = games.find(({ number }) => number >= wanted) ?? games.at(-1);
  const { number } = game;
  const rotated = game.rotations[(game.rotations.indexOf(number) + 1) % game.rotations.length];
  picker.value = number;
  Object.assign(document.querySelector("#rotated"), { href: `#game-${rotated}`, hidden: rotated === number });
  viewer.load(game, linkedSpot());
  review.show(game.review);
}

games.forEach(({ number, names, places }) => {
  const first = names.filter((_, seat) => places[seat] === 1);
  picker.append(element("option", { value: number }, `Game ${number}: ${first.length > 1 ? "a tie" : `${first[0]} wins`}`));
});
picker.addEventListener("change", () => (location.hash = `#game-${picker.value}${viewer.brief ? "-move-0-turning-points" : ""}`));
addEventListener("hashchange", followAddress);
document.querySelector(".best-games")?.addEventListener("click", ({ target }) => target.closest("a") && viewer.root.scrollIntoView());
followAddress();
