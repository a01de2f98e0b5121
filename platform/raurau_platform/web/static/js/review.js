// A game's review under its viewer. The data is from review/chart.py, the markup in parts/review.html.
import { words } from "./cards.js";
import { element } from "./dom.js";
import { fetchWhenReady } from "./waiting.js";

const signed = (points) => `${points < 0 ? "−" : "+"}${Math.abs(points).toFixed(0)}`;
const isMistake = (mark) => "better" in mark;
const badge = (mark) => element("i", { class: `mark ${isMistake(mark) ? "mistake" : "luck"}` }, isMistake(mark) ? "?" : "↓");

export class Review {
  constructor(root, viewer) {
    Object.assign(this, { root, viewer, seats: [] });
    this.parts = Object.fromEntries([...root.querySelectorAll("[data-review]")].map((part) => [part.dataset.review, part]));
    // Show the verdict on the current move next to the table, where the reader is looking.
    this.verdict = element("p", { class: "verdict", hidden: true });
    viewer.parts.caption.after(this.verdict);
    viewer.root.addEventListener("moved", () => this.#follow());
    root.addEventListener("click", (event) => this.#click(event));
  }

  async fetch() {
    const response = await fetchWhenReady(this.root.dataset.url, (message) => (this.parts.status.textContent = message));
    const answer = await response.json().catch(() => null);
    this.show(answer ?? { message: "The review did not load. Reload the page to try again." });
  }

  /** `review` has `seats`, or else a `message` that says why not. */
  show({ seats = [], message = "" }) {
    const { parts, viewer } = this;
    this.seats = seats;
    this.moves = Math.max(viewer.game.frames.length - 1, 1);
    parts.status.textContent = message;
    parts.status.hidden = !message;
    parts.result.hidden = !seats.length;
    parts.lines.setAttribute("viewBox", `0 0 ${this.moves} 100`);
    parts.lines.replaceChildren(...seats.map((seat, number) => this.#line(seat, number)));
    parts.marks.replaceChildren(...seats.flatMap((seat) => seat.marks.map((mark) => this.#pin(seat, mark))));
    parts.seats.replaceChildren(...seats.map((seat, number) => this.#summary(seat, number)));
    this.#follow();
  }

  #line({ chances }, seat) {
    const line = document.createElementNS(this.parts.lines.namespaceURI, "polyline");
    line.setAttribute("points", chances.map(([move, points]) => `${move},${100 - points}`).join(" "));
    line.dataset.player = this.viewer.game.players[seat];
    return line;
  }

  #pin(seat, mark) {
    const pin = badge(mark);
    Object.assign(pin.dataset, { move: mark.move, before: isMistake(mark) });
    pin.title = `Move ${mark.move}, ${signed(-mark.points)}: ${mark.words ?? "a bad draw"}`;
    pin.style.left = `${(100 * mark.move) / this.moves}%`;
    pin.style.bottom = `${chanceAt(seat, mark.move)}%`;
    return pin;
  }

  #summary({ lost, luck, marks }, seat) {
    const { names, players } = this.viewer.game;
    const figure = (label, value) => element("div", {}, element("dt", {}, label), value);
    const items = marks.map((mark) => {
      const button = element("button", { type: "button", "data-move": mark.move, "data-before": isMistake(mark) }, ...sentence(mark));
      const href = `data:text/x-python;charset=utf-8,${encodeURIComponent(mark.test)}`;
      const save = element("a", { class: "small", download: `test_move_${mark.move}.py`, href }, "Save as a test");
      return element("li", {}, button, isMistake(mark) && save);
    });
    return element(
      "section",
      { "data-player": players[seat] },
      element("h3", {}, element("bdi", {}, names[seat])),
      element(
        "dl",
        { class: "stats" },
        figure("Now", element("dd", { "data-now": seat })),
        figure("Choices", element("dd", {}, lost < 0.5 ? "0" : signed(-lost))),
        figure("Draws", element("dd", {}, signed(luck))),
      ),
      items.length ? element("ul", {}, ...items) : element("p", { class: "muted small" }, "No dear mistake, and no bad draw."),
    );
  }

  #click({ target, clientX }) {
    const marked = target.closest("[data-move]");
    if (marked) {
      this.viewer.goToMove(Number(marked.dataset.move), marked.dataset.before === "true");
      this.viewer.root.scrollIntoView({ block: "start" });
    } else if (this.parts.plot.contains(target)) {
      const { left, width } = this.parts.plot.getBoundingClientRect();
      this.viewer.goToMove(Math.round(((clientX - left) / width) * this.moves));
    }
  }

  #follow() {
    const { move } = this.viewer.moment;
    this.parts.plot.style.setProperty("--progress", move / this.moves || 0);
    for (const figure of this.root.querySelectorAll("[data-now]")) {
      figure.textContent = `${chanceAt(this.seats[figure.dataset.now], this.viewer.onTable.move).toFixed(0)}%`;
    }
    // With one seat shown, hide the others' better moves, which would reveal their cards.
    const open = this.seats.map((seat, number) => ((this.viewer.seat ?? number) === number ? [...seat.marks, ...seat.lesser] : []));
    const here = open.flatMap((marks, seat) => marks.filter((mark) => mark.move === move).map((mark) => [mark, seat]));
    const [mark, seat] = here.find(([each]) => isMistake(each)) ?? here[0] ?? [];
    this.verdict.hidden = !this.seats.length;
    this.verdict.replaceChildren(...(mark ? sentence(mark, this.viewer.game.names[seat]) : []));
  }
}

const chanceAt = ({ chances }, move) => (chances.findLast(([from]) => from <= move) ?? chances[0])[1];

function sentence(mark, name) {
  const who = name ? [element("bdi", {}, name), `, move ${mark.move}: `] : [];
  const text = isMistake(mark)
    ? [element("b", {}, mark.words), ...words(`. To ${mark.played} costs ${mark.points.toFixed(1)} points. Better: ${mark.better}.`)]
    : [element("b", {}, "a bad draw"), `. It costs ${mark.points.toFixed(1)} points, by luck alone.`];
  return [badge(mark), element("span", {}, ...(name ? who : [`Move ${mark.move}: `]), ...text)];
}
