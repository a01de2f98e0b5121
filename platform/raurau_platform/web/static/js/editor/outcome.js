// A run in words: its score, its fault, how a boss fight went, and whether the change helped.
// A button names what it leads to by data-game and data-move, data-file and data-line, or data-boss.
import { element } from "../dom.js";

const FAULTS = { crash: "crashed", illegal: "made an illegal move", timeout: "ran out of time", memory: "ran out of memory" };

const percent = (share) => `${Math.round(100 * share)}%`;
const signed = (share) => `${share < 0 ? "−" : "+"}${Math.abs(100 * share).toFixed(1)}`;
const link = (text, attributes) => element("button", { type: "button", class: "link", ...attributes }, text);
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
export const notice = (tone, ...children) => element("div", { class: `notice ${tone}` }, ...children);

export function outcomeOf(run, nextBoss) {
  const { per_game, per_decision } = run.clock;
  return [
    run.failure && notice("warn", run.failure),
    run.won !== null && !run.fault && fight(run, nextBoss),
    run.fault ? fault(run.fault) : run.games > 0 && score(run),
    run.change && change(run),
    run.is_clock_cut && element("p", { class: "small muted" }, `A run's clock is at most ${per_game} s a game and ${per_decision} s a decision. The real one is longer.`),
  ].filter(Boolean);
}

function score({ score, low, high, games, opponent, seed }) {
  const [tone, verdict] = low > 0.5 ? ["good", "Ahead of"] : high < 0.5 ? ["bad", "Behind"] : ["info", "Too close to call against"];
  const interval = element("div", { class: `interval ${tone}` });
  interval.style.setProperty("--low", low);
  interval.style.setProperty("--high", high);
  const detail = element("span", { class: "muted", title: seed && `Seed ${seed}` }, ` ${games} games, 95% interval ${percent(low)} to ${percent(high)}`);
  const words = element("p", { class: "small" }, element("b", {}, `${verdict} `, element("bdi", {}, opponent), "."), detail);
  return element("div", { class: "score" }, element("strong", {}, percent(score)), words, interval);
}

function fault({ cause, message, cure, file, line, traceback, game, move }) {
  const what = game ? `Your bot ${FAULTS[cause] ?? "forfeited"}` : "Your bot could not start";
  const where = file && link(`${file}, line ${line}`, { "data-file": file, "data-line": line });
  const when = game && link(`game ${game}, move ${move}`, { "data-game": game, "data-move": move });
  return notice(
    "bad fault",
    element("p", {}, element("strong", {}, what), ...(where ? [" in ", where] : []), ...(when ? [", at ", when] : []), "."),
    element("samp", {}, message.replace(/^The bot [^.]*\. /, "")),
    cure ? element("p", {}, ...withCode(cure)) : null,
    traceback ? element("details", {}, element("summary", { class: "small" }, "Traceback"), element("pre", { tabindex: 0 }, traceback)) : null,
  );
}

function fight({ won, opponent, low }, nextBoss) {
  if (!won) {
    const why = low > 0.5 ? "Your lead is too small to rule out luck." : "Your bot showed no clear lead.";
    return notice("warn", element("strong", {}, `${opponent} stands. `), `${why} `, link("Read the hints", { "data-boss": opponent }));
  }
  const next = nextBoss && element("button", { type: "button", class: "button primary small", "data-boss": nextBoss }, `On to ${nextBoss}`);
  const words = "That lead is real. Submit the draft to see it on the leaderboard.";
  return notice("good victory", element("h2", {}, `You have beaten ${opponent}`), element("p", {}, words), next);
}

function change({ change: { verdict, games, changed_games, gain, low, high }, results }) {
  if (verdict === "same") return notice("info", element("strong", {}, "No change. "), "Every move is as in your last run on these deals.");
  const [tone, headline] = { better: ["good", "The change helped."], worse: ["bad", "The change hurt."] }[verdict] ?? ["info", "It may be luck."];
  const { number, differs_at } = results.find((game) => game.differs_at);
  return notice(
    `${tone} change small`,
    element("strong", {}, headline),
    ` ${signed(gain)} points (${signed(low)} to ${signed(high)}) on the same deals. ${changed_games} of ${games} games went differently, first at `,
    link(`game ${number}, move ${differs_at}`, { "data-game": number, "data-move": differs_at }),
    verdict === "may be luck" ? ". More games would tell." : ".",
  );
}
