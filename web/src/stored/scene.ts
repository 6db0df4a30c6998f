// `Scene` is the stored format of pages, links and saved work. docs/browser.md describes it, and `src/page/scene.rs` has
// it for Rust. Whatever a release has written must open in every later one.

export const VERSION = 1;

export interface SceneFile {
  path: string;
  /** The file's bytes in Base64. */
  data: string;
}

export interface Scene {
  version: number;
  name: string;
  script: string;
  files: SceneFile[];
  set: [string, string][];
  seed?: string;
  size?: [number, number];
}

export function newScene(name: string, script: string): Scene {
  return { version: VERSION, name, script, files: [], set: [] };
}

export function stemOf(scene: Scene): string {
  return scene.name.replace(/\.rhai$/i, "");
}

/** Checks the fields that the page itself uses. The engine checks the others. */
export function toScene(stored: unknown): Scene {
  const scene = { files: [], set: [], ...(stored as object) } as Partial<Scene>;
  if (typeof scene.version === "number" && scene.version > VERSION) throw new Error("it was made by a newer simrun");
  const isFile = (file: Partial<SceneFile> | null): boolean => typeof file?.path === "string" && typeof file.data === "string";
  const hasFiles = Array.isArray(scene.files) && scene.files.every(isFile);
  const hasOptions = Array.isArray(scene.set) && scene.set.every(Array.isArray);
  if (scene.version !== VERSION || typeof scene.name !== "string" || typeof scene.script !== "string" || !hasFiles || !hasOptions) {
    throw new Error("it holds no scene");
  }
  return scene as Scene;
}
