// What every page gets: local times, copy buttons on code, menus that close, forms that ask
// first, and refusals that cannot be missed.
import { copy, element } from "./dom.js";

const TIME = { year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" };
const TIME_EXTRAS = {
  zone: { timeZoneName: "short" },
  seconds: { timeZoneName: "short", second: "2-digit" },
};

/** Call this on markup that was added after the page loaded. */
export function enhance(root) {
  for (const time of root.querySelectorAll("time[data-local]")) {
    const style = { ...TIME, ...TIME_EXTRAS[time.dataset.local] };
    time.textContent = new Date(time.dateTime).toLocaleString("en-GB", style);
  }
  for (const pre of root.querySelectorAll(":is(.prose pre, pre.copy):not(.code > pre)")) {
    const button = element("button", { type: "button", class: "button small" }, "Copy");
    button.addEventListener("click", () => copy(textToCopy(pre), button));
    const frame = element("div", { class: "code" });
    pre.replaceWith(frame);
    frame.append(pre, button);
  }
  // What may scroll sideways must be within reach of the keyboard.
  for (const box of root.querySelectorAll("pre, .table-wrap, .prose table")) {
    if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
  }
}

/** Of a terminal session, only the commands: its prompts and output would not run. */
function textToCopy(pre) {
  const text = pre.textContent.trimEnd();
  return pre.querySelector(".language-console") ? text.match(/(?<=^\$ ).*/gm).join("\n") : text;
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu === except;
}

document.addEventListener("click", (event) => closeMenus(event.target.closest(".menu")));
document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus());
enhance(document);
document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  // Only a browser that has opened the editor can hold drafts.
  if (event.target.id === "sign-out" && localStorage.hasOpenedEditor) {
    event.preventDefault();
    import("./editor/sign-out.js").then(({ signOut }) => signOut(event.target), () => event.target.submit());
  }
});

// A form that is come back to is meant anew, and is no second click. See web/security/once.py.
addEventListener("pageshow", () => {
  for (const field of document.getElementsByName("once")) field.value = Math.random();
});

// Without scripts `autofocus` does this, but that loses to an earlier field or to a #fragment.
const refusal = document.querySelector("main :is(.notice[role=alert], [aria-invalid=true])");
if (refusal) {
  if (refusal.matches(".notice")) refusal.tabIndex = -1;
  refusal.closest("details")?.setAttribute("open", "");
  refusal.focus({ preventScroll: true });
  refusal.scrollIntoView({ block: "center" });
}
