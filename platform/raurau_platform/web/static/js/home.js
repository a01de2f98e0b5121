// The front page's table: it starts when a new arena has its first game, and moves on after each.
import { embed } from "./embed.js";
import { fetchPage } from "./live.js";

const showcase = document.getElementById("showcase");

showcase.addEventListener("updated", () => showcase.querySelectorAll(".embed").forEach(embed));

// Choose the next game in advance, since the table reads `data-frames` as soon as one ends.
let next;
async function chooseNext() {
  const page = await fetchPage();
  next = page?.querySelector(".embed") && page;
}

showcase.addEventListener("ended", ({ target }) => {
  if (next) {
    target.dataset.frames = next.querySelector(".embed").dataset.frames;
    document.getElementById("now-showing").replaceWith(next.getElementById("now-showing"));
  }
  next = null;
  chooseNext();
});
chooseNext();
