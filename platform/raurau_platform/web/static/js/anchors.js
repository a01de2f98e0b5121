// The part of an address that names a move, as in viewer/anchors.py.

/** What the address asks for, as in "#move-12-before-seat-0". */
export function linkedSpot() {
  const [, move = 0, before, seat] = location.hash.match(/\bmove-(\d+)(-before)?(?:-seat-(\d+))?$/) ?? [];
  return { move: Number(move), before: Boolean(before), seat };
}

export const anchorOf = ({ move, before, seat }) => `move-${move}${before ? "-before" : ""}${seat === null ? "" : `-seat-${seat}`}`;
