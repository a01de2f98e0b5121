// The replay viewer: a table, its controls and the list of moves. Its markup is in parts/table.html.
import { anchorOf } from "./anchors.js";
import { drawHandSizes } from "./chart.js";
import { copy, element } from "./dom.js";
import { markCurrent, moveItems } from "./moves.js";
import { recall, remember } from "./tab-memory.js";
import { Table, keepInSight } from "./table.js";
import { FLIGHT_TIME, pause, timeline, withUnseenCardsShuffled } from "./timeline.js";
import { LINGER, SKIP_TIME, costlyMoves, markTurningPoints, nextTurningPoint, setCaption, skipped } from "./turning-points.js";
import { showVerdict } from "./verdict.js";

const KEYS = { ArrowLeft: "back", ArrowRight: "forward", Home: "start", End: "end", " ": "play", t: "brief" };
const ADDRESS_TIME = 350; // the least between two changes of the address
const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** It fires "moved" on its root for each moment shown, and "seat" when the same game is shown for another seat. */
export class Viewer {
  /**
   * `prefix()` is the part of the address from "#" up to the move. With null the viewer is only a
   * part of its page: it leaves the address alone, and takes keys only while it has the focus.
   */
  constructor(root, prefix = () => "#") {
    Object.assign(this, { root, prefix });
    const parts = [...root.querySelectorAll("[data-part]")];
    this.parts = Object.fromEntries(parts.map((part) => [part.dataset.part, part]));
    this.parts.speed.value = recall("speed") ?? 1;
    this.actions = {
      start: () => this.#seek(0),
      back: () => this.#seek(this.#neighbour(-1)),
      forward: () => this.#seek(this.#next),
      end: () => this.#seek(Infinity),
      play: () => (this.timer ? this.#stop() : this.play()),
      choice: () => (this.#seek(this.index, true), this.focus()),
      brief: () => this.#setBrief(!this.brief),
      link: (button) => copy(new URL(this.fragment, location.href).href, button),
      position: (button) => copy(JSON.stringify(this.#position), button),
    };
    this.#listenToControls();
    this.#listenToKeys();
  }

  /** The current move. With `this.before` it is yet to be made. */
  get moment() {
    return this.moments[this.index];
  }

  /** The moment whose position lies on the table. */
  get onTable() {
    return this.moments[this.index - this.before];
  }

  /** The seat whose knowledge is shown, or null for all hands. */
  get seat() {
    return this.parts.seat.value ? Number(this.parts.seat.value) : null;
  }

  /** Whether only the turning points are played. */
  get brief() {
    return this.parts.brief.ariaPressed === "true";
  }

  /** The better move that the link named for the current one, unless that would show a hidden card. */
  get advice() {
    const { move, seat } = this.moment;
    return move && move === this.linked.move && seat === (this.seat ?? seat) ? this.linked.advice : undefined;
  }

  /** The address of what is shown. */
  get fragment() {
    const { moment, before, seat, brief, advice } = this;
    return this.prefix() + anchorOf({ move: moment.move, before, seat, brief, advice });
  }

  get #position() {
    return this.seat === null ? this.onTable.position : withUnseenCardsShuffled(this.onTable);
  }

  get #next() {
    return this.before ? this.index : this.#neighbour(1);
  }

  load(game, { move = 0, before = false, seat, brief = this.brief, play, advice } = {}) {
    const [isFirst, isSameGame] = [!this.game, game === this.game];
    Object.assign(this, { game, linked: { move, advice } });
    const seats = game.names.map((name, seat) => element("option", { value: seat }, `What ${name} knew`));
    this.parts.seat.replaceChildren(element("option", { value: "" }, "All hands"), ...seats);
    this.parts.seat.value = seat in game.names ? seat : "";
    this.parts.brief.ariaPressed = brief;
    this.#build();
    this.#show(...this.#find(move, before));
    if (isSameGame) this.root.dispatchEvent(new Event("seat"));
    if (isFirst && this.prefix) keepInSight(this.parts.stage);
    if (play && !calm.matches) this.play();
  }

  /** Show the table after the move with this number or, with `before`, as it was chosen. */
  goToMove(move, before = false) {
    this.#seek(...this.#find(move, before));
  }

  /** Take the keys, which would otherwise go to whatever has led the reader here. */
  focus() {
    this.root.focus({ preventScroll: true });
  }

  /** Take a review's marks, or null if there is none. They last until the game or the seat changes. */
  setMarks(marks) {
    const { game, moments, parts } = this;
    this.marks = marks;
    markTurningPoints(moments, [...game.turning_points, ...costlyMoves(marks ?? [], game)]);
    parts.moves.replaceChildren(...moveItems(game, moments));
    const starts = moments.filter(({ turning }, index) => turning && turning !== moments[index - 1].turning);
    parts.ticks.replaceChildren(...starts.map(({ move }) => tick(move / moments.at(-1).move)));
    if (!this.moment) return;
    markCurrent(parts.moves, parts.moves.children[this.index]);
    showVerdict(this);
  }

  play() {
    if (this.#next === this.moments.length) this.#show(0);
    const advance = () => {
      const next = this.#next;
      if (next === this.moments.length) return this.#stop();
      const isSkip = next > this.index + 1;
      this.#show(next, isSkip, isSkip ? skipped(this.moments[next].move - this.moment.move) : undefined);
      this.#updateAddress();
      const time = isSkip ? SKIP_TIME : pause(this.moment) * (this.brief ? LINGER : 1);
      this.timer = setTimeout(advance, time / this.parts.speed.value);
    };
    this.#setPlaying(setTimeout(advance, 300));
  }

  #neighbour(direction) {
    return this.brief ? nextTurningPoint(this.moments, this.index, direction) : this.index + direction;
  }

  /** A move's moment, and whether to stop short of it. A move that this seat did not see is in the one before. */
  #find(move, before) {
    const index = Math.max(0, this.moments.findLastIndex((moment) => moment.move <= move));
    return [index, before && index > 0 && this.moments[index].move === move];
  }

  #build() {
    const { game, parts } = this;
    this.#stop();
    clearTimeout(this.addressTimer);
    this.moments = timeline(game, this.seat);
    this.index = undefined;
    this.table = new Table(parts.table, { ...game, near: this.seat ?? game.near ?? 0 });
    this.setMarks(null);
    parts.scrubber.max = this.moments.at(-1).move;
    parts.most.textContent = drawHandSizes(parts.chart, this.moments, game.players);
  }

