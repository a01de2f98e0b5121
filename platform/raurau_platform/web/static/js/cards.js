// Cards and sentences as elements. A card is its notation, such as "10H", or null when face down.
import { element } from "./dom.js";

export const SUITS = { C: "clubs", D: "diamonds", S: "spades", H: "hearts" }; // in a hand's order
const RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"];
const RANK_NAMES = { A: "Ace", J: "Jack", Q: "Queen", K: "King" };
const SIGNS = { "♣": "C", "♦": "D", "♥": "H", "♠": "S" };
const CARD_IN_TEXT = /\b((?:10|[2-9AJQK])[♣♦♥♠])/g;

const rankOf = (card) => card.slice(0, -1);
const suitOf = (card) => card.at(-1);

/** A drawn card, which is a picture unless another tag is given. */
export function cardElement(card, tag = "span") {
  if (!card) return element("span", { class: "card" });
  const rank = rankOf(card);
  return element(tag, {
    class: "card",
    role: tag === "span" && "img",
    "data-card": card,
    "data-rank": rank,
    "data-suit": suitOf(card),
    "aria-label": `${RANK_NAMES[rank] ?? rank} of ${SUITS[suitOf(card)]}`,
  });
}

export const pip = (suit) => element("span", { class: "pip", "data-suit": suit });

/** By suit and then by rank, after the face-down cards. */
export function sorted(cards) {
  const suits = Object.keys(SUITS);
  const place = (card) => (card ? 13 * suits.indexOf(suitOf(card)) + RANKS.indexOf(rankOf(card)) : -1);
  return cards.toSorted((a, b) => place(a) - place(b));
}

/** A card as a sentence writes it: "9H" is "9♥". */
export const withSign = (card) => rankOf(card) + Object.keys(SIGNS).find((sign) => SIGNS[sign] === suitOf(card));

/** The cards that a sentence names. */
export const cardsIn = (text) => (text.match(CARD_IN_TEXT) ?? []).map((card) => rankOf(card) + SIGNS[suitOf(card)]);

/** A sentence as nodes, with each "9♥" in it as a little card. */
export function words(text) {
  return text.split(CARD_IN_TEXT).map((part, index) => {
    return index % 2 ? element("span", { class: "chip", "data-suit": SIGNS[part.at(-1)] }, part) : part;
  });
}
