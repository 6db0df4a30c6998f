// The editor, the prompt, the files and the buttons that save.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { linkTo, ROOT, Site } from "./harness";

const site = new Site();
after(() => site.close());

const FALLBACK_LABEL = "Showing the last scene that ran without an error";

test("the editor highlights, completes and explains the words of the language", async () => {
  await site.visit(linkTo('// é 🎱\nlet b = ball(0.5); mass vol(b) = 2;\n'), async ({ page }) => {
    assert.deepEqual(await page.locator(".token-word").allTextContents(), ["ball", "mass", "vol"]);
    await page.locator(".token-word").first().hover();
    await page.locator(".cm-tooltip", { hasText: "ball(radius" }).waitFor();
    await page.locator(".cm-content").press("Control+End");
    await page.keyboard.type("limit spe");
    await page.getByRole("option", { name: "speed rota vol(" }).click();
    await page.locator(".cm-line", { hasText: "limit speed rota vol(" }).waitFor();
    await page.keyboard.press("Home");
    await page.keyboard.press("F1");
    await page.locator("#topic-help", { hasText: "handle.limit_speed_rota" }).waitFor();
    await page.getByLabel("Word to look up").fill("");
    await page.getByRole("heading", { name: "Symbolic constraints" }).waitFor();
  });
});

test("an error is marked at its place, while the last good scene plays on", async () => {
  await site.visit(linkTo('image(8, 8, "red"); interaction;'), async (tab) => {
    await tab.showsColor([255, 0, 0]);
    const mistakes = [['image(8, 8, "blue");\nlet s = "🎱"; bal(1);', "bal"], ["fn F2() { nothing }\ninteraction;", "nothing"], ["let = 3;", "="]];
    for (const [script = "", place = ""] of mistakes) {
      await tab.run(script);
      await tab.page.locator(".cm-lintRange-error", { hasText: new RegExp(`^${place}$`) }).waitFor();
      await tab.page.getByRole("alert").filter({ hasText: "scene.rhai:" }).waitFor();
      await tab.plays(5);
      await tab.showsColor([255, 0, 0]);
      await tab.page.getByText(FALLBACK_LABEL).waitFor();
    }
    await tab.run('image(8, 8, "blue");');
    await tab.showsColor([0, 0, 255]);
    assert.equal(await tab.page.locator(".cm-lintRange-error").count(), 0);
    assert.ok(await tab.page.getByText(FALLBACK_LABEL).isHidden());
  });
});

test("after an error in a later frame, the last good scene plays on from where it was", async () => {
  await site.visit(linkTo('image(8, 8, "red"); let n = 1; interaction;'), async (tab) => {
    await tab.plays(2);
    await tab.prompt("n = 7");
    for (const frame of [1, 30, 300]) {
      await tab.run(`image(8, 8, "blue");\nfn F2() { if frame == ${frame} { missing${frame} } }\ninteraction;`);
      await tab.page.locator(".cm-lintRange-error", { hasText: `missing${frame}` }).waitFor();
      await tab.page.getByText(FALLBACK_LABEL).waitFor();
      await tab.showsColor([255, 0, 0]);
      await tab.plays(5);
      await tab.prompt("`n is ${n}`");
      await tab.sees("n is 7");
    }
    await tab.click("Restart");
    await tab.prompt("`n is ${n}`");
    await tab.sees("n is 1");
    assert.ok(await tab.page.getByText(FALLBACK_LABEL).isVisible());
    assert.match((await tab.page.locator("#alert").textContent()) ?? "", /missing300/);
  });
});

test("a scene that was replaced before its error is not taken for a good one", async () => {
  const failsOnKey = (color: string) => `image(8, 8, "${color}"); fn F2() { if key("x") { ${color}_slip } } interaction;`;
  await site.visit(linkTo('image(8, 8, "red"); loop { run(1); }'), async (tab) => {
    await tab.showsColor([255, 0, 0]);
    await tab.run(failsOnKey("lime"));
    await tab.showsColor([0, 255, 0]);
    await tab.run(failsOnKey("blue"));
    await tab.showsColor([0, 0, 255]);
    await tab.prompt("a_slip_at_the_prompt");
    await tab.sees("a_slip_at_the_prompt");
    await tab.plays(5);
    assert.ok(await tab.page.getByText(FALLBACK_LABEL).isHidden());
    for (const color of [[0, 255, 0], [255, 0, 0]]) {
      await tab.page.locator("#picture").press("x");
      await tab.showsColor(color);
      await tab.page.getByText(FALLBACK_LABEL).waitFor();
      assert.match((await tab.page.locator("#alert").textContent()) ?? "", /blue_slip/);
    }
    await tab.click("Stop");
    while (tab.page.workers().length > 0) await tab.page.waitForTimeout(50);
  });
});

