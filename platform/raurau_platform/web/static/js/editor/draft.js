// The open draft. Each edit goes into the browser's storage at once, and to the arena a moment later.
import { context, get, post, send } from "./arena.js";
import { backupsOf, dropBackup, keepBackup } from "./backups.js";

const SAVE_AFTER_MS = 1000;
const RETRY_MS = 3000;

const randomName = () => [...crypto.getRandomValues(new Uint8Array(8))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

/** The backups that the arena would not take. A visitor's drafts are all such. */
export const localDrafts = () => [...backupsOf(null), ...(context.user ? backupsOf(context.user) : [])];

/** It fires "state" when `error` or `isSaved` may have changed, and "copied" if it has become a second draft. */
export class Draft extends EventTarget {
  #timer;
  #saving = Promise.resolve();
  #openedBackup;

  /** `base` is the revision that the arena has, and `data` the sizes of the files that cannot be edited. */
  constructor({ key = randomName(), name, files, data, data_from, base = 0, revision = base }) {
    super();
    Object.assign(this, { key, name, files, data, data_from, base, revision });
    Object.assign(this, { writer: randomName(), error: null, hasBackup: true });
  }

  /** From "starter", "example:NAME" or "version:ID". It is stored at its first edit. */
  static async from(source) {
    const { name, files, data } = await get(`/write/files/${encodeURIComponent(source)}`);
    return new Draft({ name, files, data, data_from: source });
  }

  static async open(key) {
    const backup = localDrafts().find((each) => each.key === key);
    if (backup) return Draft.resume(backup);
    const { revision, ...stored } = await get(`/write/files/draft:${encodeURIComponent(key)}`);
    return new Draft({ ...stored, key, data_from: `draft:${key}`, base: revision });
  }

  static resume(backup) {
    const draft = new Draft(backup);
    draft.#openedBackup = backup;
    draft.edit({});
    return draft;
  }

  get isSaved() {
    return this.revision === this.base;
  }

  /** What a run, a download or a submission needs. */
  get contents() {
    return { files: this.files, data_from: Object.keys(this.data).length ? this.data_from : "" };
  }

  /** Change its `name` or its `files`. */
  edit(changes) {
    Object.assign(this, changes, { revision: this.revision + 1 });
    this.hasBackup = keepBackup(this.#body);
    if (this.hasBackup && this.#openedBackup) dropBackup(this.#openedBackup);
    this.#saveIn(SAVE_AFTER_MS);
    this.dispatchEvent(new Event("state"));
  }

  /** Save now. It never fails: see `error`. */
  save() {
    return (this.#saving = this.#saving.then(() => this.#send()));
  }

  /** Whether another tab or machine has saved a newer revision, while this one has nothing to save. */
  async isStale() {
    if (!this.base || !this.isSaved) return false;
    const stored = await get(`/write/files/draft:${this.key}`).catch(() => null);
    return this.isSaved && stored?.revision > this.base;
  }

  async delete() {
    await this.save();
    if (this.base) await send("DELETE", `/write/drafts/${this.key}`, {});
    dropBackup(this);
    this.base = this.revision;
  }

  /** Add a `File` as data, or replace the one of its name. */
  addData(file) {
    const form = new FormData();
    form.set("file", file);
    return this.#changeData("POST", "", form);
  }

  removeData(name) {
    return this.#changeData("DELETE", `?${new URLSearchParams({ name })}`);
  }

  /** Data is too large for a backup, so it goes straight to the arena, which must have the draft first. */
  async #changeData(method, query, body) {
    if (!this.base) this.edit({});
    await this.save();
    if (!this.isSaved && this.error) throw this.error;
    const response = await send(method, `/write/drafts/${this.key}/data${query}`, body);
    this.edit(await response.json()); // a new revision, so that other tabs catch up
  }

  get #body() {
    const { key, name, files, data, data_from, writer, base, revision } = this;
    return { owner: context.user, key, name, files, data, data_from, writer, base, revision };
  }

  #saveIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), milliseconds);
  }

  async #send() {
    if (this.isSaved || !context.user) return;
    const sent = this.#body;
    try {
      this.#confirm(sent, await post("/write/drafts", sent));
    } catch (error) {
      this.error = error;
      if (error.isPassing || error.status === 401) this.#saveIn(RETRY_MS);
    }
    this.dispatchEvent(new Event("state"));
  }

  #confirm(sent, { key, name, revision }) {
    const editsSince = this.revision - sent.revision;
    dropBackup(this);
    Object.assign(this, { key, data_from: `draft:${key}`, base: revision, revision: revision + editsSince, error: null });
    if (key !== sent.key) {
      this.name = name;
      this.dispatchEvent(new Event("copied"));
    }
    if (editsSince) this.hasBackup = keepBackup(this.#body);
  }
}
