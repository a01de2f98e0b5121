// Watching only the turning points of viewer/turning_points.py.
import { words } from "./cards.js";
import { element } from "./dom.js";

/** How long the table stays after moves were skipped, for the reader to take it in. */
export const SKIP_TIME = 1300;
/** How much longer than another moment a turning point stays, since there is more to read. */
export const LINGER = 1.6;
const [LEAST_COST, MOST_COSTLY] = [15, 4]; // points of winning chance, and moves

/** Give each moment the words of the turning point that it belongs to, if any. */
export function markTurningPoints(moments, points) {
  for (const moment of moments) {
    moment.turning = points.find(({ first, last }) => first <= moment.move && moment.move <= last)?.text;
  }
}

/** The costliest of a review's marks, as further turning points. */
export function costlyMoves(marks, { names, frames }) {
  const costliest = marks.filter(({ points }) => points >= LEAST_COST).toSorted((a, b) => b.points - a.points);
  return costliest.slice(0, MOST_COSTLY).map((mark) => {
    const text = `${names[frames[mark.move].seat]} ${"better" in mark ? "makes a costly choice" : "draws badly"}.`;
    return { first: mark.move, last: mark.move, text };
  });
}

/** The index of the next turning point in a `direction` of 1 or -1, or else of the end or the deal. */
export function nextTurningPoint(moments, index, direction = 1) {
  do index += direction;
  while (index > 0 && index < moments.length - 1 && !moments[index].turning);
  return index;
}

export const skipped = (moves) => `${moves} ${moves === 1 ? "move" : "moves"} later…`;

/** Write a sentence under the table, below a headline if there is one. */
export function setCaption(caption, sentence, headline) {
  caption.replaceChildren(element("span", {}, headline ? element("b", {}, `${headline} `) : null, ...words(sentence)));
}
