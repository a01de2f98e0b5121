// The part of an address that names a move, as in viewer/anchors.py.

const ANCHOR = /\b(?:move-(\d+)(-before)?(?:-seat-(\d+))?)?-?(turning-points)?$/;

/** What the address asks for, as in "#move-12-before-seat-0". A bare "#turning-points" plays them. */
export function linkedSpot() {
  const [, move, before, seat, brief] = location.hash.match(ANCHOR) ?? [];
  return { move: Number(move ?? 0), before: Boolean(before), seat, brief: Boolean(brief), play: Boolean(brief && !move) };
}

export function anchorOf({ move, before, seat, brief }) {
  return [`move-${move}`, before && "before", seat !== null && `seat-${seat}`, brief && "turning-points"].filter(Boolean).join("-");
}
