// Fetches what the arena works out in the background, such as a review. See web/handling/waiting.py.

const TIMEOUT_MS = 30000; // a lost connection raises no error, so a request needs a time limit
const RETRY_MS = 5000;

/**
 * The arena's final response, which may be a refusal. Until then, `say` gets a sentence on how things stand.
 * It gives null once `isWanted` says no.
 */
export async function fetchWhenReady(url, say, isWanted = () => true) {
  while (isWanted()) {
    const options = { headers: { Accept: "application/json" }, signal: AbortSignal.timeout(TIMEOUT_MS) };
    const response = await fetch(url, options).catch(() => null);
    if (response && ![202, 502, 503, 504].includes(response.status)) return isWanted() ? response : null;
    const message = await messageOf(response);
    if (isWanted()) say(message);
    // The arena has held a 202 back for some seconds already.
    if (response?.status !== 202) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  return null;
}

export async function messageOf(response) {
  const answer = await response?.json().catch(() => null);
  return answer?.message ?? "No connection to the arena. Trying again…";
}
