// The card table. It draws what it is given, and knows no rule.
import { SUITS, cardElement, pip, sorted } from "./cards.js";
import { element } from "./dom.js";
import { fly, measure } from "./flights.js";

// For each number of opponents, how many sit on the left, and as many on the right.
const AT_EACH_SIDE = [0, 0, 0, 1, 1, 1, 2, 2];
const CROWDED_HAND = 18;
const SCALES = [0.92, 0.84, 0.76, 0.68];
const PLACES = ["1st", "2nd", "3rd", "4th", "5th", "6th", "7th", "8th"];
const calm = matchMedia("(prefers-reduced-motion: reduce)");

const small = matchMedia("(width < 40rem), (height < 32rem)"); // as in small-screens.css

/** A small screen has room for a table and its buttons, but not for the header too. */
export function keepInSight(stage) {
  const scroll = () => small.matches && stage.scrollIntoView({ block: "nearest" });
  stage.classList.add("fitted");
  matchMedia("(orientation: landscape)").addEventListener("change", scroll);
  history.scrollRestoration = "manual";
  scroll();
}

const div = (name, ...children) => element("div", { class: name }, ...children);

export class Table {
  /**
   * `near` is the seat at the bottom, and `players` picks each seat's colour.
   * With `playable`, the near seat's cards and the two piles are buttons.
   */
  constructor(root, { names, players, near = 0, playable = false }) {
    Object.assign(this, { near, playable });
    this.seats = names.map((name, seat) => makeSeat(name, seat, players?.[seat] ?? seat));
    this.stock = makePile("stock", playable);
    this.discard = makePile("discard", playable);
    this.signs = div("signs");
    this.melds = element("div", { class: "melds", "data-place": "melds" });

    const [own, ...others] = names.map((_, step) => this.seats[(near + step) % names.length].node);
    const side = AT_EACH_SIDE[others.length];
    this.node = element(
      "div",
      { class: "felt", "data-seats": names.length },
      div("seats left", ...others.slice(0, side)),
      div("seats far", ...others.slice(side, others.length - side)),
      div("seats right", ...others.slice(others.length - side)),
      div("centre", div("piles", this.stock.node, this.discard.node, this.signs), this.melds),
      div("seats near", own),
    );
    root.replaceChildren(this.node);
    const watcher = new ResizeObserver(() => (this.node.isConnected ? requestAnimationFrame(() => this.#fit()) : watcher.disconnect()));
    watcher.observe(root);
  }

  /**
   * Draw a scene: a position, but with null for each hidden card and a count for `stock`.
   * `places` marks the end of the game. Cards take `duration` milliseconds over their `flights`.
   */
  show(scene, { flights = [], shouts = [], duration = 0 } = {}) {
    const before = duration && !calm.matches && measure(this.node);
    for (const ghost of this.node.querySelectorAll(".ghost")) ghost.remove();
    this.seats.forEach((_, seat) => this.#drawSeat(seat, scene, shouts));
    this.#drawPile(this.stock, Array(Math.min(scene.stock, 3)).fill(null), `Stock ${scene.stock}`);
    this.#drawPile(this.discard, scene.discard.slice(-3), `Discard ${scene.discard.length}`);
    this.melds.replaceChildren(...scene.melds.map(makeMeld));
    this.signs.replaceChildren(...(scene.places ? [] : makeSigns(scene)));
    this.#fit();
    this.#keepHeight();
    if (before) fly(this.node, before, flights, duration);
  }

  #drawSeat(seat, scene, shouts) {
    const { node, hand, count, shout } = this.seats[seat];
    const cards = scene.hands[seat];
    const place = scene.places?.[seat] ?? scene.finished.indexOf(seat) + 1;
    const tag = this.playable && seat === this.near ? "button" : "span";
    node.ariaCurrent = !scene.places && seat === (scene.asking ?? scene.turn) ? "true" : null;
    node.dataset.finished = place;
    count.textContent = place ? PLACES[place - 1] : cards.length;
    count.ariaLabel = place ? `${PLACES[place - 1]} place` : `Cards in hand: ${cards.length}`;
    hand.style.setProperty("--count", cards.length);
    hand.classList.toggle("crowded", cards.length > CROWDED_HAND);
    hand.classList.toggle("closed", !cards.some(Boolean));
    hand.replaceChildren(...sorted(cards).map((card) => cardElement(card, tag)));
    const said = shouts.filter(([who]) => who === seat).map(([, text]) => text);
    shout.replaceChildren(...said.map((text) => element("b", {}, text)));
  }

  #drawPile(pile, cards, label) {
    const nodes = cards.map((card) => cardElement(card));
    for (const covered of nodes.slice(0, -1)) covered.ariaHidden = true;
    pile.cards.replaceChildren(...nodes);
    pile.label.textContent = label;
  }

  /** Outline cards of one hand, or a pile, with a class. */
  highlight(place, cards, name) {
    const there = [...this.node.querySelectorAll(`[data-place="${place}"] .card`)];
    const chosen = cards ? cards.map((card) => there.find((node) => node.dataset.card === card)) : there.slice(-1);
    for (const node of chosen) node?.classList.add(name);
  }

  // On a small screen the table has a fixed height. Shrink the cards to it, and if that is not
  // enough, scroll to the near hand.
  #fit() {
    const root = this.node.parentElement;
    if (!root) return;
    root.style.removeProperty("--fit");
    for (const scale of SCALES) {
      if (this.node.offsetHeight <= root.clientHeight + 1) return;
      root.style.setProperty("--fit", scale);
    }
    root.scrollTop = root.scrollHeight;
  }

  // The table may grow but does not shrink again, or the buttons below it would never keep still.
  #keepHeight() {
    if (this.node.clientWidth !== this.width) this.node.style.removeProperty("--tallest");
    this.width = this.node.clientWidth;
    this.node.style.setProperty("--tallest", `${this.node.offsetHeight}px`);
  }
}

function makeSeat(name, seat, player) {
  const hand = element("div", { class: "hand", "data-place": seat });
  const count = element("span", { class: "count", role: "img" });
  const shout = element("span", { class: "shout", "aria-hidden": true });
  // Shorten a long name, but keep the letter that tells two players of one name apart.
  const [, stem, letter] = name.match(/^(.*?)( \([A-H]\))?$/s);
  const plate = div("plate", element("bdi", { title: name }, stem), letter, count, shout);
  const attributes = { class: "seat", role: "group", "aria-label": name, "data-player": player };
  return { node: element("div", attributes, plate, hand), hand, count, shout };
}

function makePile(place, playable) {
  const cards = element("span", { class: "pile-cards", "data-place": place });
  const label = element("span", { class: "pile-label" });
  return { node: element(playable ? "button" : "div", { class: `pile ${place}` }, cards, label), cards, label };
}

function makeMeld(cards) {
  return element("div", { class: "meld", role: "group", "aria-label": "Meld" }, ...cards.map((card) => cardElement(card)));
}

function makeSigns({ hands, direction, wish, pending_draw: pending }) {
  const signs = [];
  if (pending) signs.push(div("sign urgent", `Draw ${pending}`));
  if (wish) signs.push(div("sign wish", pip(wish), element("span", {}, element("small", {}, "Wish "), SUITS[wish])));
  if (hands.length > 2) {
    const label = direction > 0 ? "Play goes clockwise" : "Play goes anticlockwise";
    signs.push(element("div", { class: "direction", role: "img", "aria-label": label, title: label, "data-direction": direction }));
  }
  return signs;
}
