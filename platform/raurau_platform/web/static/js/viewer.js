// The replay viewer: a table, its controls and the list of moves. Its markup is in parts/table.html.
import { anchorOf } from "./anchors.js";
import { words } from "./cards.js";
import { drawHandSizes } from "./chart.js";
import { copy, element } from "./dom.js";
import { markCurrent, moveItems } from "./moves.js";
import { Table } from "./table.js";
import { FLIGHT_TIME, pause, timeline } from "./timeline.js";

const KEYS = { ArrowLeft: "back", ArrowRight: "forward", Home: "start", End: "end", " ": "play" };

export class Viewer {
  /**
   * `prefix()` is the part of the address from "#" up to the move. With null the viewer is only a
   * part of its page: it leaves the address alone, and takes keys only while it has the focus.
   */
  constructor(root, prefix = () => "#") {
    Object.assign(this, { root, prefix });
    const parts = [...root.querySelectorAll("[data-part]")];
    this.parts = Object.fromEntries(parts.map((part) => [part.dataset.part, part]));
    this.actions = {
      start: () => this.#seek(0),
      back: () => this.#seek(this.index - 1),
      forward: () => this.#seek(this.#next),
      end: () => this.#seek(Infinity),
      play: () => (this.timer ? this.#seek(this.index, this.before) : this.play()),
      link: (button) => copy(new URL(this.fragment, location.href).href, button),
      position: (button) => copy(JSON.stringify(this.onTable.position), button),
    };
    this.#listen();
  }

  /** The current move. With `this.before` it is yet to be made. */
  get moment() {
    return this.moments[this.index];
  }

  /** The moment whose position lies on the table. */
  get onTable() {
    return this.moments[this.index - this.before];
  }

  get #next() {
    return this.before ? this.index : this.index + 1;
  }

  /** The seat whose knowledge is shown, or null for all hands. */
  get seat() {
    return this.parts.seat.value ? Number(this.parts.seat.value) : null;
  }

  /** The address of the move and the seat that are shown. */
  get fragment() {
    return this.prefix() + anchorOf({ move: this.moment.move, before: this.before, seat: this.seat });
  }

  load(game, { move = 0, before = false, seat } = {}) {
    this.game = game;
    const seats = game.names.map((name, seat) => element("option", { value: seat }, `What ${name} knew`));
    this.parts.seat.replaceChildren(element("option", { value: "" }, "All hands"), ...seats);
    this.parts.seat.value = seat in game.names ? seat : "";
    this.#build();
    this.#show(...this.#find(move, before));
  }

  /** Show the table after the move with this number or, with `before`, as it was chosen. */
  goToMove(move, before = false) {
    this.#seek(...this.#find(move, before));
  }

  /** A move's moment, and whether to stop short of it. A move that this seat did not see is in the one before. */
  #find(move, before) {
    const index = this.moments.findLastIndex((moment) => moment.move <= move);
    return [index, before && index > 0 && this.moments[index].move === move];
  }

  play() {
    if (this.#next === this.moments.length) this.#show(0);
    const advance = () => {
      if (this.#next === this.moments.length) return this.#seek(this.index);
      this.#show(this.#next);
      this.timer = setTimeout(advance, pause(this.moment) / this.parts.speed.value);
    };
    this.#setPlaying(setTimeout(advance, 300));
  }

  #build() {
    const { game, parts } = this;
    this.#stop();
    this.moments = timeline(game, this.seat);
    this.index = undefined;
    this.table = new Table(parts.table, { ...game, near: this.seat ?? game.near ?? 0 });
    parts.moves.replaceChildren(...moveItems(game, this.moments));
    parts.scrubber.max = this.moments.at(-1).move;
    parts.most.textContent = drawHandSizes(parts.chart, this.moments, game.players);
  }

  #listen() {
    const { root, parts, actions } = this;
    root.addEventListener("click", ({ target }) => {
      const button = target.closest("button");
      if (parts.moves.contains(button)) this.#seek(Number(button.value));
      else actions[button?.dataset.action]?.(button);
    });
    parts.scrubber.addEventListener("input", () => {
      const move = parts.scrubber.valueAsNumber;
      if (move === this.moment.move + 1) this.#seek(this.index + 1); // or an unseen move would hold up the keys
      else this.goToMove(move);
    });
    parts.seat.addEventListener("change", () => {
      const { moment, before } = this;
      this.#build();
      this.goToMove(moment.move, before);
    });
    // After a click, take the focus off the control. Otherwise the next key press would go to it.
    let byPointer = false;
    const letGo = (control) => byPointer && control && (this.prefix ? control.blur() : root.focus());
    if (!this.prefix) root.tabIndex = -1;
    root.addEventListener("pointerdown", () => (byPointer = true));
    root.addEventListener("click", ({ target }) => letGo(target.closest("button")));
    root.addEventListener("change", ({ target }) => letGo(target.closest("select")));
    (this.prefix ? document : root).addEventListener("keydown", (event) => {
      byPointer = false;
      const ownKeys = event.key === " " ? "button, summary, select" : "select";
      const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
      if (!this.game || !KEYS[event.key] || modified || event.target.closest(ownKeys)) return;
      event.preventDefault();
      actions[KEYS[event.key]]();
    });
  }

  /** Go where the reader asks, and put that in the address. */
  #seek(index, before = false) {
    this.#stop();
    this.#show(Math.max(0, Math.min(index, this.moments.length - 1)), before);
    if (!this.prefix) return;
    // Browsers limit how often the address may change, and a drag would exceed that.
    clearTimeout(this.addressTimer);
    this.addressTimer = setTimeout(() => history.replaceState(null, "", this.fragment), 150);
  }

  #stop() {
    clearTimeout(this.timer);
    this.#setPlaying(null);
  }

  #setPlaying(timer) {
    this.timer = timer;
    this.root.classList.toggle("playing", Boolean(timer));
    this.parts.play.ariaLabel = timer ? "Pause" : "Play";
    this.parts.caption.ariaLive = timer ? "off" : "polite";
  }

  #show(index, before = false) {
    if (index === this.index && before === this.before) return;
    const { parts, moments } = this;
    const flights = this.#flightsTo(index - before);
    Object.assign(this, { index, before });
    const duration = flights ? FLIGHT_TIME / Math.max(1, parts.speed.value) : 0;
    this.table.show(this.onTable.scene, { flights, shouts: before ? [] : this.moment.shouts, duration });

    const [move, last] = [this.moment.move, moments.at(-1).move];
    parts.caption.replaceChildren(element("span", {}, ...words(this.#sentence())));
    parts.counter.textContent = `${move} / ${last}`;
    parts.scrubber.value = move;
    parts.scrubber.ariaValueText = `${before ? "Before move" : "Move"} ${move} of ${last}`;
    parts.track.style.setProperty("--progress", move / Math.max(last, 1));
    markCurrent(parts.moves, parts.moves.children[index]);
    this.root.dispatchEvent(new Event("moved"));
  }

  #sentence() {
    const { move, scene, text, forfeits } = this.moment;
    if (this.before) return [`Move ${move} comes next:`, ...forfeits, text].join(" ");
    return [...forfeits, scene.places ? this.game.result : text].join(" ");
  }

  /** Only a single step is animated. Going back, the cards fly the other way. */
  #flightsTo(wanted) {
    const now = this.index - this.before;
    if (wanted === now + 1) return this.moments[wanted].flights;
    if (wanted === now - 1) return this.onTable.flights.map(([card, from, to]) => [card, to, from]);
    return undefined;
  }
}
