// The verdict on the current move, under the table, where the reader is looking.
// A mark is one of review/chart.py. Advice is a better move that a link has named.
import { SUITS, cardsIn, withSign, words } from "./cards.js";
import { element } from "./dom.js";

const VERBS = { play: "play", meld: "meld", layoff: "lay off", take: "take", draw: "draw", end: "end the turn", pass: "pass", call: "call", catch: "catch" };

export const isMistake = (mark) => "better" in mark;
export const badge = (mark) => element("i", { class: `mark ${isMistake(mark) ? "mistake" : "luck"}` }, isMistake(mark) ? "?" : "↓");

/** A mark in words, with the `name` of its seat if that is not plain. */
export function sentence(mark, name) {
  const who = name ? [element("bdi", {}, name), `, move ${mark.move}: `] : [`Move ${mark.move}: `];
  const cost = mark.played ? `To ${mark.played} costs ${mark.points.toFixed(1)} points. ` : "";
  const text = isMistake(mark)
    ? [element("b", {}, mark.words), ...words(`. ${cost}Better: ${mark.better}.`)]
    : [element("b", {}, "a bad draw"), `. It costs ${mark.points.toFixed(1)} points, by luck alone.`];
  return [badge(mark), element("span", {}, ...who, ...text)];
}

/** Advice comes first: it is what suits that bot, where the chart's marks are the master's. */
export function showVerdict({ moments, index, moment, before, game, parts, table, marks, advice }) {
  const here = (marks ?? []).filter(({ move }) => move === moment.move);
  const better = advice && inWords(advice, moments[index - 1].scene);
  const advised = better && { move: moment.move, words: "its review advises another move", better };
  const mark = advised || (here.find(isMistake) ?? (before ? undefined : here[0]));
  parts.verdict.hidden = !marks && !mark;
  parts.verdict.replaceChildren(...(mark ? sentence(mark, game.names[moment.seat]) : []));
  if (!mark || !isMistake(mark)) return;
  if (before) outlineChoice(table, moment, mark.better);
  else parts.verdict.lastChild.append(" ", element("button", { type: "button", "data-action": "choice" }, "See the choice"));
}

/** A move such as "play JH S" in words. It comes from the address, so only what a move can hold is kept. */
function inWords(move, { discard }) {
  const [verb, ...rest] = move.split(" ");
  if (!Object.hasOwn(VERBS, verb)) return undefined;
  const cards = verb === "take" ? discard.slice(-1) : rest.filter((word) => /^(10|[2-9AJQK])[CDHS]$/.test(word));
  const wish = rest.find((word) => Object.hasOwn(SUITS, word));
  return [VERBS[verb], ...cards.map(withSign), ...(wish ? ["for", SUITS[wish]] : [])].join(" ");
}

/** Ring the cards or the pile that the move is about to use, and those that the better one would. */
function outlineChoice(table, { seat, flights }, better) {
  for (const [card, from, to] of flights) {
    if (from === seat) table.highlight(seat, [card], "played");
    else if (to === seat) table.highlight(from, null, "played");
  }
  table.highlight(seat, cardsIn(better.replace(/ on .*/, "")), "better");
  if (better.startsWith("take")) table.highlight("discard", null, "better");
  if (better.startsWith("draw")) table.highlight("stock", null, "better");
}
