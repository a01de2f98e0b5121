// Signing out leaves no draft in the browser that the next person at this computer could read.
import { context, refreshContext } from "./arena.js";
import { sendBackups, signOuts } from "./backups.js";

export async function signOut(form) {
  await refreshContext().catch(() => null);
  if (context.user) await sendBackups();
  signOuts.postMessage(""); // to the other tabs
  form.submit();
}
