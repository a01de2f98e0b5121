// A table that plays by itself. After each game it fires "ended", and reads `data-frames` afresh.
import { words } from "./cards.js";
import { element } from "./dom.js";
import { Table } from "./table.js";
import { FLIGHT_TIME, fetchGame, pause, timeline } from "./timeline.js";

const RESULT_TIME = 4000;
const RETRY_TIME = 15000;
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

async function playGame(root, game) {
  const table = new Table(root.querySelector(".table"), game);
  for (const moment of timeline(game)) {
    const { scene, text } = moment;
    table.show(scene, { ...moment, duration: moment.move && FLIGHT_TIME });
    root.querySelector(".caption").replaceChildren(element("span", {}, ...words(scene.places ? game.result : text)));
    await sleep(scene.places ? RESULT_TIME : pause(moment));
    while (document.hidden || !root.classList.contains("playing")) await sleep(200);
  }
}

/** Start a table that was added after the page loaded. */
export async function embed(root) {
  const button = root.querySelector(".button");
  const setPlaying = (playing) => {
    root.classList.toggle("playing", playing);
    button.ariaLabel = playing ? "Pause" : "Play";
  };
  button.addEventListener("click", () => setPlaying(!root.classList.contains("playing")));
  setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  while (root.isConnected) {
    const game = await fetchGame(root.dataset.frames).catch(() => null);
    if (game) {
      await playGame(root, game);
    } else {
      root.querySelector(".caption").textContent = "The game did not load. Trying again in a moment.";
      await sleep(RETRY_TIME);
    }
    root.dispatchEvent(new Event("ended", { bubbles: true }));
  }
}

document.querySelectorAll(".embed").forEach(embed);
