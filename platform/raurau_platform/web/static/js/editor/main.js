// The editor's page: which draft is open, and what the toolbar does. Its markup is editor/write.html.
import { element } from "../dom.js";
import { recall, remember } from "../tab-memory.js";
import { context, get, refreshContext, send } from "./arena.js";
import { markEditorOpened, sendBackups, signOuts } from "./backups.js";
import { CodePane } from "./code.js";
import { Draft, localDrafts } from "./draft.js";
import { offerHelp } from "./help.js";
import { Results } from "./results.js";
import { chooseBoss, markBeaten, nextBoss, showTab } from "./side.js";
import { offerToSubmit } from "./submit.js";

const LARGEST_TEXT = 200_000; // as in BotFiles.split. A larger Python file comes along as data

const byId = (id) => document.getElementById(id);
const runForm = byId("run-form");
const code = new CodePane();
const results = new Results(({ fault }) => draft.files === filesOfRun && code.markFault(fault));
let draft, filesOfRun;

// Messages

function say(tone, ...children) {
  if (draft) document.querySelector("main > .notice")?.remove(); // such as a welcome: it has been read
  Object.assign(byId("notice"), { className: `notice ${tone}`, hidden: !children.length }).replaceChildren(...children);
}

const leadingBackHere = (path) => `${path}?${new URLSearchParams({ next: location.pathname + location.search })}`;

/** A link to sign in or up, which leads back to this draft. `setAddress` keeps it current. */
function wayIn(path, text) {
  return element("a", { href: leadingBackHere(path), "data-way-in": path }, text);
}

/** A listener that shows why its action failed. */
const telling = (action) => async (...values) => {
  say("");
  try {
    await action(...values);
  } catch (error) {
    if (!("status" in error)) throw error;
    say("bad", `${error.message} `, error.status === 401 ? wayIn("/sign-in", "Sign in again") : "");
  }
};

const forMembers = (action) =>
  telling((event) => {
    if (context.user) return action(event);
    say("info", wayIn("/sign-up", "Sign up"), " or ", wayIn("/sign-in", "sign in"), " to run and submit your bot, or to change its data files. It needs no email address, and your draft comes along.");
  });

function saveState() {
  const { error, isSaved, hasBackup, revision } = draft;
  const kept = hasBackup ? "Kept in this browser." : "Not saved! Download it.";
  if (isSaved) return ["", revision ? "Saved" : ""];
  if (!context.user) return [hasBackup ? "" : "bad", kept];
  if (error?.status === 401) return ["warn", `${kept} `, wayIn("/sign-in", "Sign in again to save it")];
  return error ? ["warn", `${error.message} ${kept}`] : ["", "Saving…"];
}

function showState() {
  if (draft.revision && new URLSearchParams(location.search).get("draft") !== draft.key) setAddress({ draft: draft.key });
  const [tone, ...words] = saveState();
  Object.assign(byId("save-state"), { className: `small ${tone}` }).replaceChildren(...words);
  byId("draft-name").textContent = draft.name;
}

// Drafts

function setAddress(query) {
  const tournament = new URLSearchParams(location.search).get("tournament");
  history.replaceState(null, "", `?${new URLSearchParams({ ...query, ...(tournament && { tournament }) })}`);
  for (const link of document.querySelectorAll("[data-way-in]")) link.href = leadingBackHere(link.dataset.wayIn);
}

function open(next) {
  draft?.save();
  draft = next;
  next.addEventListener("state", () => next === draft && showState());
  next.addEventListener("copied", () => say("warn", `This draft was changed in another tab or on another machine. Both are kept: yours goes on as “${next.name}”.`));
  code.open(next);
  showState();
}

async function startFrom(source, changes) {
  const next = await Draft.from(source);
  if (changes) next.edit({ name: changes.name, files: { ...next.files, "bot.py": changes.code } });
  setAddress({ from: source });
  open(next);
}

