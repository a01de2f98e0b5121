// Starts a run, follows it, and shows its games and their review.
import { element } from "../dom.js";
import { Viewer } from "../viewer.js";
import { context, get, getWhenReady, post, refreshContext } from "./arena.js";
import { notice, outcomeOf } from "./outcome.js";
import { followArrowKeys, markBeaten, nextBoss, showTab } from "./side.js";

const FIRST_POLL_MS = 200;
const SLOWEST_POLL_MS = 1000;
const PAUSE_PER_RUN_AHEAD_MS = 250; // so that a long queue does not make more work for a busy arena
const MOST_BUTTONS = 100; // for each result

const [panel, progress, outcome, gameList, replay, review] = ["games", "progress", "outcome", "game-list", "replay", "review"].map((id) => document.getElementById(id));
const isActive = (run) => run?.status === "queued" || run?.status === "running";
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class Results {
  #viewer = new Viewer(replay.querySelector(".viewer"), null);
  #isStarting = false;
  #wantedGame;
  #reviewed;

  /** `onEnd` is called with each run that was started here, once it is over. */
  constructor(onEnd) {
    this.onEnd = onEnd;
    followArrowKeys(gameList);
    review.addEventListener("shown", () => this.#showReview());
  }

  /** Run the body of POST /api/v1/runs, in place of any run that is going on. */
  async start(body) {
    if (this.#isStarting) return;
    this.#isStarting = true;
    let run;
    try {
      run = await post("/api/v1/runs", body).catch(async (error) => {
        if (error.status !== 409) throw error;
        await refreshContext(); // the run in the way may be another tab's
        await post(`/api/v1/runs/${context.run}/stop`);
        return post("/api/v1/runs", body);
      });
    } finally {
      this.#isStarting = false;
    }
    showTab("games");
    if (!(await this.#follow(run))) return;
    if (this.run.review && !this.run.fault) showTab("review");
    this.onEnd(this.run);
  }

  /** Show the run from before the page was loaded. */
  async resume(id) {
    const run = await get(`/api/v1/runs/${id}`);
    if (this.run) return;
    if (isActive(run)) showTab("games");
    await this.#follow(run);
  }

  stop() {
    return post(`/api/v1/runs/${this.run.id}/stop`);
  }

  /** Show the game and the move that a button names, with the better move if it is a finding's. */
  async follow(button) {
    const { game, move, advice } = button.dataset;
    showTab("games");
    await this.showGame(Number(game), Number(move ?? 0), advice);
    if (!gameList.contains(button)) this.#viewer.focus();
  }

  /** Show a game from its deal, or the table at which the move with this number was chosen. */
  async showGame(number, move = 0, advice) {
    const path = (this.#wantedGame = `/write/runs/${this.#shown.id}/games/${number}`);
    const game = await get(path);
    if (path !== this.#wantedGame) return;
    replay.hidden = false;
    this.#viewer.load(game, { move, before: true, advice });
    const buttons = [...gameList.querySelectorAll("button")];
    const current = buttons.find((button) => Number(button.dataset.game) === number);
    for (const button of buttons) {
      button.ariaCurrent = button === current ? "true" : null;
      button.tabIndex = button === (current ?? buttons[0]) ? 0 : -1;
    }
    if (current) gameList.scrollLeft = current.offsetLeft - gameList.clientWidth / 2;
  }

  /** The run whose games are listed. `run` is a newer one while that is being played. */
  #shown;

  /** Ask until the run is over, and show it. False if a newer run has taken its place. */
  async #follow(run) {
    const { id } = (this.run = run);
    this.seed = run.seed ?? this.seed;
    for (let pause = FIRST_POLL_MS; isActive(run); pause = Math.min(1.15 * pause, SLOWEST_POLL_MS)) {
      this.#showProgress(run);
      await sleep(Math.max(pause, PAUSE_PER_RUN_AHEAD_MS * run.ahead));
      run = await get(`/api/v1/runs/${id}`).catch((error) => ({ ...run, failure: error.message, status: error.isPassing ? run.status : "failed" }));
      if (this.run.id !== id) return false;
    }
    this.run = this.#shown = run;
    this.#showProgress(run);
    await this.#showResults(run);
    return true;
  }

  #showProgress(run) {
    progress.hidden = !isActive(run);
    panel.classList.toggle("running", isActive(run));
    const place = run.ahead ? `Number ${run.ahead + 1} in the queue` : "Next in the queue";
    const soFar = run.games ? `: ${Math.round(100 * run.score)}% after ${run.games} games` : "";
    progress.querySelector(".badge").textContent = run.failure || (run.status === "queued" ? place : `${run.boss ? "Fighting" : run.measure ? "Measuring its habits" : "Playing"}${soFar}`);
    const bar = progress.querySelector("progress");
    if (run.games && !run.boss && !run.measure) bar.value = run.games / (run.deals * run.rules.players);
    else bar.removeAttribute("value");
  }

  async #showResults(run) {
    if (run.won) context.beaten.push(run.opponent);
    markBeaten();
    outcome.replaceChildren(...outcomeOf(run, nextBoss()));
    const buttons = gameButtons(run.results);
    gameList.replaceChildren(...buttons);
    gameList.hidden = run.results.length < 2;
    if (!review.hidden) this.#showReview();
    const changed = run.change && run.results.find((game) => game.differs_at);
    if (run.fault?.game) await this.showGame(run.fault.game, run.fault.move);
    else if (changed) await this.showGame(changed.number, changed.differs_at);
    else if (run.results.length) await this.showGame(Number(buttons[1].dataset.game));
    else replay.hidden = true;
  }

  async #showReview() {
    const run = this.#shown;
    const say = (text) => review.replaceChildren(element("p", { class: "muted", role: "status" }, text));
    if (!run?.games) return say("After a run, your draft's bad habits are listed here, each with advice.");
    if (this.#reviewed === run.id) return;
    this.#reviewed = run.id;
    say("Reviewing the games…");
    try {
      const answer = await getWhenReady(`/write/runs/${run.id}/review`, say, () => this.#reviewed === run.id);
      if (answer) review.innerHTML = answer.html; // the arena has escaped it
    } catch (error) {
      this.#reviewed = null;
      review.replaceChildren(notice("warn", error.message));
    }
  }
}

/** A heading and a row of buttons for each result, the lost games first. */
function gameButtons(games) {
  const groups = [["lost", "bad", -1], ["even", "info", 0], ["won", "good", 1]];
  return groups.flatMap(([result, tone, sign]) => {
    const own = games.filter((game) => Math.sign(game.score - 0.5) === sign).sort((a, b) => a.score - b.score);
    const buttons = own.slice(0, MOST_BUTTONS).map(({ number, differs_at }) => {
      const title = `Game ${number}, ${result}${differs_at ? `, changed from move ${differs_at}` : ""}`;
      const attributes = { type: "button", class: `${tone} ${differs_at ? "changed" : ""}`, title, "aria-label": title };
      return element("button", { ...attributes, "data-game": number, "data-move": differs_at }, number);
    });
    return own.length ? [element("span", {}, `${own.length} ${result}`), ...buttons] : [];
  });
}
