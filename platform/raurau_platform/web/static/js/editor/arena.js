// The editor's requests to the arena.
import { fetchWhenReady } from "../waiting.js";

const TIMEOUT_MS = 60000; // a lost connection raises no error, so a request needs a time limit

/** `status` is 0 if the arena did not answer. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** Whether the same request may work in a moment. */
  get isPassing() {
    return !this.status || this.status === 429 || this.status >= 500;
  }
}

/** Who was signed in when the page loaded, and their drafts, versions and bosses. See page.py. */
export const context = {};

/** If somebody else has signed in since the page loaded, the window gets the event "another-user". */
export async function refreshContext() {
  const fresh = await get("/write/context");
  if ("user" in context && fresh.user !== context.user) {
    if (fresh.user) dispatchEvent(new Event("another-user"));
    throw signedOut();
  }
  Object.assign(context, fresh);
}

const secretOf = (token) => token?.split(".")[0]; // the rest is the time, and a signature
const signedOut = () => new Refusal(401, "You are not signed in any more.");

export const get = async (path) => (await send("GET", path)).json();
export const post = async (path, body = {}) => (await send("POST", path, body)).json();

/** As `get`, for what takes a while. See `fetchWhenReady`. */
export async function getWhenReady(path, say, isWanted) {
  const response = await fetchWhenReady(path, say, isWanted);
  return response && (await unlessRefused(response)).json();
}

export async function send(method, path, body) {
  const token = context.csrf;
  let response = await attempt(method, path, body);
  // Signing in again, in another tab, may have replaced the token.
  if (method !== "GET" && [400, 401].includes(response.status)) {
    await refreshContext();
    if (secretOf(context.csrf) !== secretOf(token)) response = await attempt(method, path, body);
  }
  return unlessRefused(response);
}

async function unlessRefused(response) {
  if (response.ok) return response;
  if (response.status === 401) throw signedOut();
  const answer = await response.json().catch(() => ({}));
  throw new Refusal(response.status, answer.message ?? `The arena answered ${response.status}.`);
}

async function attempt(method, path, body) {
  const headers = { Accept: "application/json", "X-CSRFToken": context.csrf };
  if (body && !(body instanceof FormData)) [headers["Content-Type"], body] = ["application/json", JSON.stringify(body)];
  try {
    return await fetch(path, { method, headers, body, signal: AbortSignal.timeout(TIMEOUT_MS) });
  } catch {
    throw new Refusal(0, "There is no connection to the arena.");
  }
}
