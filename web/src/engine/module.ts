// The engine's WebAssembly module, which the page holds as gzipped Base85.

import init from "../../generated/engine.js";
import { fromBase85 } from "./base85";

/** Compiles the module for the workers, and starts a copy on this thread that answers the editor's questions. */
export async function loadModule(text: string): Promise<WebAssembly.Module> {
  const stream = new Blob([fromBase85(text)]).stream().pipeThrough(new DecompressionStream("gzip"));
  const module = await WebAssembly.compile(await new Response(stream).arrayBuffer());
  await init({ module_or_path: module });
  return module;
}
