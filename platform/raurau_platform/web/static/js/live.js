// Keeps a page up to date by fetching it again. A part that does so has an id and data-live="SECONDS".
// The server ends the polling by leaving data-live out.
import { ask, sayOffline } from "./connection.js";
import { patch } from "./patch.js";
import { enhance } from "./site.js";

const liveParts = () => [...document.querySelectorAll("[data-live]")];
const drawnFrom = new Map(liveParts().map((part) => [part.id, part.cloneNode(true)]));
let heardAt = new Date();
let timer, newest;

function update(part, fresh) {
  const before = drawnFrom.get(part.id) ?? part.cloneNode(true);
  if (!fresh || before.isEqualNode(fresh)) return;
  const focused = part.contains(document.activeElement) && document.activeElement;
  patch(part, before, fresh);
  drawnFrom.set(part.id, fresh.cloneNode(true));
  enhance(part);
  if (focused && focused !== document.activeElement) refocus(part, focused);
  part.dispatchEvent(new Event("updated"));
}

/** Restore the keyboard focus after the focused element has been moved or replaced. */
function refocus(part, focused) {
  const twin = [...part.querySelectorAll("a")].find((link) => link.href === focused.href);
  (focused.isConnected ? focused : twin)?.focus({ preventScroll: true });
}

/** This page as the server would send it now, or null if the arena does not answer. */
export async function fetchPage() {
  const answer = await ask(location.href);
  const page = answer && new DOMParser().parseFromString(answer.text, "text/html");
  // A proxy or a Wi-Fi portal may answer in the arena's place.
  return page?.querySelector(".site-header") ? page : null;
}

function show(page) {
  const parts = liveParts();
  // The reader has signed out elsewhere, or a queued match was dropped. The fresh page says which.
  if (parts.length && !parts.some(({ id }) => page.getElementById(id))) return location.replace(location.pathname + location.search);
  for (const part of parts) update(part, page.getElementById(part.id));
  heardAt = new Date();
}

async function refresh() {
  const request = (newest = Symbol());
  const page = await fetchPage();
  if (request !== newest) return;
  if (page) show(page);
  sayOffline(!page && `This page is as it was at ${heardAt.toLocaleTimeString("en-GB")}, and will catch up by itself.`);
  schedule();
}

function schedule() {
  clearTimeout(timer);
  const waits = liveParts().map((part) => 1000 * part.dataset.live);
  if (waits.length && !document.hidden) timer = setTimeout(refresh, Math.min(...waits));
}

// A form with data-filters applies itself while one types.
for (const form of document.querySelectorAll("form[data-filters]")) {
  form.addEventListener("input", () => {
    const filled = [...new FormData(form)].filter(([, value]) => value);
    history.replaceState(null, "", `?${new URLSearchParams(filled)}`);
    newest = null;
    clearTimeout(timer);
    timer = setTimeout(refresh, 200);
  });
}

for (const change of ["visibilitychange", "online", "offline"]) {
  addEventListener(change, () => !document.hidden && liveParts().length && refresh());
}
schedule();
