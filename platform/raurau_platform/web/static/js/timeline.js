// A recorded game as a list of moments, built from the frames of viewer/frames.py.

/** The moments that one seat saw or, with `seat` null, all of them with every card open. */
export function timeline(game, seat = null) {
  const moments = [];
  let position, known;
  game.frames.forEach((frame, move) => {
    position = { ...position, ...frame.changes };
    known = frame.known ?? known;
    const open = (holder) => seat === null || holder === seat;
    const hand = (cards, holder) => (open(holder) ? cards : cards.map((_, i) => known[holder][i] ?? null));
    const moment = {
      move,
      made: move - (frame.text === ""), // a forfeit is numbered, but is no move
      position,
      seat: frame.seat,
      scene: { ...position, hands: position.hands.map(hand), stock: position.stock.length },
      // A penalty card goes to another seat than the one that moved.
      text: open(drawer(frame) ?? frame.seat) ? frame.text : (frame.public ?? frame.text),
      flights: (frame.flights ?? []).map(([card, from, to]) => [from === "stock" && !open(to) ? null : card, from, to]),
      shouts: frame.shouts ?? [],
      forfeits: frame.forfeits ?? [],
      remarks: (frame.remarks ?? []).filter((remark) => open(remark.seat)),
    };
    const unseen = frame.unseen && !open(frame.seat) && !frame.forfeits;
    moments.push(unseen ? join(moments.pop(), moment) : moment);
  });
  moments.at(-1).scene.places = game.places;
  return moments;
}

/** A moment's position, in which the cards that lie face down are dealt anew at random. */
export function withUnseenCardsShuffled({ position, scene }) {
  const unseen = [...position.stock];
  position.hands.forEach((hand, holder) => {
    const rest = [...hand];
    for (const card of scene.hands[holder].filter(Boolean)) rest.splice(rest.indexOf(card), 1);
    unseen.push(...rest);
  });
  const any = () => unseen.splice(Math.floor(Math.random() * unseen.length), 1)[0];
  return { ...position, hands: scene.hands.map((hand) => hand.map((card) => card ?? any())), stock: position.stock.map(any) };
}

const drawer = (frame) => frame.flights?.find(([, from]) => from === "stock")?.[2];

/** Merge two moments under the first one's number. A pause before an `end` would tell the others that the hand holds a meld. */
function join(first, second) {
  const joined = { ...second, move: first.move, text: `${first.text} ${second.text}`.trim() };
  for (const key of ["flights", "shouts", "forfeits", "remarks"]) joined[key] = [...first[key], ...second[key]];
  return joined;
}

/** How long a moment stays at normal speed, in milliseconds. */
export function pause({ flights, shouts }) {
  return flights.some(([, , to]) => to === "stock") || shouts.length ? 1700 : 1050;
}

export const FLIGHT_TIME = 480;

export async function fetchGame(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the arena answered ${response.status}`);
  return response.json();
}
