// The part of an address that names a move, as in viewer/anchors.py.

const ANCHOR = /\b(?:advice-(\w+)-)?(?:move-(\d+)(-before)?(?:-seat-(\d+))?)?-?(turning-points)?$/;

/** What the address asks for, as in "#move-12-before-seat-0". A bare "#turning-points" plays them. */
export function linkedSpot() {
  const [, advice, move, before, seat, brief] = location.hash.match(ANCHOR) ?? [];
  const flags = { before: Boolean(before), brief: Boolean(brief), play: Boolean(brief && !move) };
  return { move: Number(move ?? 0), seat, advice: advice?.replaceAll("_", " "), ...flags };
}

export function anchorOf({ move, before, seat, brief, advice }) {
  const start = [advice && `advice-${advice.replaceAll(" ", "_")}`, `move-${move}`];
  return [...start, before && "before", seat !== null && `seat-${seat}`, brief && "turning-points"].filter(Boolean).join("-");
}
