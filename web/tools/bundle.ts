// Puts the engine, the front end, the examples and the reference into one page, `dist/index.html`, and installs a copy as
// the player. `web/build` runs this once the engine is in `generated/`.

import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { Marked } from "marked";
import { toBase85 } from "../src/engine/base85";

const read = (path: string): string => readFileSync(path, "utf8");

function bundle(entry: string, constants: Record<string, unknown> = {}): string {
  const { outputFiles } = buildSync({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    format: "iife",
    target: ["chrome100", "firefox115", "safari16.4"],
    // The bindings that wasm-bindgen writes repeat a key for each imported function.
    logOverride: { "duplicate-object-key": "silent" },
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

const script = bundle("src/main.ts", { WORKER_SOURCE: bundle("src/engine/worker.ts"), EXAMPLES: examples() });
const parts: Record<string, string> = {
  script,
  hash: `sha256-${createHash("sha256").update(script).digest("base64")}`,
  style: bundle("src/style.css"),
  reference: reference(),
  engine: toBase85(gzipSync(readFileSync("generated/engine_bg.wasm"), { level: 9 })),
};
const page = read("src/index.html").replace(/{{(\w+)}}/g, (placeholder, name: string) => parts[name] ?? placeholder);

mkdirSync("dist", { recursive: true });
writeFileSync("dist/index.html", page);
const player = playerPath();
mkdirSync(dirname(player), { recursive: true });
copyFileSync("dist/index.html", `${player}.part`);
renameSync(`${player}.part`, player);
console.log(`Built web/dist/index.html (${(Buffer.byteLength(page) / 1e6).toFixed(2)} MB), and installed it as ${player}`);
