// Reads the compressed parts of the page, which `tools/bundle.ts` writes into its elements as Base85.

import { fromBase85 } from "./base85";

export function readBytes(id: string): Uint8Array<ArrayBuffer> {
  return fromBase85(document.getElementById(id)?.textContent ?? "");
}

export function readGzipped(id: string): Response {
  return new Response(new Blob([readBytes(id)]).stream().pipeThrough(new DecompressionStream("gzip")));
}
