// Signing out leaves no draft in the browser, for the next person at this computer to find.
import { context, refreshContext } from "./arena.js";
import { backupsOf, dropBackup, sendBackups, signOuts } from "./backups.js";

export async function signOut(form) {
  await refreshContext().catch(() => null);
  if (context.user) {
    await sendBackups(context.user);
    const unsaved = backupsOf(context.user);
    const names = unsaved.map((backup) => backup.name).join(", ");
    if (unsaved.length && !confirm(`Your last changes to ${names} could not be saved. Sign out, and lose them?`)) return;
    unsaved.forEach(dropBackup);
  }
  signOuts.postMessage(""); // to the other tabs
  form.submit();
}
