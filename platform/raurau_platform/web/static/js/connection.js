// Requests that notice when the arena is out of reach, and the notice that says so.
import { element } from "./dom.js";

const PATIENCE = 10000; // a cut cable gives no error, only silence
const notice = element("p", { class: "notice warn offline-notice", role: "alert" });

/** The arena's answer with its text, or null if it gave none or says to try again later. */
export async function ask(url, options = {}) {
  try {
    const response = await fetch(url, { ...options, signal: AbortSignal.timeout(PATIENCE) });
    return response.status >= 500 || response.status === 429 ? null : { response, text: await response.text() };
  } catch {
    return null;
  }
}

/** Say that the arena does not answer, and what follows from that. `false` takes it back. */
export function sayOffline(consequence) {
  document.documentElement.classList.toggle("offline", Boolean(consequence));
  if (!consequence) return notice.remove();
  const text = `No connection to the arena. ${consequence}`;
  if (notice.textContent !== text) notice.textContent = text;
  if (!notice.isConnected) document.body.append(notice);
}