  #setBrief(brief) {
    this.parts.brief.ariaPressed = brief;
    markCurrent(this.parts.moves, this.parts.moves.children[this.index]);
    this.#updateAddress();
  }

  #listenToControls() {
    const { root, parts, actions } = this;
    root.addEventListener("click", ({ target }) => {
      const button = target.closest("button");
      if (!this.game) return;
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
      root.dispatchEvent(new Event("seat"));
    });
    parts.speed.addEventListener("change", () => remember("speed", parts.speed.value));
  }

  #listenToKeys() {
    const scope = this.prefix ? document : this.root;
    this.root.tabIndex = -1;
    // After a click, take the focus off the control. Otherwise the next key press would go to it.
    let byPointer = false;
    const letGo = (control) => byPointer && control && (this.prefix ? control.blur() : this.focus());
    scope.addEventListener("pointerdown", () => (byPointer = true));
    scope.addEventListener("click", ({ target }) => letGo(target.closest("button")));
    scope.addEventListener("change", ({ target }) => letGo(target.closest("select")));
    scope.addEventListener("keydown", (event) => {
      byPointer = false;
      const ownKeys = event.key === " " ? "button, summary, select" : "select";
      const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
      if (!this.game || !KEYS[event.key] || modified || event.target.closest(ownKeys)) return;
      event.preventDefault();
      this.actions[KEYS[event.key]]();
    });
  }

  /** Stop, and go where the reader asks. */
  #seek(index, before = false) {
    this.#stop();
    this.#show(Math.max(0, Math.min(index, this.moments.length - 1)), before);
    this.#updateAddress();
  }

  /** Browsers limit how often the address may change, and a drag or fast play would exceed that. */
  #updateAddress() {
    if (!this.prefix) return;
    clearTimeout(this.addressTimer);
    const wait = (this.addressTime ?? -Infinity) + ADDRESS_TIME - performance.now();
    if (wait > 0) return (this.addressTimer = setTimeout(() => this.#updateAddress(), wait));
    this.addressTime = performance.now();
    history.replaceState(null, "", this.fragment);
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

  /** `notice` takes the place of the move's own words. */
  #show(index, before = false, notice) {
    if (index === this.index && before === this.before) return;
    const { parts, moments } = this;
    const flights = this.#flightsTo(index - before);
    Object.assign(this, { index, before });
    const duration = flights ? FLIGHT_TIME / Math.max(1, parts.speed.value) : 0;
    this.table.show(this.onTable.scene, { flights, shouts: before ? [] : this.moment.shouts, duration });

    const [move, last] = [this.moment.move, moments.at(-1).move];
    setCaption(parts.caption, notice ?? this.#sentence(), this.brief && !before && this.moment.turning);
    parts.counter.textContent = `${move} / ${last}`;
    parts.scrubber.value = move;
    parts.scrubber.ariaValueText = `${before ? "Before move" : "Move"} ${move} of ${last}`;
    parts.track.style.setProperty("--progress", move / Math.max(last, 1));
    markCurrent(parts.moves, parts.moves.children[index]);
    showVerdict(this);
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

function tick(share) {
  const node = element("i");
  node.style.left = `${100 * share}%`;
  return node;
}
