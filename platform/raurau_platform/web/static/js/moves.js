// The list of moves in words, with what a bot's owner may see beside each.
import { words } from "./cards.js";
import { element } from "./dom.js";

/** A numbered sentence in a player's colour. With a `value`, it is a button. */
export function moveItem({ number, player, text, headline, forfeits = [], value }, ...more) {
  const faults = forfeits.map((forfeit) => element("b", { class: "forfeit" }, `${forfeit} `));
  const parts = [element("small", {}, number), element("span", {}, headline ? element("b", { class: "headline" }, `${headline} `) : null, ...faults, ...words(text))];
  const line = value === undefined ? element("div", {}, ...parts) : element("button", { value, tabindex: -1 }, ...parts);
  return element("li", { "data-player": player }, line, ...more);
}

/** One item for each moment, and one more for the result. A button's value is its moment. */
export function moveItems(game, moments) {
  const moves = moments.map(({ move, seat, text, forfeits, remarks, turning }, index) => {
    const headline = turning !== moments[index - 1]?.turning && turning;
    const line = { number: move || null, player: game.players[seat], text, headline, forfeits, value: index };
    const item = moveItem(line, ...remarks.map(remarkElement));
    item.classList.toggle("minor", index > 0 && !turning);
    return item;
  });
  const result = moveItem({ text: game.result, value: moments.length - 1 });
  result.className = "result";
  return [...moves, result];
}

function remarkElement({ seconds, note, log }) {
  return element(
    "div",
    { class: "remark" },
    seconds ? element("small", { title: "The time that your bot took" }, `${(1000 * seconds).toFixed(1)} ms`) : null,
    note ? element("p", {}, note) : null,
    log ? element("samp", {}, log.trimEnd()) : null,
  );
}

/** Mark an item and bring it into view, without moving the page. */
export function markCurrent(list, item) {
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  item.ariaCurrent = "step";
  list.scrollTop = item.offsetTop - Math.max(0, list.clientHeight - item.offsetHeight) / 2;
}
