// The replay viewer: a table, its controls and the list of moves. Its markup is in parts/table.html.
import { words } from "./cards.js";
import { drawHandSizes } from "./chart.js";
import { copy, element } from "./dom.js";
import { markCurrent, moveItems } from "./moves.js";
import { Table } from "./table.js";
import { FLIGHT_TIME, pause, timeline } from "./timeline.js";

const KEYS = { ArrowLeft: "back", ArrowRight: "forward", Home: "start", End: "end", " ": "play" };

/** The move and the seat that the address names, as in "#move-12-seat-0". */
export function linkedSpot() {
  const [, move = 0, seat] = location.hash.match(/\bmove-(\d+)(?:-seat-(\d+))?$/) ?? [];
  return { move: Number(move), seat };
}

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
      forward: () => this.#seek(this.index + 1),
      end: () => this.#seek(Infinity),
      play: () => (this.timer ? this.#seek(this.index) : this.play()),
      link: (button) => copy(new URL(this.fragment, location.href).href, button),
      position: (button) => copy(JSON.stringify(this.moment.position), button),
    };
    this.#listen();
  }

  get moment() {
    return this.moments[this.index];
  }

  /** The seat whose knowledge is shown, or null for all hands. */
  get seat() {
    return this.parts.seat.value ? Number(this.parts.seat.value) : null;
  }

  /** The address of the move and the seat that are shown. */
  get fragment() {
    return `${this.prefix()}move-${this.moment.move}${this.seat === null ? "" : `-seat-${this.seat}`}`;
  }

  load(game, { move = 0, seat } = {}) {
    this.game = game;
    const seats = game.names.map((name, seat) => element("option", { value: seat }, `What ${name} knew`));
    this.parts.seat.replaceChildren(element("option", { value: "" }, "All hands"), ...seats);
    this.parts.seat.value = seat in game.names ? seat : "";
    this.#build(move);
  }

  goToMove(move) {
    this.#stop();
    const index = this.moments.findIndex((moment) => moment.move >= move);
    this.#show(index < 0 ? this.moments.length - 1 : index);
  }

  play() {
    if (this.index === this.moments.length - 1) this.#show(0);
    const advance = () => {
      if (this.index === this.moments.length - 1) return this.#stop();
      this.#show(this.index + 1);
      this.timer = setTimeout(advance, pause(this.moment) / this.parts.speed.value);
    };
    this.#setPlaying(setTimeout(advance, 300));
  }

  #build(move) {
    const { game, parts } = this;
    this.moments = timeline(game, this.seat);
    this.index = undefined;
    this.table = new Table(parts.table, { ...game, near: this.seat ?? game.near ?? 0 });
    parts.moves.replaceChildren(...moveItems(game, this.moments));
    parts.scrubber.max = this.moments.length - 1;
    parts.most.textContent = drawHandSizes(parts.chart, this.moments, game.players);
    this.goToMove(move);
  }

  #listen() {
    const { root, parts, actions } = this;
    root.addEventListener("click", ({ target }) => {
      const button = target.closest("button");
      if (parts.moves.contains(button)) this.#seek(Number(button.value));
      else actions[button?.dataset.action]?.(button);
    });
    parts.scrubber.addEventListener("input", () => this.#seek(parts.scrubber.valueAsNumber));
    parts.seat.addEventListener("change", () => {
      this.#build(this.moment.move);
      this.#seek(this.index);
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
  #seek(index) {
    this.#stop();
    this.#show(Math.max(0, Math.min(index, this.moments.length - 1)));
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

  #show(index) {
    if (index === this.index) return;
    const { parts, moments } = this;
    const flights = this.#flightsTo(index);
    this.index = index;
    const { scene, shouts, text, forfeits } = this.moment;
    const duration = flights ? FLIGHT_TIME / Math.max(1, parts.speed.value) : 0;
    this.table.show(scene, { flights, shouts, duration });

    const sentence = (scene.places ? [...forfeits, this.game.result] : [text, ...forfeits]).join(" ");
    parts.caption.replaceChildren(element("span", {}, ...words(sentence)));
    parts.counter.textContent = `${index} / ${moments.length - 1}`;
    parts.scrubber.value = index;
    parts.scrubber.ariaValueText = `Move ${index} of ${moments.length - 1}`;
    parts.track.style.setProperty("--progress", index / Math.max(moments.length - 1, 1));
    markCurrent(parts.moves, parts.moves.children[index]);
    this.root.dispatchEvent(new Event("moved"));
  }

  /** Only a single step is animated. Going back, the cards fly the other way. */
  #flightsTo(index) {
    if (index === this.index + 1) return this.moments[index].flights;
    if (index === this.index - 1) return this.moment.flights.map(([card, from, to]) => [card, to, from]);
    return undefined;
  }
}
