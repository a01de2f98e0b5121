// A game's review under its viewer. The data is from review/chart.py, the markup in parts/review.html.
import { element } from "./dom.js";
import { badge, isMistake, sentence } from "./verdict.js";
import { fetchWhenReady } from "./waiting.js";

const signed = (points) => `${points < 0 ? "−" : "+"}${Math.abs(points).toFixed(0)}`;

export class Review {
  constructor(root, viewer) {
    Object.assign(this, { root, viewer, all: [] });
    this.parts = Object.fromEntries([...root.querySelectorAll("[data-review]")].map((part) => [part.dataset.review, part]));
    viewer.root.addEventListener("seat", () => this.#draw());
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
    this.all = seats.map((review, seat) => ({ ...review, seat }));
    this.parts.status.textContent = message;
    this.parts.status.hidden = !message;
    this.#draw();
  }

  /** A seat's chances and verdicts follow from its cards, so with one seat shown the others' are left out. */
  #draw() {
    const { parts, viewer } = this;
    const seats = this.all.filter(({ seat }) => seat === (viewer.seat ?? seat));
    this.moves = Math.max(viewer.game.frames.length - 1, 1);
    parts.result.hidden = !seats.length;
    parts.others.hidden = viewer.seat === null;
    parts.lines.setAttribute("viewBox", `0 0 ${this.moves} 100`);
    parts.lines.replaceChildren(...seats.map((seat) => this.#line(seat)));
    parts.marks.replaceChildren(...seats.flatMap((seat) => seat.marks.map((mark) => this.#pin(seat, mark))));
    parts.seats.replaceChildren(...seats.map((seat) => this.#summary(seat)));
    viewer.setMarks(seats.length ? seats.flatMap(({ marks, lesser }) => [...marks, ...lesser]) : null);
    this.#follow();
  }

  #line({ chances, seat }) {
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

  #summary({ lost, luck, marks, seat }) {
    const { names, players } = this.viewer.game;
    const figure = (label, value) => element("div", {}, element("dt", {}, label), value);
    const items = marks.map((mark) => {
      const button = element("button", { type: "button", "data-move": mark.move, "data-before": isMistake(mark) }, ...sentence(mark));
      if (!isMistake(mark) || this.viewer.seat !== null) return element("li", {}, button); // a test holds every hand
      const href = `data:text/x-python;charset=utf-8,${encodeURIComponent(mark.test)}`;
      const save = element("a", { class: "small", download: `test_move_${mark.move}.py`, href }, "Save as a test");
      return element("li", {}, button, save);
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
      items.length ? element("ul", {}, ...items) : element("p", { class: "muted small" }, "No costly mistake, and no bad draw."),
    );
  }

  #click({ target, clientX }) {
    const marked = target.closest("[data-move]");
    if (marked) {
      this.viewer.goToMove(Number(marked.dataset.move), marked.dataset.before === "true");
      this.viewer.focus();
      this.viewer.parts.stage.scrollIntoView({ block: "start" });
    } else if (this.parts.plot.contains(target)) {
      const { left, width } = this.parts.plot.getBoundingClientRect();
      this.viewer.goToMove(Math.round(((clientX - left) / width) * this.moves));
    }
  }

  #follow() {
    const { moment, onTable } = this.viewer;
    this.parts.plot.style.setProperty("--progress", moment.move / this.moves || 0);
    for (const figure of this.root.querySelectorAll("[data-now]")) {
      figure.textContent = `${chanceAt(this.all[figure.dataset.now], onTable.move).toFixed(0)}%`;
    }
  }
}

const chanceAt = ({ chances }, move) => (chances.findLast(([from]) => from <= move) ?? chances[0])[1];
