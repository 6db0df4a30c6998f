// The work that is saved in the browser. A draft's text is in localStorage, where a write is complete before a reload can
// interrupt it. Its files are in IndexedDB, which has room for them.

import { createStore, del, get, set, type UseStore } from "idb-keyval";
import { toScene, type Scene, type SceneFile } from "./scene";

const KEY_PREFIX = "simrun.draft.";

export interface Draft {
  id: string;
  name: string;
  /** In milliseconds since 1970. */
  savedAt: number;
}

interface StoredDraft extends Omit<Scene, "files"> {
  savedAt: number;
  hasFiles: boolean;
}

let store: UseStore | undefined;

function fileStore(): UseStore {
  return (store ??= createStore("simrun", "files"));
}

function read(id: string): StoredDraft | null {
  return JSON.parse(localStorage.getItem(KEY_PREFIX + id) ?? "null") as StoredDraft | null;
}

export function newDraftId(): string {
  return crypto.getRandomValues(new BigUint64Array(1)).join("");
}

/** Lists the latest first. A browser that forbids storage has none. */
export function listDrafts(): Draft[] {
  try {
    const ids = Object.keys(localStorage).filter((key) => key.startsWith(KEY_PREFIX)).map((key) => key.slice(KEY_PREFIX.length));
    const drafts = ids.flatMap((id) => {
      const stored = read(id);
      return stored ? [{ id, name: stored.name, savedAt: stored.savedAt }] : [];
    });
    return drafts.sort((a, b) => b.savedAt - a.savedAt);
  } catch {
    return [];
  }
}

export async function loadDraft(id: string): Promise<Scene> {
  const stored = read(id);
  if (!stored) throw new Error("it is not saved in this browser; to pass a scene on, use Share");
  const { version, name, script, set, seed, size } = stored;
  const files = stored.hasFiles ? await get<SceneFile[]>(id, fileStore()) : [];
  return toScene({ version, name, script, set, seed, size, files: files ?? [] });
}

export function hasDraft(id: string): boolean {
  return localStorage.getItem(KEY_PREFIX + id) !== null;
}

export function saveText(id: string, { files, ...rest }: Scene): void {
  const stored: StoredDraft = { ...rest, savedAt: Date.now(), hasFiles: files.length > 0 };
  localStorage.setItem(KEY_PREFIX + id, JSON.stringify(stored));
}

export function saveFiles(id: string, files: SceneFile[]): Promise<void> {
  return set(id, files, fileStore());
}

export async function deleteDraft(id: string): Promise<void> {
  localStorage.removeItem(KEY_PREFIX + id);
  await del(id, fileStore());
}

/** Calls back with the id of each draft that another tab changes. */
export function watchOtherTabs(onChange: (id: string) => void): void {
  addEventListener("storage", ({ key }) => {
    if (key?.startsWith(KEY_PREFIX)) onChange(key.slice(KEY_PREFIX.length));
  });
}
