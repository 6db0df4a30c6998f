// Puts the engine, the front end, the examples and the reference into one page, `dist/index.html`, and installs a copy as
// the player. `web/build` runs this once the engine is in `generated/`.

import { createHash } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { brotliCompressSync, constants as zlib, gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { Marked } from "marked";
import { toBase85 } from "../src/base85";

const read = (path: string): string => readFileSync(path, "utf8");

function bundle(entry: string, constants: Record<string, unknown> = {}): string {
  const { outputFiles } = buildSync({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    format: "iife",
    target: ["chrome100", "firefox115", "safari16.4"],
    // The bindings that wasm-bindgen writes repeat a key for each imported function. The decoder's would look beside
    // `import.meta.url` for their module, but they are always given it.
    logOverride: { "duplicate-object-key": "silent", "empty-import-meta": "silent" },
    alias: { "simrun-host": "./src/engine/host.ts" },
    define: Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)])),
  });
  return outputFiles.map(({ text }) => text).join("");
}

function examples(): Record<string, string> {
  const names = readdirSync("../scripts").filter((name) => name.endsWith(".rhai")).sort();
  return Object.fromEntries(names.map((name) => [name.replace(/\.rhai$/, ""), read(`../scripts/${name}`)]));
}

/** The reference from its first section on. Its links would lead to pages of the manual that are not here. */
function reference(): string {
  const markdown = read("../docs/reference.md");
  const marked = new Marked({ renderer: { link: ({ text }) => text } });
  return marked.parse(markdown.slice(markdown.indexOf("\n## ")), { async: false });
}

/** Where the command looks for the player; see `src/cli/page/mod.rs`. */
function playerPath(): string {
  const { SIMRUN_PLAYER, LOCALAPPDATA, XDG_DATA_HOME } = process.env;
  const folders: Partial<Record<NodeJS.Platform, string>> = { win32: LOCALAPPDATA, darwin: join(homedir(), "Library/Application Support") };
  const data = folders[process.platform] ?? (XDG_DATA_HOME || join(homedir(), ".local/share"));
  const version = /^version = "(.*)"/m.exec(read("../Cargo.toml"))?.[1];
  return SIMRUN_PLAYER ?? join(data, "simrun", `player-${version}.html`);
}

/** This takes half a minute, so the result is kept until the engine is built again. */
function compressedEngine(): Buffer {
  const [source, kept] = ["generated/engine_bg.wasm", "generated/engine_bg.wasm.br"];
  if (!existsSync(kept) || statSync(kept).mtimeMs <= statSync(source).mtimeMs) {
    const params = { [zlib.BROTLI_PARAM_QUALITY]: zlib.BROTLI_MAX_QUALITY, [zlib.BROTLI_PARAM_LGWIN]: zlib.BROTLI_MAX_WINDOW_BITS };
    writeFileSync(`${kept}.part`, brotliCompressSync(readFileSync(source), { params }));
    renameSync(`${kept}.part`, kept);
  }
  return readFileSync(kept);
}

const gzipped = (content: string | Buffer): string => toBase85(gzipSync(content, { level: 9 }));

const loader = bundle("src/loader.ts");
const frontEnd = bundle("src/main.ts", { WORKER_SOURCE: bundle("src/engine/worker.ts"), EXAMPLES: examples(), REFERENCE: reference() });
const parts: Record<string, string> = {
  loader,
  hashes: [loader, frontEnd].map((script) => `'sha256-${createHash("sha256").update(script).digest("base64")}'`).join(" "),
  style: bundle("src/style.css"),
  frontEnd: gzipped(frontEnd),
  decoder: gzipped(readFileSync("node_modules/brotli-dec-wasm/pkg/brotli_dec_wasm_bg.wasm")),
  engine: toBase85(compressedEngine()),
};
const page = read("src/index.html").replace(/{{(\w+)}}/g, (placeholder, name: string) => parts[name] ?? placeholder);

mkdirSync("dist", { recursive: true });
writeFileSync("dist/index.html", page);
const player = playerPath();
mkdirSync(dirname(player), { recursive: true });
copyFileSync("dist/index.html", `${player}.part`);
renameSync(`${player}.part`, player);
console.log(`Built web/dist/index.html (${(Buffer.byteLength(page) / 1e6).toFixed(2)} MB), and installed it as ${player}`);
