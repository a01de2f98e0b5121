// The list of moves in words, with what a bot's owner may see beside each.
import { words } from "./cards.js";
import { element } from "./dom.js";

/** One item for each moment, and one more for the result. A button's value is its moment. */
export function moveItems(game, moments) {
  const item = (index, label, player, text, ...more) => {
    const sentence = element("span", {}, ...words(text));
    const button = element("button", { type: "button", value: index, tabindex: -1 }, element("small", {}, label), sentence);
    return element("li", { "data-player": player }, button, ...more);
  };
  const moves = moments.map(({ seat, text, forfeits, remarks }, index) => {
    const faults = forfeits.map((forfeit) => element("p", { class: "forfeit" }, forfeit));
    return item(index, index ? `${index}` : "", game.players[seat], text, ...remarks.map(remarkElement), ...faults);
  });
  const { text, remark } = game.result;
  const result = item(moments.length - 1, "", null, text, remark && remarkElement(remark));
  result.className = "result";
  return [...moves, result];
}

function remarkElement({ seconds, note, log }) {
  return element(
    "div",
    { class: "remark" },
    seconds !== null && element("small", { title: "The time that your bot took" }, `${(1000 * seconds).toFixed(1)} ms`),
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
