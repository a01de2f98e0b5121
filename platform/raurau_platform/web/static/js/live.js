// Keeps a page up to date by fetching it again. A part that does so has an id and data-live="SECONDS".
// The server ends the polling by leaving data-live out.
import { enhance } from "./site.js";

const lastSeen = new Map();
let timer, newest;

/** Replacing a part would take the keyboard's place in it, or the text that is being selected. */
function inUse(part) {
  const selection = getSelection();
  return part.querySelector(":focus-visible") || (!selection.isCollapsed && selection.containsNode(part, true));
}

function update(part, fresh) {
  if (!fresh || lastSeen.get(part.id) === fresh.outerHTML || inUse(part)) return;
  lastSeen.set(part.id, fresh.outerHTML);
  if (fresh.dataset.live) part.dataset.live = fresh.dataset.live;
  else delete part.dataset.live;
  part.replaceChildren(...fresh.childNodes);
  enhance(part);
  part.dispatchEvent(new Event("updated"));
}

/** This page, as the server would send it now. */
export async function fetchPage() {
  const response = await fetch(location.href);
  // A queued match goes when its version is replaced. The page for that says so.
  if (response.status === 404) location.reload();
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

async function refresh() {
  const request = (newest = Symbol());
  try {
    const page = await fetchPage();
    if (request !== newest) return;
    for (const part of document.querySelectorAll("[data-live]")) update(part, page.getElementById(part.id));
  } catch {
    // The arena is restarting, or the network is away. What is shown stays until the next try.
  }
  schedule();
}

function schedule() {
  clearTimeout(timer);
  const waits = [...document.querySelectorAll("[data-live]")].map((part) => 1000 * part.dataset.live);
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

document.addEventListener("visibilitychange", () => {
  if (!document.hidden && document.querySelector("[data-live]")) refresh();
});
schedule();
