// Links and saved work. The fixed link and draft of each version must open for ever.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { linkTo, Site, Tab } from "./harness";

const site = new Site();
after(() => site.close());

const VERSION_1_LINK = "#v1=eJw1ztFqwjAYhuFbCR8eKIaRajeXX3YgTIbCZLATsS0YbVwDJg1JcLDSC_I6vLGxgafvwcPb4aJDNK0DZRxOWQ1Ce64fQqMMOOIxGJ9AMNa3IbEStgRTkdk588G4NNzfrmzQWaIFGzOvgrLDEq4EZ9mo34_m4DiZs46gooNXqQHB3vlaJQXCbtt8H6ZrsXrbXA5uI1bL5dfH50K8v8YX9BVH1AlUFHDgmKD6L7oGQQoxy6ScPOazXEg5_Vs2PxpUPOU8f676XwdAQvI";
const VERSION_1_DRAFT = String.raw`{"version":1,"name":"old.rhai","script":"import \"m\" as m; print(m::A + param(\"n\", 1));","set":[["n","2"]],"savedAt":1,"hasFiles":true}`;

test("a link of version 1 opens, with its files and options", async () => {
  await site.visit(VERSION_1_LINK, async (tab) => {
    await tab.sees(/^é 42$/);
    await tab.click("Share");
    site.write("old.png", (await tab.download(/^Picture/)).bytes);
    assert.equal(site.simrun("-e", 'print(picture("old.png").dim)'), "[64, 48]\n");
  });
});

test("a draft of version 1 opens, with its files", async () => {
  await site.visit("", async (tab) => {
    await tab.page.evaluate(async (draft) => {
      localStorage.setItem("simrun.draft.7", draft);
      const opening = indexedDB.open("simrun");
      opening.onupgradeneeded = () => opening.result.createObjectStore("files").put([{ path: "m.rhai", data: btoa("export const A = 40;") }], "7");
      await new Promise((resolve) => opening.addEventListener("success", resolve));
    }, VERSION_1_DRAFT);
    await tab.page.reload();
    await tab.sees(/^42$/);
  });
});

test("a shared link opens the same script in another browser", async () => {
  const script = 'print("π ≈ 3 #&=% 🎱");';
  let link = "";
  await site.visit("", async (tab) => {
    await tab.run(script);
    await tab.click("Share");
    await tab.page.locator("#link-note", { hasText: "Nothing is uploaded" }).waitFor();
    link = await tab.page.getByLabel("Link", { exact: true }).inputValue();
  });
  await site.visit(link, async (tab) => {
    await tab.sees("π ≈ 3 #&=% 🎱");
    assert.equal(await tab.script(), script);
  });
});

test("work survives a reload, an example and a link", async () => {
  await site.visit("", async (tab) => {
    await tab.page.locator(".cm-content").fill("// my work, never run");
    await tab.page.reload();
    await tab.ready();
    assert.equal(await tab.script(), "// my work, never run");
    await tab.page.goto(`${site.url}#example=cradle`);
    await tab.page.locator(".cm-line", { hasText: "Newton's cradle" }).waitFor();
    await tab.page.goto(site.url + linkTo('print("theirs");', { name: "theirs.rhai" }));
    await tab.sees("theirs");
    await tab.run("// my change of theirs");
    await tab.click("Open");
    assert.deepEqual(await tab.page.locator(".draft strong").allTextContents(), ["theirs.rhai", "scene.rhai"]);
    await tab.page.getByRole("link", { name: /^scene\.rhai/ }).click();
    await tab.page.locator(".cm-line", { hasText: "my work, never run" }).waitFor();
  });
});

test("work that cannot be saved says so, and a deleted draft is saved whole at its next change", async () => {
  await site.visit("", async (tab) => {
    tab.page.on("dialog", (dialog) => void dialog.accept());
    await tab.drop({ "mine.rhai": 'import "m" as m; print(m::A);', "m.rhai": "export const A = 42;" });
    await tab.sees(/^42$/);
    await tab.click("Open");
    await tab.click("Delete mine.rhai");
    await tab.click("Close");
    await tab.run('import "m" as m; print(m::A + 1);');
    await tab.sees(/^43$/);
    await tab.page.reload();
    await tab.sees(/^43$/);
    await tab.page.evaluate("Storage.prototype.setItem = () => { throw new Error('it is full'); }; 0");
    await tab.run("print(44);");
    await tab.sees(/^44$/);
    await tab.page.getByRole("alert").filter({ hasText: "cannot save your work (it is full)" }).waitFor();
  });
});

test("two tabs on one draft keep the work of both", async () => {
  await site.visit("", async (first) => {
    await first.run("// begun");
    const second = new Tab(await first.page.context().newPage());
    await second.page.goto(first.page.url());
    await second.ready();
    await second.run('print("second");');
    await second.sees("second");
    await first.run("// first");
    const stored = await first.page.evaluate(() => Object.values(localStorage).join());
    assert.ok(stored.includes("// first") && stored.includes("second"), stored);
  });
});

test("a bad link says what is wrong with it", async () => {
  const links = [
    [linkTo("print(1);").slice(0, -9), "cut short"],
    ["#v2=abc", "newer simrun"],
    [linkTo(" ".repeat(50e6)), "more than 1 MB"],
    [linkTo("", { script: 5 }), "holds no scene"],
    [linkTo("", { size: [1e6, 1e6] }), "1000000"],
    ["#example=constructor", "there is no example"],
  ];
  for (const [link = "", cause] of links) {
    await site.visit(link, (tab) => tab.page.getByRole("alert").filter({ hasText: cause }).waitFor());
  }
});
