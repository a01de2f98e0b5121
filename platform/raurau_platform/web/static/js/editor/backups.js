// Edits that the arena has not confirmed, kept in this browser. Each tab has its own backup of a draft.
// A backup is the body of POST /write/drafts. A visitor's has the owner null, and an account's is sealed.
import { context, post } from "./arena.js";
import { seal, unseal } from "./sealing.js";

const PREFIX = "draft:";

/** Tells open editors that the user has signed out. */
export const signOuts = new BroadcastChannel("sign-out");

/** site.js then has sign-out.js clear the backups away. */
export function markEditorOpened() {
  try {
    localStorage.hasOpenedEditor = "yes";
  } catch {
    // With no room for this, there is none for a backup either.
  }
}

/** Null for what is no backup. On an address such as localhost:8000, other programs store things too. */
function read(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

/** Newest first. `owner` is null, or whoever is signed in. */
export function backupsOf(owner) {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  const stored = keys.map(read).filter((each) => each?.owner === owner);
  const backups = stored.sort((a, b) => b.time - a.time).map((each) => (each.sealed ? unseal(context.backup_key, each.sealed) : each));
  return backups.filter(Boolean);
}

/** False if the browser has no room for it. */
export function keepBackup(backup) {
  const { owner, writer, revision } = backup;
  const stored = owner ? { owner, revision, sealed: seal(context.backup_key, backup) } : backup;
  try {
    localStorage.setItem(PREFIX + writer, JSON.stringify({ ...stored, time: Date.now() }));
    return true;
  } catch {
    return false;
  }
}

/** Remove a backup, unless its tab has made a newer one. */
export function dropBackup({ writer, revision }) {
  const stored = read(PREFIX + writer);
  if (stored?.revision <= revision) localStorage.removeItem(PREFIX + writer);
}

/**
 * Save a visitor's backups and its own to the signed-in account, oldest first. Any that the arena does not take stay, sealed.
 * Gives each draft's key on the arena, by its old one.
 */
export async function sendBackups() {
  const keys = {};
  for (const backup of [null, context.user].flatMap((owner) => backupsOf(owner).reverse())) {
    const own = { ...backup, owner: context.user };
    const saved = await post("/write/drafts", own).catch(() => null);
    if (saved) {
      keys[backup.key] = saved.key;
      dropBackup(backup);
    } else if (!backup.owner) keepBackup(own);
  }
  return keys;
}