test("with no good scene before it, a scene pauses at its error", async () => {
  await site.visit(linkTo('image(8, 8, "blue"); fn F2() { if frame == 9 { missing } } interaction;'), async (tab) => {
    await tab.sees("missing");
    await tab.prompt("`at ${frame}`");
    await tab.sees("at 9");
    await tab.showsColor([0, 0, 255]);
    assert.ok(await tab.page.getByText(FALLBACK_LABEL).isHidden());
  });
});

test("the prompt runs lines between frames", async () => {
  await site.visit(linkTo('let sheet = image(8, 8, "red"); let n = 20; interaction;'), async (tab) => {
    await tab.plays(2);
    await tab.prompt("2 * n + 2");
    await tab.sees(/^42$/);
    await tab.prompt('display(image(8, 8, "lime"));');
    await tab.showsColor([0, 255, 0]);
    await tab.prompt("shet");
    await tab.sees("did you mean `sheet`");
    await tab.plays(5);
    await tab.click("Pause");
    await tab.prompt("let before = frame; run(3); `ran ${frame - before}`");
    await tab.sees("ran 3");
  });
});

test("every example opens and plays", async () => {
  const names = readdirSync(join(ROOT, "scripts")).map((name) => name.replace(".rhai", ""));
  await site.visit("", async (tab) => {
    for (const name of names) {
      await tab.click("Open");
      await tab.page.locator(`#examples a[href="#example=${name}"]`).click();
      await tab.page.waitForFunction((name) => document.title.startsWith(name), name);
      await tab.plays(3);
      assert.deepEqual(await tab.page.locator("#output :is(.error, .warning)").allTextContents(), [], name);
    }
  });
});

test("dropped files are read by the scene, and survive a reload", async () => {
  site.simrun("-e", 'save(image(4, 4, "blue"), "sky.png");');
  await site.visit(linkTo('import "tools" as tools; print(tools::ANSWER); image("sky.png");'), async (tab) => {
    await tab.sees('no module "tools"');
    await tab.drop({ "sky.png": site.read("sky.png"), "tools.rhai": "export const ANSWER = 42;" });
    await tab.showsColor([0, 0, 255]);
    await tab.page.reload();
    await tab.sees(/^42$/);
    await tab.showsColor([0, 0, 255]);
    await tab.drop({ "other.rhai": 'print("another scene");' });
    await tab.sees("another scene");
    assert.equal(await tab.page.getByLabel("Name of the scene").inputValue(), "other");
  });
});

test("it saves a picture, the traces and a GIF", async () => {
  const script = 'ball(1, #{ mass: 1 }); gravity(1); yes dynamic; fn F5() { trace("=n", frame * frame); } run(20); print("end");';
  site.write("scene.rhai", script);
  site.simrun("scene.rhai", "--csv", "traces.csv");
  await site.visit(linkTo(script), async (tab) => {
    await tab.sees("end");
    await tab.click("Share");
    assert.equal((await tab.download(/^Traces/)).bytes.toString(), site.read("traces.csv").toString());
    const picture = await tab.download(/^Picture/);
    site.write(picture.name, picture.bytes);
    assert.equal(site.simrun("-e", 'print(picture("scene.png").dim)'), "[1280, 720]\n");
    await tab.click("Close");
    await tab.click("Record GIF");
    await tab.click("Play");
    await tab.plays(6);
    await tab.click("Restart");
    await tab.clockShows(/frame 20$/);
    const film = await tab.download("Stop");
    site.write(film.name, film.bytes);
    assert.equal(site.simrun("-e", 'print(picture("scene.gif").dim)'), "[640, 360]\n");
    // Each frame of a GIF begins with a graphic control extension.
    assert.ok(film.bytes.toString("latin1").split("\x21\xf9\x04").length > 10);
  });
});
