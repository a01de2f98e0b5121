// A game's review under its viewer. The data is from review/chart.py, the markup in parts/review.html.
import { cardsIn, words } from "./cards.js";
import { element } from "./dom.js";
import { fetchWhenReady } from "./waiting.js";

const TURNING_POINTS = 15; // what a mistake or a draw must cost to be one

const signed = (points) => `${points < 0 ? "−" : "+"}${Math.abs(points).toFixed(0)}`;
const isMistake = (mark) => "better" in mark;
const badge = (mark) => element("i", { class: `mark ${isMistake(mark) ? "mistake" : "luck"}` }, isMistake(mark) ? "?" : "↓");

export class Review {
  constructor(root, viewer) {
    Object.assign(this, { root, viewer, seats: [], all: [] });
    this.parts = Object.fromEntries([...root.querySelectorAll("[data-review]")].map((part) => [part.dataset.review, part]));
    viewer.root.addEventListener("seat", () => this.#draw());
    viewer.parts.verdict.addEventListener("click", (event) => this.#click(event));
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
    const seats = (this.seats = this.all.filter(({ seat }) => seat === (viewer.seat ?? seat)));
    this.moves = Math.max(viewer.game.frames.length - 1, 1);
    parts.result.hidden = !seats.length;
    parts.others.hidden = viewer.seat === null;
    parts.lines.setAttribute("viewBox", `0 0 ${this.moves} 100`);
    parts.lines.replaceChildren(...seats.map((seat) => this.#line(seat)));
    parts.marks.replaceChildren(...seats.flatMap((seat) => seat.marks.map((mark) => this.#pin(seat, mark))));
    parts.seats.replaceChildren(...seats.map((seat) => this.#summary(seat)));
    viewer.setMoreTurningPoints(seats.flatMap((seat) => turningPoints(seat, viewer.game.names[seat.seat])));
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
      items.length ? element("ul", {}, ...items) : element("p", { class: "muted small" }, "No dear mistake, and no bad draw."),
    );
  }

  #click({ target, clientX }) {
    const marked = target.closest("[data-move]");
    if (marked) {
      this.viewer.goToMove(Number(marked.dataset.move), marked.dataset.before === "true");
      this.viewer.focus();
      if (this.root.contains(marked)) this.viewer.parts.stage.scrollIntoView({ block: "start" });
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
    this.#showVerdict();
  }

  /** The verdict on the current move stands under the table, where the reader is looking. */
  #showVerdict() {
    const { moment, before, game, parts, table } = this.viewer;
    const own = this.seats.find(({ seat }) => seat === moment.seat);
    const here = own ? [...own.marks, ...own.lesser].filter(({ move }) => move === moment.move) : [];
    const mark = here.find(isMistake) ?? (before ? undefined : here[0]);
    parts.verdict.hidden = !this.seats.length;
    parts.verdict.replaceChildren(...(mark ? sentence(mark, game.names[own.seat]) : []));
    if (!mark || !isMistake(mark)) return;
    if (before) {
      outline(table, own.seat, mark.played, "played");
      outline(table, own.seat, mark.better, "better");
    } else {
      const attributes = { type: "button", "data-move": mark.move, "data-before": true };
      parts.verdict.lastChild.append(" ", element("button", attributes, "See the choice"));
    }
  }
}

/** Outline what a move in words would use: cards of the hand, or a pile. */
function outline(table, seat, move, name) {
  table.highlight(seat, cardsIn(move.replace(/ on .*/, "")), name);
  if (move.startsWith("take")) table.highlight("discard", null, name);
  if (move.startsWith("draw")) table.highlight("stock", null, name);
}

function turningPoints({ marks }, name) {
  const text = (mark) => (isMistake(mark) ? `${name} makes a costly choice.` : `${name} draws badly.`);
  return marks.filter(({ points }) => points >= TURNING_POINTS).map((mark) => ({ first: mark.move, last: mark.move, text: text(mark) }));
}

const chanceAt = ({ chances }, move) => (chances.findLast(([from]) => from <= move) ?? chances[0])[1];

function sentence(mark, name) {
  const who = name ? [element("bdi", {}, name), `, move ${mark.move}: `] : [];
  const text = isMistake(mark)
    ? [element("b", {}, mark.words), ...words(`. To ${mark.played} costs ${mark.points.toFixed(1)} points. Better: ${mark.better}.`)]
    : [element("b", {}, "a bad draw"), `. It costs ${mark.points.toFixed(1)} points, by luck alone.`];
  return [badge(mark), element("span", {}, ...(name ? who : [`Move ${mark.move}: `]), ...text)];
}
