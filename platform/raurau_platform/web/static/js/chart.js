// Each seat's number of cards over a game, as lines behind the scrubber.

export function drawHandSizes(svg, moments, players) {
  const sizes = moments.map((moment) => moment.scene.hands.map((hand) => hand.length));
  const most = Math.max(...sizes.flat());
  svg.setAttribute("viewBox", `0 0 ${Math.max(moments.at(-1).move, 1)} ${most}`);
  const lines = players.map((player, seat) => {
    const line = document.createElementNS(svg.namespaceURI, "polyline");
    line.setAttribute("points", sizes.map((row, index) => `${moments[index].move},${most - row[seat]}`).join(" "));
    line.dataset.player = player;
    return line;
  });
  svg.replaceChildren(...lines);
  return most;
}