/** Open what the address names, or else the latest draft, or else the starter. */
async function openFirst(query = new URLSearchParams(), keysOnArena = {}) {
  if (query.has("from") && query.get("from") !== "starter") return startFrom(query.get("from"));
  const wanted = keysOnArena[query.get("draft")] ?? query.get("draft");
  const drafts = [...localDrafts(), ...context.drafts];
  const found = drafts.find(({ key }) => key === wanted) ?? (!query.has("from") && drafts[0]);
  const signIn = wayIn("/sign-in", "Sign in"); // before the address changes
  await (found ? open(await Draft.open(found.key)) : startFrom("starter"));
  if (wanted && !context.user && found?.key !== wanted) say("info", signIn, " to open the draft that this address names. Any edits that you made to it are kept.");
}

function drawLists() {
  const item = (text, attributes) => element("button", { type: "button", class: "button quiet", ...attributes }, element("bdi", {}, text));
  const unsaved = localDrafts().filter(({ writer }) => writer !== draft.writer);
  const stored = context.drafts.filter(({ key }) => key !== draft.key);
  const others = [...unsaved.map(({ name, writer }) => item(name, { "data-backup": writer })), ...stored.map(({ name, key }) => item(name, { "data-draft": key }))];
  byId("other-drafts").hidden = !others.length;
  byId("other-drafts").lastChild.replaceChildren(...others);
  const label = ({ bot, number }) => `${bot} v${number}`;
  byId("own-versions").replaceChildren(...context.versions.filter((v) => v.is_python).map((v) => item(label(v), { "data-start": `version:${v.id}` })));
}

function drawOpponents() {
  const group = runForm.elements.opponent.querySelector("optgroup");
  group.replaceChildren(...context.versions.map(({ id, bot, number }) => element("option", { value: `version:${id}` }, `vs ${bot} v${number}`)));
  group.hidden = !context.versions.length;
}

async function download() {
  const response = await send("POST", "/write/download", { ...draft.contents, name: draft.name });
  element("a", { href: URL.createObjectURL(await response.blob()), download: `${draft.name}.zip` }).click();
}

async function deleteDraft() {
  if (!confirm(`Delete the draft “${draft.name}” for good?`)) return;
  await draft.delete();
  await refreshContext();
  await openFirst();
}

function rename() {
  const name = prompt("A new name for this draft:", draft.name)?.trim();
  if (name) draft.edit({ name: [...name].slice(0, 40).join("") });
}

// Files from the author's computer

const addData = forMembers(async (files) => {
  for (const file of files) {
    say("info", `Adding ${file.name}…`);
    await draft.addData(file);
    code.drawTabs();
  }
  say("");
});

async function addFiles({ target }) {
  // On Windows and macOS, Bot.py is bot.py. A download that held both would lose one of them.
  const names = Object.keys({ ...draft.files, ...draft.data });
  const nameInDraft = ({ name }) => names.find((each) => each.toLowerCase() === name.toLowerCase()) ?? name;
  const files = [...target.files].map((file) => new File([file], nameInDraft(file)));
  target.value = ""; // so that the same file can be chosen again
  const isText = ({ name, size }) => name in draft.files || (name.endsWith(".py") && size <= LARGEST_TEXT && !(name in draft.data));
  const unreadable = [];
  for (const file of files.filter(isText)) {
    const text = await textOf(file);
    if (text === null) unreadable.push(file.name);
    else if (!(file.name in draft.files) || confirm(`Replace the code in ${file.name}?`)) code.put(file.name, text);
  }
  if (!files.every(isText)) await addData(files.filter((file) => !isText(file)));
  if (unreadable.length) say("bad", `Not added: ${unreadable.join(", ")}. Save your code as UTF-8, and add it again.`);
}

/** Null if it is not UTF-8. `file.text()` would silently replace the letters that it cannot read. */
async function textOf(file) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    return null;
  }
}

async function removeData({ remove: name }) {
  if (!confirm(`Remove ${name} from this draft for good?`)) return;
  await draft.removeData(name);
  code.drawTabs();
}

// Runs

async function run(choices) {
  filesOfRun = draft.files;
  code.markFault(null);
  draft.save();
  byId("games").parentElement.scrollIntoView({ block: "nearest" });
  await results.start({ ...draft.contents, ...choices });
}

function chosenTerms() {
  const [, kind, name] = runForm.elements.terms.value.match(/(\w+):(.*)/);
  return { [kind]: name };
}

