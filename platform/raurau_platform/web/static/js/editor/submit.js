// The dialog that makes a draft a version. It shows what has changed since that bot's last one.
import { element } from "../dom.js";
import { context, get, post, refreshContext } from "./arena.js";
import { OPTIONS, monaco, newModel } from "./monaco.js";

const dialog = document.querySelector("#submit-dialog");
const [nameField, title, fileChoice, changes, changedData, refusal] = ["bot-name", "changes-title", "changed-files", "changes", "changed-data", "submit-error"].map((id) => document.getElementById(id));
const sameName = (one, other) => one.trim().toLowerCase() === other.trim().toLowerCase();
const namesThatDiffer = (one, other) => Object.keys({ ...one, ...other }).filter((name) => one[name] !== other[name]);

let draft, lastFiles, diffEditor;

export async function offerToSubmit(current) {
  draft = current;
  await refreshContext();
  const bots = [...new Set(context.versions.map((version) => version.bot))];
  document.querySelector("#own-bots").replaceChildren(...bots.map((value) => element("option", { value })));
  nameField.value = bots.find((bot) => sameName(bot, draft.name)) ?? bots[0] ?? draft.name;
  refusal.hidden = true;
  dialog.showModal();
  await showChanges();
}

async function showChanges() {
  const name = nameField.value;
  const last = context.versions.find((version) => sameName(version.bot, name));
  const filesOf = (source) => source && get(`/write/files/${encodeURIComponent(source)}`).catch(() => null);
  const [found, own] = last ? await Promise.all([`version:${last.id}`, draft.contents.data_from].map(filesOf)) : [];
  if (name !== nameField.value) return;
  lastFiles = found?.files;
  const names = found ? namesThatDiffer(lastFiles, draft.files) : [];
  const data = found ? namesThatDiffer(found.checksums, own?.checksums ?? {}) : [];
  Object.assign(changedData, { hidden: !data.length, textContent: `Data files that differ: ${data.join(", ")}` });
  if (!found) title.textContent = last ? `It replaces version ${last.number}.` : "This is a new bot.";
  else title.textContent = names.length ? `Changes since version ${last.number}` : `The code is the same as in version ${last.number}.`;
  fileChoice.replaceChildren(...names.map((file) => element("option", {}, file)));
  fileChoice.hidden = changes.hidden = !names.length;
  if (names.length) showDiff();
}

function showDiff() {
  const options = { readOnly: true, renderSideBySide: false, renderOverviewRuler: false, renderGutterMenu: false, hideUnchangedRegions: { enabled: true } };
  diffEditor ??= monaco.editor.createDiffEditor(changes, { ...OPTIONS, ...options });
  const file = fileChoice.value;
  const old = diffEditor.getModel();
  diffEditor.setModel({ original: newModel(file, lastFiles[file] ?? ""), modified: newModel(file, draft.files[file] ?? "") });
  old?.original.dispose();
  old?.modified.dispose();
}

async function submit(event) {
  const button = event.submitter;
  if (button.value === "cancel") return;
  event.preventDefault();
  button.disabled = true;
  try {
    await draft.save();
    const { url } = await post("/write/submit", { ...draft.contents, name: nameField.value });
    location.assign(url);
  } catch (error) {
    Object.assign(refusal, { textContent: error.message, hidden: false });
    button.disabled = false;
  }
}

nameField.addEventListener("input", showChanges);
fileChoice.addEventListener("change", showDiff);
dialog.addEventListener("submit", submit);
