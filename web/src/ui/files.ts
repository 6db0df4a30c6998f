// Takes the files that are dropped on the page or picked, and lists those of the scene.

import { fromBase64, toBase64 } from "../stored/bytes";
import { newScene, type Scene, type SceneFile } from "../stored/scene";
import { byId, make } from "./dom";

/** The same limit holds for `--out page.html`. */
const MAX_BYTES = 100_000_000;
const MAX_LISTED = 200;
const MAX_LABEL_LENGTH = 200;

export interface GivenFile {
  path: string;
  file: File;
}

/** Lists the files in a dropped file or folder, by their paths from the drop. */
async function filesIn(entry: FileSystemEntry): Promise<GivenFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: GivenFile[] = [];
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return found;
    found.push(...(await Promise.all(entries.filter(({ name }) => !name.startsWith(".")).map(filesIn))).flat());
  }
}

export function connectFileInput(receive: (files: Promise<GivenFile[]>) => void): void {
  const picker = byId<HTMLInputElement>("file-picker");
  const named = (file: File | null): GivenFile[] => (file ? [{ path: file.name, file }] : []);
  byId("add-files").onclick = () => picker.click();
  picker.onchange = () => {
    receive(Promise.resolve([...(picker.files ?? [])].flatMap(named)));
    picker.value = "";
  };
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    const listener = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      // The editor would paste the file's text, and the browser would leave the page for it.
      event.preventDefault();
      event.stopPropagation();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type !== "drop") return;
      const lists = [...event.dataTransfer.items].map((item) => {
        const entry = item.webkitGetAsEntry();
        return entry ? filesIn(entry) : Promise.resolve(named(item.getAsFile()));
      });
      receive(Promise.all(lists).then((all) => all.flat()));
    };
    addEventListener(type, listener, { capture: true });
  }
}

export interface Upload {
  /** A script that nothing imports. It is a new scene, and the files go with that one. */
  scene?: Scene;
  files: SceneFile[];
}

function checkSize(sizes: number[]): void {
  if (sizes.reduce((sum, size) => sum + size, 0) > MAX_BYTES) throw new Error("a scene's files can take at most 100 MB");
}

export async function readUpload(given: GivenFile[], current: Scene): Promise<Upload> {
  checkSize(given.map(({ file }) => file.size));
  const isScript = ({ path }: { path: string }): boolean => /\.rhai$/i.test(path);
  const stem = (path: string): string => path.replace(/^.*\//, "").replace(/\.rhai$/i, "");
  const scripts = await Promise.all(given.filter(isScript).map(async ({ path, file }) => ({ path, text: await file.text() })));
  const modules = current.files.filter(isScript).map(({ data }) => new TextDecoder().decode(fromBase64(data)));
  const texts = [current.script, ...modules, ...scripts.map(({ text }) => text)];
  const imported = texts.flatMap((text) => [...text.matchAll(/\bimport\s+"([^"]*)"/g)]).map(([, name = ""]) => stem(name));
  const main = scripts.find(({ path }) => !imported.includes(stem(path)));
  const folder = main?.path.replace(/[^/]*$/, "") ?? "";
  const pack = async ({ path, file }: GivenFile): Promise<SceneFile> => ({
    path: path.startsWith(folder) ? path.slice(folder.length) : path,
    data: await toBase64(file),
  });
  const files = await Promise.all(given.filter(({ path }) => path !== main?.path).map(pack));
  return { files, scene: main && newScene(main.path.slice(folder.length), main.text) };
}

/** A file replaces one of the same path. */
export function mergeFiles(held: SceneFile[], added: SceneFile[]): SceneFile[] {
  const merged = [...new Map([...held, ...added].map((file) => [file.path, file])).values()];
  checkSize(merged.map(({ data }) => (data.length * 3) / 4));
  return merged;
}

/** Lists the scene's files, and the options that came from a command line, each with a button that removes it. */
export function showAttachments({ files, set, seed, size }: Scene, onChange: (change: Partial<Scene>) => void): void {
  const chip = (label: string, without: () => Partial<Scene>): Node => {
    const text = label.slice(0, MAX_LABEL_LENGTH);
    const remove = (): void => {
      if (confirm(`Remove ${text} from this scene?`)) onChange(without());
    };
    return make("span", { className: "chip" }, text, make("button", { ariaLabel: `Remove ${text}`, onclick: remove }, "×"));
  };
  byId("files").replaceChildren(
    ...set.slice(0, MAX_LISTED).map((one) => chip(`--set ${one.join("=")}`, () => ({ set: set.filter((other) => other !== one) }))),
    ...(seed ? [chip(`--seed ${seed}`, () => ({ seed: undefined }))] : []),
    ...(size ? [chip(`--size ${size[0]}x${size[1]}`, () => ({ size: undefined }))] : []),
    ...files.slice(0, MAX_LISTED).map((one) => chip(one.path, () => ({ files: files.filter((other) => other !== one) }))),
    files.length > MAX_LISTED ? ` and ${files.length - MAX_LISTED} more` : "",
  );
}