// Against a weak opponent a bot wins whatever it does, and no gain would show.
const measure = () => run({ opponent: "house:expert", games: 1000, ...chosenTerms(), seed: results.seed, measure: true });

const runAsChosen = forMembers(() => {
  const { opponent, games, terms, fresh } = runForm.elements;
  const seed = fresh.checked ? undefined : results.seed;
  fresh.checked = false;
  remember(`choices of ${context.user}`, { opponent: opponent.value, games: games.value, terms: terms.value });
  return run({ opponent: opponent.value, games: Number(games.value), ...chosenTerms(), seed });
});

/** After a reload, the next run is like the last one, so that the two are compared. */
function restoreChoices() {
  const choices = recall(`choices of ${context.user}`) ?? {};
  if (new URLSearchParams(location.search).has("tournament")) delete choices.terms;
  for (const [name, value] of Object.entries(choices)) {
    const select = runForm.elements[name];
    if ([...select.options].some((option) => option.value === value)) select.value = value;
  }
}

// By a button's id, or else by the first of these that it has as data.
const ACTIONS = {
  "rename-draft": rename,
  "download-draft": telling(download),
  "delete-draft": telling(deleteDraft),
  "upload-files": () => byId("chosen-files").click(),
  submit: forMembers(() => offerToSubmit(draft)),
  measure: forMembers(measure),
  stop: telling(() => results.stop()),
  start: telling(({ start, name, code }) => startFrom(start, code && { name, code })),
  draft: telling(async (data) => open(await Draft.open(data.draft))),
  backup: ({ backup }) => open(Draft.resume(localDrafts().find(({ writer }) => writer === backup))),
  fight: forMembers(({ fight }) => run({ opponent: fight, boss: true })),
  remove: forMembers(removeData),
  file: ({ file, line }) => code.show(file, Number(line)),
  game: telling((_, button) => results.follow(button)),
  boss: ({ boss }) => (chooseBoss(boss), showTab("path")),
};

function listen() {
  document.querySelector(".workshop").addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (!button) return;
    button.closest(".menu")?.removeAttribute("open");
    const action = ACTIONS[button.id] ?? ACTIONS[Object.keys(button.dataset).find((name) => name in ACTIONS)];
    action?.(button.dataset, button);
  });
  byId("chosen-files").addEventListener("change", addFiles);
  runForm.addEventListener("submit", (event) => (event.preventDefault(), runAsChosen()));
  const onKey = (event) => {
    const action = (event.ctrlKey || event.metaKey) && { Enter: runAsChosen, s: () => draft.save() }[event.key];
    if (!action || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) action();
  };
  addEventListener("keydown", onKey, { capture: true }); // before Monaco takes it
  document.querySelector(".drafts summary").addEventListener("click", () => refreshContext().then(drawLists, drawLists));
  document.addEventListener("visibilitychange", () => document.hidden && draft.save());
  addEventListener("focus", async () => {
    refreshContext().catch(() => null); // to notice another user
    const { key, revision } = draft;
    const newer = (await draft.isStale()) && (await Draft.open(key));
    if (newer && draft.key === key && draft.revision === revision) open(newer);
  });
  addEventListener("beforeunload", (event) => !draft.isSaved && !draft.hasBackup && event.preventDefault());
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  // On a shared computer, the draft must leave the screen. Its unsent edits are in a backup.
  addEventListener("another-user", () => location.reload());
  signOuts.addEventListener("message", () => location.replace("/"));
}

await telling(async () => {
  await refreshContext();
  markEditorOpened();
  const keysOnArena = context.user ? await sendBackups() : {};
  if (Object.keys(keysOnArena).length) await refreshContext();
  await openFirst(new URLSearchParams(location.search), keysOnArena).catch(async (error) => {
    await startFrom("starter");
    say("warn", error.message);
  });
  chooseBoss(nextBoss());
  markBeaten();
  drawLists();
  drawOpponents();
  restoreChoices();
  listen();
  byId("run").disabled = byId("submit").disabled = false;
  if (/Mac|iPad/.test(navigator.platform)) byId("run").querySelector("kbd").textContent = "⌘ ↵";
  await Promise.all([get("/write/sdk.json").then(offerHelp), context.run && results.resume(context.run)]);
})();
