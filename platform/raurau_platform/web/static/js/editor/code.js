// The code pane: a draft's files, their syntax errors, and the line of a fault.
import { element } from "../dom.js";
import { post } from "./arena.js";
import { OPTIONS, monaco, newModel } from "./monaco.js";

const CHECK_AFTER_MS = 1200;
const FILE_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,60}(\/[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,60}){0,2}$/u;

const tabs = document.querySelector("#files");
const problemButton = document.querySelector("#problem");

export class CodePane {
  #models = new Map();
  #scrolls = new WeakMap();
  #problems = [];
  #faultLine = [];
  #checkTimer;

  constructor() {
    this.editor = monaco.editor.create(document.querySelector("#code"), { ...OPTIONS, model: null, ariaLabel: "Your bot's code. Press Escape to leave." });
    // Tab indents, so the keyboard needs another way out.
    const nothingToClose = "!suggestWidgetVisible && !findWidgetVisible && !editorHasMultipleSelections && !inSnippetMode";
    this.editor.addCommand(monaco.KeyCode.Escape, () => document.querySelector("#run").focus(), nothingToClose);
    this.#letTabPassThrough();
    // Enter indents only on a line that Monaco has read, which it puts off while the machine is busy.
    this.editor.onDidChangeCursorPosition(({ position }) => this.editor.getModel().tokenization.forceTokenization(position.lineNumber));
    tabs.addEventListener("click", ({ target }) => target.value && this.show(target.value));
    problemButton.addEventListener("click", () => this.show(this.#problems[0].file, this.#problems[0].line));
    document.querySelector("#add-file").addEventListener("click", () => this.#addFile());
    document.querySelector("#rename-file").addEventListener("click", () => this.#renameFile());
    document.querySelector("#delete-file").addEventListener("click", () => this.#deleteFile());
  }

  /** Whoever comes in by Tab goes on by Tab, until they press another key. Or the results would be out of reach. */
  #letTabPassThrough() {
    let isPassing = false;
    const onKey = (event) => {
      if (event.key !== "Shift") isPassing = event.key === "Tab" && (isPassing || !this.editor.hasTextFocus());
      if (isPassing && this.editor.hasTextFocus()) event.stopPropagation(); // before Monaco takes it
    };
    addEventListener("keydown", onKey, { capture: true });
    addEventListener("pointerdown", () => (isPassing = false), { capture: true });
  }

  open(draft) {
    this.draft = draft;
    this.editor.setModel(null);
    this.#models.forEach((model) => model.dispose());
    this.#models.clear();
    this.#setProblems([]);
    for (const [name, text] of Object.entries(draft.files)) this.#add(name, text);
    const names = [...this.#models.keys()];
    this.#select(names.find((name) => name === this.file) ?? names.find((name) => /(^|\/)bot\.py$/.test(name)) ?? names[0]);
    if (draft.revision) this.#check();
  }

  /** Go to a file, and to a line in it. */
  show(file, line) {
    if (!this.#models.has(file)) return;
    this.#select(file);
    if (line) {
      this.editor.setPosition({ lineNumber: line, column: Infinity });
      this.editor.revealLineInCenterIfOutsideViewport(line);
    }
    this.editor.focus();
  }

  /** Add a text file, or replace the text of one in a way that can be undone. */
  put(name, text) {
    const model = this.#models.get(name);
    if (model) model.pushEditOperations([], [{ range: model.getFullModelRange(), text }], () => null);
    else this.#add(name, text);
    this.#changed();
    this.show(name);
  }

  /** Mark the line of a run's fault, or with null remove the mark. */
  markFault(fault) {
    this.#clearFault();
    const model = this.#models.get(fault?.file);
    if (!model || fault.line > model.getLineCount()) return;
    const marker = markerAt(model, fault.line, 1, `${fault.message}\n${fault.cure}`);
    monaco.editor.setModelMarkers(model, "fault", [marker]);
    const options = { isWholeLine: true, className: "fault-line" };
    this.#faultLine = [model, model.deltaDecorations([], [{ range: marker, options }])];
    this.#select(fault.file);
    this.editor.revealLineInCenterIfOutsideViewport(fault.line);
  }

  #clearFault() {
    const [model, decorations] = this.#faultLine;
    this.#faultLine = [];
    if (!model || model.isDisposed()) return;
    model.deltaDecorations(decorations, []);
    monaco.editor.setModelMarkers(model, "fault", []);
  }

  #add(name, text) {
    const model = newModel(name, text);
    model.onDidChangeContent(() => this.#changed());
    this.#models.set(name, model);
  }

  #select(file) {
    if (this.editor.getModel()) this.#scrolls.set(this.editor.getModel(), this.editor.saveViewState());
    this.file = file;
    this.editor.setModel(this.#models.get(file) ?? null);
    this.editor.restoreViewState(this.#scrolls.get(this.editor.getModel()) ?? null);
    this.drawTabs();
  }

  drawTabs() {
    const texts = [...this.#models.keys()].map((name) => {
      const hasProblem = this.#problems.some((problem) => problem.file === name);
      return element("button", { type: "button", value: name, "aria-current": name === this.file && "true", class: hasProblem && "has-problem" }, name);
    });
    const data = Object.entries(this.draft.data).map(([name, size]) => {
      const remove = element("button", { type: "button", "data-remove": name, "aria-label": `Remove ${name}`, title: `Remove ${name}` }, "×");
      return element("span", { title: `${Math.ceil(size / 1000)} kB of data, which comes along unchanged` }, name, remove);
    });
    tabs.replaceChildren(...texts, ...data);
  }

  #changed() {
    this.draft.edit({ files: Object.fromEntries([...this.#models].map(([name, model]) => [name, model.getValue()])) });
    this.#clearFault();
    clearTimeout(this.#checkTimer);
    this.#checkTimer = setTimeout(() => this.#check(), CHECK_AFTER_MS);
  }

  async #check() {
    const { files } = this.draft;
    const answer = await post("/write/syntax", { files }).catch(() => ({ problems: [] }));
    if (files === this.draft.files) this.#setProblems(answer.problems);
  }

  #setProblems(problems) {
    this.#problems = problems;
    for (const [name, model] of this.#models) {
      const own = problems.filter((problem) => problem.file === name);
      monaco.editor.setModelMarkers(model, "syntax", own.map(({ line, column, message }) => markerAt(model, line, column, message)));
    }
    const [first] = problems;
    problemButton.hidden = !first;
    problemButton.textContent = first ? `${first.file}, line ${first.line}: ${first.message}` : "";
    this.drawTabs();
  }

  #askForName(question, suggestion) {
    const name = prompt(question, suggestion)?.trim();
    const taken = [...this.#models.keys(), ...Object.keys(this.draft.data)];
    if (!name || name === this.file) return null;
    if (!FILE_NAME.test(name)) return this.#askForName("Use letters, digits and _, as in helpers.py:", name);
    if (taken.some((each) => each.toLowerCase() === name.toLowerCase())) return this.#askForName(`There is a ${name} already. Choose another name:`, name);
    return name;
  }

  #addFile() {
    const name = this.#askForName("The new file's name:", "helpers.py");
    if (name) this.put(name, "");
  }

  #renameFile() {
    const name = this.#askForName(`A new name for ${this.file}:`, this.file);
    if (!name) return;
    this.#add(name, this.editor.getValue());
    this.#replaceFileBy(name);
  }

  #deleteFile() {
    const other = [...this.#models.keys()].find((name) => name !== this.file);
    if (!other) return alert("A draft needs at least one file.");
    if (confirm(`Delete ${this.file} for good?`)) this.#replaceFileBy(other);
  }

  #replaceFileBy(name) {
    const old = this.#models.get(this.file);
    this.#models.delete(this.file);
    this.show(name);
    old.dispose();
    this.#changed();
  }
}

/** An error from a column to the end of its line. It covers at least one character. */
function markerAt(model, line, column, message) {
  const number = Math.min(line, model.getLineCount());
  const endColumn = model.getLineMaxColumn(number);
  const startColumn = Math.max(Math.min(column, endColumn - 1), model.getLineFirstNonWhitespaceColumn(number), 1);
  return { severity: monaco.MarkerSeverity.Error, message, startLineNumber: number, endLineNumber: number, startColumn, endColumn };
}
