// The tabs of the side pane, and the path of bosses in the first.
import { context } from "./arena.js";

const tabs = [...document.querySelectorAll(".side-pane [role=tab]")];
const bossButtons = [...document.querySelectorAll(".bosses button")];
const bosses = bossButtons.map((button) => button.dataset.boss);

/** A panel gets the event "shown". */
export function showTab(name) {
  for (const tab of tabs) {
    const panel = document.getElementById(tab.getAttribute("aria-controls"));
    panel.hidden = panel.id !== name;
    tab.ariaSelected = !panel.hidden;
    tab.tabIndex = panel.hidden ? -1 : 0;
  }
  document.getElementById(name).dispatchEvent(new Event("shown"));
}

/** Let the arrow keys move the focus along a row of buttons, and press the one that gets it. */
export function followArrowKeys(row) {
  row.addEventListener("keydown", (event) => {
    const buttons = [...row.querySelectorAll("button")];
    const next = buttons[buttons.indexOf(event.target) + { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
    next?.focus();
    next?.click();
  });
}

/** The weakest boss that still stands, above those that are beaten. */
export const nextBoss = () => bosses[bosses.findLastIndex((boss) => context.beaten.includes(boss)) + 1];

/** Open a boss's lesson, and make that boss the opponent. */
export function chooseBoss(boss = bosses.at(-1)) {
  for (const button of bossButtons) button.ariaCurrent = button.dataset.boss === boss ? "step" : null;
  for (const lesson of document.querySelectorAll("[data-lesson]")) lesson.hidden = lesson.dataset.lesson !== boss;
  document.querySelector("#run-form").elements.opponent.value = boss;
}

export function markBeaten() {
  for (const button of bossButtons) button.querySelector(".badge").hidden = !context.beaten.includes(button.dataset.boss);
}

for (const tab of tabs) tab.addEventListener("click", () => showTab(tab.getAttribute("aria-controls")));
followArrowKeys(tabs[0].parentElement);
showTab("path");
