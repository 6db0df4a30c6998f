// Drives the built page in headless Chromium, as a user would. `CHROMIUM` and `SIMRUN` name other programs than the
// `chromium` on the path and the debug build of simrun.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { deflateSync } from "node:zlib";
import { chromium, type Browser, type BrowserContextOptions, type Page } from "playwright-core";

export const ROOT = resolve(import.meta.dirname, "../..");
export const PLAYER = join(ROOT, "web/dist/index.html");
const SIMRUN = resolve(process.env.SIMRUN ?? join(ROOT, "target/debug/simrun"));

export function launch(): Promise<Browser> {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath.find((path) => existsSync(path)), args: ["--disable-gpu"] });
}

/** A browser, a server of the playground, and a folder in which simrun runs. */
export class Site {
  readonly folder = mkdtempSync(join(tmpdir(), "simrun-web-"));
  private readonly browser = launch();
  private readonly server = createServer((_, response) => {
    response.writeHead(200, { "content-type": "text/html" }).end(readFileSync(PLAYER));
  }).listen(0, "127.0.0.1");

  get url() {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/`;
  }

  async close() {
    await (await this.browser).close();
    this.server.close();
    rmSync(this.folder, { recursive: true });
  }

  write(name: string, content: string | Uint8Array) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), content);
  }

  read(name: string) {
    return readFileSync(join(this.folder, name));
  }

  fileUrl(name: string) {
    return pathToFileURL(join(this.folder, name)).href;
  }

  /** Runs the command with no screen, and returns what it printed. */
  simrun(...args: string[]) {
    const env = { ...process.env, SIMRUN_PLAYER: PLAYER, DISPLAY: undefined, WAYLAND_DISPLAY: undefined };
    return execFileSync(SIMRUN, args, { cwd: this.folder, env, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });
  }

  /** Opens an address in a fresh profile, which fails the work if the page throws. A fragment alone is the playground's. */
  async visit(address: string, work: (tab: Tab) => Promise<void>, options: BrowserContextOptions = {}) {
    const context = await (await this.browser).newContext({ viewport: { width: 1366, height: 768 }, ...options });
    const thrown: Error[] = [];
    context.on("weberror", (error) => thrown.push(error.error()));
    try {
      const tab = new Tab(await context.newPage());
      await tab.page.goto(new URL(address, this.url).href);
      if (address !== "about:blank") await tab.ready();
      await work(tab);
    } finally {
      await context.close();
    }
    if (thrown[0]) throw thrown[0];
  }
}

export function linkTo(script: string, more: object = {}) {
  return `#v1=${deflateSync(JSON.stringify({ version: 1, name: "scene.rhai", script, ...more })).toString("base64url")}`;
}

export class Tab {
  constructor(readonly page: Page) {}

  ready() {
    return this.page.locator("#clock", { hasNotText: "Loading" }).waitFor();
  }

  button(name: string) {
    return this.page.getByRole("button", { name, exact: true });
  }

  click(name: string) {
    return this.button(name).click();
  }

  /** Replaces the script, and presses Ctrl-Enter. */
  async run(script: string) {
    await this.page.locator(".cm-content").fill(script);
    await this.page.keyboard.press("Control+Enter");
  }

  async script() {
    return (await this.page.locator(".cm-line").allTextContents()).join("\n");
  }

  async prompt(code: string) {
    await this.page.getByLabel("Prompt").fill(code);
    await this.page.keyboard.press("Enter");
  }

  /** Waits until a line of the output has this text. */
  async sees(text: string | RegExp) {
    await this.page.locator("#output div:not(.input)", { hasText: text }).first().waitFor();
  }

  printed() {
    return this.page.locator("#output .print").allTextContents();
  }

  clockShows(text: string | RegExp) {
    return this.page.locator("#clock", { hasText: text }).waitFor();
  }

  async frames() {
    await this.clockShows("frame");
    return Number(/frame (\d+)/.exec((await this.page.locator("#clock").textContent()) ?? "")?.[1]);
  }

  /** Waits until this many more frames have run. */
  async plays(count: number) {
    const goal = (await this.frames()) + count;
    await this.page.waitForFunction((goal) => Number(document.getElementById("clock")?.textContent?.split("frame ")[1]) >= goal, goal);
  }

  /** Waits until the picture has this colour at its centre. */
  async showsColor(color: number[]) {
    await this.page.waitForFunction((color) => {
      const canvas = document.getElementById("picture") as HTMLCanvasElement;
      return canvas.getContext("2d")?.getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data.slice(0, 3).join() === color.join();
    }, color);
  }

  async download(button: string | RegExp) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.page.getByRole("button", { name: button }).click()]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }

  async drop(files: Record<string, string | Uint8Array>) {
    const entries = Object.entries(files).map(([name, content]) => [name, [...Buffer.from(content)]] as const);
    const dataTransfer = await this.page.evaluateHandle((entries) => {
      const transfer = new DataTransfer();
      for (const [name, bytes] of entries) transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    }, entries);
    await this.page.dispatchEvent(".cm-content", "drop", { dataTransfer });
  }
}
