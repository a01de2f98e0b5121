// Edits that the arena has not confirmed, kept in this browser. Each tab has its own backup of a draft.
// A backup is the body of POST /write/drafts. A visitor's has the owner null.
import { context, post } from "./arena.js";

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

/** Newest first. */
export function backupsOf(owner) {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  const backups = keys.map((key) => JSON.parse(localStorage.getItem(key)));
  return backups.filter((backup) => backup?.owner === owner).sort((a, b) => b.time - a.time);
}

/** False if the browser has no room for it. */
export function keepBackup(backup) {
  try {
    localStorage.setItem(PREFIX + backup.writer, JSON.stringify({ ...backup, time: Date.now() }));
    return true;
  } catch {
    return false;
  }
}

/** Remove a backup, unless its tab has made a newer one. */
export function dropBackup({ writer, revision }) {
  const stored = JSON.parse(localStorage.getItem(PREFIX + writer));
  if (stored?.revision <= revision) localStorage.removeItem(PREFIX + writer);
}

/** Save backups to the signed-in account, oldest first. Gives each draft's key on the arena, by its old one. */
export async function sendBackups(owner) {
  const keys = {};
  for (const backup of backupsOf(owner).reverse()) {
    const saved = await post("/write/drafts", { ...backup, owner: context.user }).catch(() => null);
    if (saved) {
      keys[backup.key] = saved.key;
      dropBackup(backup);
    }
  }
  return keys;
}
