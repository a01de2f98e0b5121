// Moves cards from where they were to where they are. The layout is all CSS: this measures the
// table before and after a change, and animates the difference.
import { cardElement } from "./cards.js";

const EASING = "cubic-bezier(0.3, 0, 0.2, 1)";

/** Measure where every card lies. Each is inside a `data-place`, the name that flights refer to. */
export function measure(table) {
  const copies = new Map();
  return [...table.querySelectorAll("[data-place] .card")].map((node) => {
    const place = node.closest("[data-place]").dataset.place;
    const card = node.dataset.card ?? null;
    const name = `${place} ${card}`;
    copies.set(name, (copies.get(name) ?? 0) + 1);
    return { node, place, card, key: `${name} ${copies.get(name)}`, box: node.getBoundingClientRect() };
  });
}

/** Animate from the measured cards `before`. A flight is [card, source, target]. */
export function fly(table, before, flights, duration) {
  const after = measure(table);
  const boxes = new Map(before.map((spot) => [spot.key, spot.box]));
  const arrivals = after.filter((spot) => !boxes.has(spot.key));
  const middleOf = (place) => table.querySelector(`[data-place="${place}"]`).getBoundingClientRect();
  const boxOf = (spots, card, place) => find(spots, card, place)?.box ?? middleOf(place);

  for (const { node, key, box } of after) {
    if (boxes.has(key)) slide(node, boxes.get(key), box, { duration });
  }
  const completed = flights.filter(([, source, target]) => source === "melds" && target === "stock");
  const spots = [...before];
  flights.forEach(([card, source, target], index) => {
    if (completed.some(([other]) => other === card)) return;
    const timing = { duration, delay: Math.min(index, 6) * duration * 0.15 };
    const from = take(spots, card, source)?.box ?? middleOf(source);
    const arrival = target !== "stock" && take(arrivals, card, target);
    if (arrival) slide(arrival.node, from, arrival.box, timing, true);
    else if (target === "stock") ghost(table, card, [from, middleOf("stock")], timing);
  });

  // A completed meld leaves the table at once, so no position shows it. Show it briefly here.
  const resting = completed.map(([card]) => find(before, card, "melds")).find(Boolean)?.box;
  const stock = middleOf("stock");
  const { x, y, width, height } = resting ?? middleOf("melds");
  const left = x + (width - stock.width) / 2 - (resting ? 0 : completed.length * stock.width * 0.2);
  completed.forEach(([card], index) => {
    const [, source] = flights.find(([other]) => other === card);
    const shown = new DOMRect(left + index * stock.width * 0.45, y + (height - stock.height) / 2, stock.width, stock.height);
    ghost(table, card, [boxOf(before, card, source), shown, shown, stock], { duration: duration * 2.6 });
  });
}

/** The card in that place or, where it lies face down, the last card that does. */
function find(spots, card, place) {
  const there = spots.filter((spot) => spot.place === String(place));
  return there.findLast((spot) => spot.card === card) ?? there.findLast((spot) => !spot.card);
}

function take(spots, card, place) {
  const spot = find(spots, card, place);
  if (spot) spots.splice(spots.indexOf(spot), 1);
  return spot;
}

function offset(from, to) {
  const x = from.x + from.width / 2 - to.x - to.width / 2;
  const y = from.y + from.height / 2 - to.y - to.height / 2;
  return { x, y, transform: `translate(${x}px, ${y}px) scale(${Math.min(from.height / to.height, 1.6)})` };
}

function slide(node, from, to, timing, lifted = false) {
  const { x, y, transform } = offset(from, to);
  if (Math.hypot(x, y) < 1) return;
  const zIndex = lifted ? 5 : "auto";
  node.animate([{ transform, zIndex }, { transform: "none", zIndex }], { ...timing, easing: EASING, fill: "backwards" });
}

/** Animate a temporary card along a path, and remove it at the end. */
function ghost(table, card, path, timing) {
  const node = cardElement(card);
  node.classList.add("ghost");
  node.ariaHidden = true;
  table.append(node);
  const home = node.getBoundingClientRect();
  const keyframes = path.map((box) => ({ transform: offset(box, home).transform, easing: EASING }));
  node.animate(keyframes, { ...timing, fill: "both" }).onfinish = () => node.remove();
}
