// Whatever a script does, the page stays usable and the script reaches nothing outside it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { linkTo, ROOT, Site } from "./harness";

const site = new Site();
after(() => site.close());

test("Stop ends an endless loop, even one that prints or plays", async () => {
  await site.visit("", async (tab) => {
    for (const body of ["", "print(random());", "run(1);"]) {
      await tab.run(`print("looping"); loop { ${body} }`);
      await tab.sees(/looping|0\.\d/);
      await tab.click("Stop");
      await tab.clockShows("Stopped");
      while (tab.page.workers().length > 0) await tab.page.waitForTimeout(50);
    }
    await tab.run('print("alive");');
    await tab.sees("alive");
  });
});

test("a script that runs out of memory or stack gets a message, and the editor keeps its text", async () => {
  const scripts = [
    ['let s = "0123456789"; loop { s += s; }', "out of memory"],
    ["let all = []; loop { all.push(blob(900000)); }", "out of memory"],
    ["let a = []; a.pad(500000000, 0);", "a web page has no more"],
    ["fn down(n) { down(n + 1) } down(0);", "nested too deeply"],
  ];
  await site.visit("", async (tab) => {
    await tab.plays(1);
    for (const [script = "", message = ""] of scripts) {
      await tab.run(script);
      await tab.sees(message);
      assert.equal(await tab.script(), script);
      await tab.plays(2);
    }
  });
});

test("what needs ffmpeg says so", async () => {
  await site.visit(linkTo('cube(1); record("film.mp4"); run(2);'), (tab) => tab.sees("needs the program ffmpeg"));
});

test("a stranger's scene reads neither the network nor the user's other files", async () => {
  await site.visit("", async (tab) => {
    await tab.drop({ "mine.rhai": 'import "secret" as s; print(s::WORD);', "secret.rhai": 'export const WORD = "swordfish";' });
    await tab.sees("swordfish");
    const requests: string[] = [];
    tab.page.context().on("request", (request) => requests.push(request.url()));
    const attempts = ['import "secret" as s;', `image("${site.url}a.png");`, `mesh("${site.url}a.obj");`];
    const script = attempts.map((attempt) => `try { ${attempt} print("reached"); } catch { print("refused"); }`).join("");
    await tab.page.goto(site.url + linkTo(`${script} print(files("*"));`));
    await tab.sees("[]");
    assert.deepEqual(await tab.printed(), ["refused", "refused", "refused", "[]"]);
    assert.deepEqual(requests.filter((url) => !url.startsWith("blob:")), []);
    assert.equal(await tab.page.evaluate((url) => fetch(url).then(() => "fetched", () => "blocked"), site.url), "blocked");
  });
});

test("the engine imports only a clock, a pause and a way to the page", async () => {
  const module = await WebAssembly.compile(readFileSync(join(ROOT, "web/generated/engine_bg.wasm")));
  const names = WebAssembly.Module.imports(module).map(({ name }) => name.replace(/^__wbg_|_[0-9a-f]{16}$/g, ""));
  assert.deepEqual(names.filter((name) => !name.startsWith("__wbindgen")).sort(), ["notePanic", "now", "send", "sleep"]);
});
