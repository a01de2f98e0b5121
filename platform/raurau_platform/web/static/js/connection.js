// Requests that notice when the arena is out of reach, and the notice that says so.
import { element } from "./dom.js";

const TIMEOUT_MS = 10000; // a lost connection raises no error, so a request needs a time limit
const notice = element("p", { class: "notice warn offline-notice", role: "alert" });

/** The arena's answer with its text, or null if it gave none or says to try again later. */
export async function ask(url, options = {}) {
  try {
    const response = await fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
    return response.status >= 500 || response.status === 429 ? null : { response, text: await response.text() };
  } catch {
    return null;
  }
}

/** Show the offline notice, with a sentence on what it means for this page. `false` hides it. */
export function sayOffline(consequence) {
  document.documentElement.classList.toggle("offline", Boolean(consequence));
  if (!consequence) return notice.remove();
  const text = `No connection to the arena. ${consequence}`;
  if (notice.textContent !== text) notice.textContent = text;
  if (!notice.isConnected) document.body.append(notice);
}
