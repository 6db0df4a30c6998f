// The engine's WebAssembly module. The page holds it compressed by Brotli, which saves nearly a third against gzip.
// Not all browsers offer scripts a decoder for that, so the page also holds one.

import initDecoder, { BrotliStreamResultCode, DecompressStream } from "brotli-dec-wasm/web";
import init from "../../generated/engine.js";
import { readBytes, readGzipped } from "../packed";

/** The decoder works in pieces, because a browser replaces WebAssembly by its optimised form only between calls. */
const INPUT_PIECE_BYTES = 1 << 16;
const OUTPUT_PIECE_BYTES = 1 << 19;

function decompressed(bytes: Uint8Array): ReadableStream<Uint8Array> {
  const decoder = new DecompressStream();
  let offset = 0;
  return new ReadableStream({
    pull(controller) {
      const result = decoder.decompress(bytes.subarray(offset, offset + INPUT_PIECE_BYTES), OUTPUT_PIECE_BYTES);
      offset += result.input_offset;
      controller.enqueue(result.buf);
      if (result.code === BrotliStreamResultCode.ResultSuccess) controller.close();
      if (result.code === BrotliStreamResultCode.NeedsMoreInput && offset === bytes.length) throw new Error("the page is incomplete");
      result.free();
    },
  });
}

/** Compiles the module for the workers, and starts a copy on this thread that answers the editor's questions. */
export async function loadModule(): Promise<WebAssembly.Module> {
  await initDecoder({ module_or_path: await readGzipped("decoder").arrayBuffer() });
  const response = new Response(decompressed(readBytes("engine")), { headers: { "content-type": "application/wasm" } });
  const module = await WebAssembly.compileStreaming(response);
  await init({ module_or_path: module });
  return module;
}
