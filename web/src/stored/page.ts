// The playground and the one-file page are the same document. The page only has a scene in the element `#scene`.

import { toScene, type Scene } from "./scene";

// The loader has added the script that is now running, of which the document already holds a compressed copy.
document.currentScript?.remove();

/** The document as it arrived. This module is loaded before any other has changed it. */
const original = document.documentElement.cloneNode(true) as HTMLElement;

export function embeddedScene(): Scene | undefined {
  const stored: unknown = JSON.parse(original.querySelector("#scene")?.textContent ?? "null");
  return stored === null ? undefined : toScene(stored);
}

export function pageWith(scene: Scene): Blob {
  const page = original.cloneNode(true) as HTMLElement;
  // With every `<` escaped, no text of the scene can end its element or open a comment in it.
  page.querySelector("#scene")?.replaceChildren(JSON.stringify(scene).replaceAll("<", "\\u003c"));
  return new Blob(["<!doctype html>\n", page.outerHTML], { type: "text/html" });
}
