// A table that plays by itself. After each game it fires "ended", and reads `data-frames` afresh.
import { Table } from "./table.js";
import { FLIGHT_TIME, fetchGame, pause, timeline } from "./timeline.js";
import { LINGER, SKIP_TIME, markTurningPoints, nextTurningPoint, setCaption, skipped } from "./turning-points.js";

const LONGEST_IN_FULL = 50; // moves, which is about a minute
const RESULT_TIME = 4000;
const RETRY_TIME = 15000;
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** The index of each moment to play. A long game is cut down to its turning points. */
function* stops(moments) {
  const isLong = moments.length > LONGEST_IN_FULL;
  for (let index = 0; index < moments.length; index = isLong ? nextTurningPoint(moments, index) : index + 1) yield index;
}

async function playGame(root, game) {
  const table = new Table(root.querySelector(".table"), game);
  const caption = root.querySelector(".caption");
  const moments = timeline(game);
  markTurningPoints(moments, game.turning_points);
  const wait = async (milliseconds) => {
    await sleep(milliseconds);
    while (document.hidden || !root.classList.contains("playing")) await sleep(200);
  };
  let shown = 0;
  for (const index of stops(moments)) {
    const moment = moments[index];
    const { scene, text, turning } = moment;
    if (index > shown + 1) {
      table.show(moments[index - 1].scene);
      setCaption(caption, skipped(index - shown));
      await wait(SKIP_TIME);
    }
    table.show(scene, { ...moment, duration: index && FLIGHT_TIME });
    setCaption(caption, scene.places ? game.result : text, turning);
    await wait(scene.places ? RESULT_TIME : pause(moment) * (turning ? LINGER : 1));
    shown = index;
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
