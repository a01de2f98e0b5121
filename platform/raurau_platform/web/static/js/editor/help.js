// Completion and hover help for the SDK, from the index of drafts/sdk_index.py.
// A name's type is read from its annotation, its loop or its assignment, or else guessed from the name.
import { monaco } from "./monaco.js";

const TYPES_BY_NAME = { self: "Bot", view: "View", move: "Move", card: "Card", event: "Event", result: "Result", game: "Game", rules: "Rules", state: "State" };
const KEYWORDS = "and break case class continue def elif else False for from if import in is lambda match None not or pass return True while".split(" ");
const BUILTINS = "abs all any dict enumerate float int isinstance len list max min print range round set sorted str sum tuple zip".split(" ");
const KINDS = { class: "Class", function: "Method", field: "Field", constant: "Constant", module: "Module", keyword: "Keyword", word: "Text" };
// Such as `view.unseen()[0].suit`.
const CHAIN = String.raw`\w+(?:\.\w+|\([^()\n]*\)|\[[^[\]\n]*\])*`;
const BEFORE_DOT = new RegExp(`(${CHAIN})\\.$`);
const LONGEST_CHAIN = 200;

let modules, classes;

export function offerHelp(index) {
  modules = index;
  const entries = Object.values(index).flatMap((module) => Object.entries(module.members));
  classes = Object.fromEntries(entries.filter(([, entry]) => entry.kind === "class"));
  monaco.languages.registerCompletionItemProvider("python", { triggerCharacters: ["."], provideCompletionItems });
  monaco.languages.registerHoverProvider("python", { provideHover });
}

const lookUp = (table, name) => (Object.hasOwn(table, name) ? table[name] : undefined);

/** What has a dot after it. A move or an event may be of any kind, so it offers the fields of all. */
function membersOf(type = "") {
  const name = type.match(/^[\w.]+/)?.[0];
  const kinds = name === "Bot" ? [] : Object.values(classes).filter((entry) => entry.bases.includes(name));
  return Object.assign({}, ...[...kinds, lookUp(modules, name) ?? lookUp(classes, name)].map((entry) => entry?.members));
}

const itemType = (type) => type?.match(/^\w+\[(.*)\]/)?.[1];
const typeOfEntry = (entry) => (entry?.kind === "module" ? entry.detail : entry?.type);

/** `code` is all that stands before the chain. */
function typeOfChain(chain, code, depth = 0) {
  const [first, ...steps] = chain.match(/\.?\w+|\([^()]*\)|\[[^[\]]*\]/g);
  return steps.reduce((type, step) => {
    if (step[0] === "[") return step.includes(":") ? type : itemType(type);
    return step[0] === "." ? typeOfEntry(lookUp(membersOf(type), step.slice(1))) : type;
  }, typeOfName(first, code, depth));
}

function typeOfName(name, code, depth) {
  if (name === "raurau") return name;
  const pattern = `\\b${name}: ([A-Z]\\w*)|\\bfor ${name} in (${CHAIN})|\\b${name} = (${CHAIN})`;
  const found = depth < 5 && [...code.matchAll(new RegExp(pattern, "g"))].at(-1);
  const [, annotation, looped, assigned] = found || [];
  const typeOf = (chain) => typeOfChain(chain, code.slice(0, found.index), depth + 1);
  const declared = annotation ?? (looped ? itemType(typeOf(looped)) : assigned && typeOf(assigned));
  return declared || lookUp(TYPES_BY_NAME, name) || typeOfEntry(lookUp(modules.raurau.members, name));
}

/** The names that can stand where a word begins. `isTopLevel` if no dot or import leads up to it. */
function namesAt(model, lineNumber, column) {
  const line = model.getLineContent(lineNumber).slice(0, column - 1).slice(-LONGEST_CHAIN);
  const code = model.getValueInRange(new monaco.Range(1, 1, lineNumber, column));
  const imported = line.match(/^\s*from ([\w.]+) import /)?.[1];
  if (imported) return { names: membersOf(imported) };
  if (!line.endsWith(".")) return { names: modules.raurau.members, isTopLevel: true };
  const chain = line.match(BEFORE_DOT)?.[1];
  return { names: chain ? membersOf(typeOfChain(chain, code)) : {} };
}

function provideCompletionItems(model, { lineNumber, column }) {
  const { word, startColumn } = model.getWordUntilPosition({ lineNumber, column });
  const range = new monaco.Range(lineNumber, startColumn, lineNumber, column);
  const { names, isTopLevel } = namesAt(model, lineNumber, startColumn);
  const plain = (words, kind) => Object.fromEntries(words.map((each) => [each, { kind }]));
  const ownWords = isTopLevel ? (model.getValue().match(/\b[A-Za-z_]\w*/g) ?? []) : [];
  if (ownWords.includes(word)) ownWords.splice(ownWords.indexOf(word), 1); // the one being typed
  const offered = { ...plain(ownWords, "word"), ...plain(isTopLevel ? [...KEYWORDS, ...BUILTINS] : [], "keyword"), ...names };
  const suggestions = Object.entries(offered).map(([label, entry]) => ({
    label,
    range,
    insertText: label,
    kind: monaco.languages.CompletionItemKind[KINDS[entry.kind]],
    detail: entry.detail,
    documentation: entry.doc && { value: entry.doc },
    additionalTextEdits: isTopLevel && entry.detail ? importOf(model, label) : [],
  }));
  return { suggestions };
}

/** The edit that adds a name to the file's `from raurau import` line, if it lacks it. */
function importOf(model, name) {
  const [found] = model.findMatches(String.raw`^from raurau import [\w, ]*\w$`, false, true, true, null, true, 1);
  if (!found || found.matches[0].split(/\W+/).includes(name)) return [];
  return [{ range: found.range.collapseToEnd(), text: `, ${name}` }];
}

function provideHover(model, position) {
  const word = model.getWordAtPosition(position);
  if (!word) return null;
  const { names, isTopLevel } = namesAt(model, position.lineNumber, word.startColumn);
  const code = model.getValueInRange(new monaco.Range(1, 1, position.lineNumber + 1, 1));
  const ofVariable = () => lookUp(classes.Bot.members, word.word) ?? lookUp(classes, typeOfName(word.word, code, 0));
  const entry = lookUp(names, word.word) ?? (isTopLevel && ofVariable());
  return entry ? { contents: [{ value: `\`\`\`python\n${entry.detail}\n\`\`\`` }, { value: entry.doc }] } : null;
}
