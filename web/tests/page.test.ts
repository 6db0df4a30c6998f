// The one-file page that `simrun --out page.html` writes.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { linkTo, Site } from "./harness";

const site = new Site();
after(() => site.close());

const PHONE = { viewport: { width: 375, height: 667 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };
const TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

function pageOf(script: string, ...options: string[]) {
  site.write("scene.rhai", script);
  site.simrun("scene.rhai", "--out", "page.html", ...options);
  return site.fileUrl("page.html");
}

test("a page holds the modules, pictures and meshes of its scene, and asks the network for nothing", async () => {
  site.write("lesson/parts/planet.rhai", 'export const PULL = 1.62; fn rock() { mesh("rock.obj", #{ density: 6 }) }');
  site.write("lesson/parts/rock.obj", TETRAHEDRON);
  site.simrun("-e", 'save(image(4, 4, "red"), "lesson/tiles/1.png"); save(image(4, 4, "blue"), "late.png");');
  site.write(
    "lesson/scene.rhai",
    `import "parts/planet" as planet;
     print(\`\${planet::PULL} \${round(planet::rock().mass)} \${files("tiles/*.png")} \${param("n", 1)}\`);
     display(image(\`tiles/\${1}.png\`));
     fn on_key(name) { display(image("late.png")); }
     interaction;`,
  );
  site.simrun("lesson/scene.rhai", "--out", "sent/page.html", "--set", "n=7");
  for (const name of ["lesson", "late.png"]) rmSync(join(site.folder, name), { recursive: true });
  assert.ok(!site.read("sent/page.html").includes(site.folder));
  await site.visit(site.fileUrl("sent/page.html"), async (tab) => {
    const requests: string[] = [];
    tab.page.context().on("request", (request) => requests.push(request.url()));
    await tab.page.reload();
    await tab.sees('1.62 1.0 ["tiles/1.png"] 7');
    await tab.showsColor([255, 0, 0]);
    await tab.page.keyboard.press("x");
    await tab.showsColor([0, 0, 255]);
    assert.deepEqual(requests.filter((url) => !/^(blob|data):/.test(url)), [site.fileUrl("sent/page.html")]);
  }, { offline: true });
});

test("a page without assets is under 6 MB", () => {
  pageOf("ball(1);");
  assert.ok(site.read("page.html").length < 6e6);
});

test("a script's text stays text", async () => {
  const text = "</script><img src=x onerror=alert(1)><!--<script> $& {{engine}} \u2028";
  const script = `print("${text}"); param("<b>", 1, #{ min: 0, max: 2 });`;
  await site.visit(pageOf(script), async (tab) => {
    await tab.sees("</script>");
    assert.deepEqual(await tab.printed(), [text]);
    await tab.page.getByRole("slider", { name: "<b>" }).waitFor();
    assert.equal(await tab.page.locator("body img[src], body b").count(), 0);
    await tab.click("Share");
    site.write("copy.html", (await tab.download(/^Page/)).bytes);
  });
  await site.visit(site.fileUrl("copy.html"), async (tab) => {
    await tab.sees("</script>");
    assert.deepEqual(await tab.printed(), [text]);
  });
});

test("pause, step and restart work, and the script can be edited", async () => {
  await site.visit(pageOf('print("begun"); cube(1); interaction;'), async (tab) => {
    await tab.plays(40);
    await tab.click("Pause");
    await tab.button("Play").waitFor();
    const paused = await tab.frames();
    await tab.click("Step");
    await tab.click("Step");
    await tab.clockShows(new RegExp(`frame ${paused + 2}$`));
    await tab.click("Restart");
    await tab.clockShows(/frame 0$/);
    await tab.click("Step");
    await tab.clockShows(/frame 1$/);
    await tab.sees("begun");
    assert.deepEqual(await tab.printed(), ["begun"]);
    await tab.click("Edit");
    await tab.run('print("edited");');
    await tab.sees("edited");
    await tab.page.reload();
    await tab.sees("edited");
  });
});

test("a slider acts at once if frames read it, and otherwise by a restart", async () => {
  const script = `
    print(\`count \${param("count", 2, #{ min: 1, max: 9 })}\`);
    let seen = param("wind", 0.5, #{ min: 0, max: 1 });
    fn F2() { if param("wind") != seen { seen = param("wind"); print(\`wind \${seen} after \${frame > 0}\`); } }
    interaction;`;
  await site.visit(pageOf(script), async (tab) => {
    await tab.plays(2);
    await tab.page.getByRole("slider", { name: "wind" }).fill("0.75");
    await tab.sees("wind 0.75 after true");
    await tab.page.getByRole("slider", { name: "count" }).press("ArrowRight");
    await tab.sees("count 3");
    await tab.plays(2);
    assert.equal(await tab.page.getByRole("slider", { name: "wind" }).inputValue(), "0.75");
  });
});

test("keys and the mouse reach the scene", async () => {
  const script = `
    let b = ball(0.5, #{ mass: 1 }); yes dynamic;
    fn F3() { if key("left") { print("left"); } if b.position.x > 0.2 { print("pulled"); stop(); } }
    interaction;`;
  await site.visit(pageOf(script), async (tab) => {
    await tab.plays(2);
    await tab.page.keyboard.press("ArrowLeft");
    await tab.sees("left");
    await tab.page.locator("#picture").hover();
    await tab.page.mouse.down();
    await tab.page.mouse.move(1100, 330, { steps: 5 });
    await tab.sees("pulled");
  });
});

test("a page fits a phone, and takes touch", async () => {
  const script = `
    image(64, 36, "teal"); param("a rather long name of a parameter", 1, #{ min: 0, max: 5 });
    fn F2() { if mouse.pressed { print(\`touched \${round(mouse.x / 16)}\`); } if key("space") { print("jump"); } }
    interaction;`;
  await site.visit(pageOf(script), async (tab) => {
    await tab.showsColor([0, 128, 128]);
    await tab.page.locator("#picture").tap();
    await tab.sees("touched 2");
    await tab.button("space").tap();
    await tab.sees("jump");
    const fits = () => tab.page.evaluate(() => document.documentElement.scrollWidth <= 375);
    assert.ok(await fits());
    await tab.click("Edit");
    assert.ok(await fits());
  }, PHONE);
});

test("a function that calls itself runs all its frames, and Esc cuts no run short", async () => {
  await site.visit(linkTo('fn nest(n) { if n > 0 { nest(n - 1); } run(10) } nest(2); run(60); print(`ran ${frame}`);'), async (tab) => {
    await tab.plays(1);
    await tab.page.keyboard.press("Escape");
    await tab.sees("ran");
    assert.deepEqual(await tab.printed(), ["ran 90"]);
  });
});

test("the script waits at run and interaction, wherever they stand", async () => {
  const script = `
    run(3); print(\`a \${frame}\`);
    for i in 0..2 { run(2); print(\`b \${frame}\`); }
    fn F3() { if frame == 11 { stop(); } }
    if true { interaction; } print(\`c \${frame}\`);
    fn main() { run(1); print(\`d \${frame}\`); interaction(1); }
    ${["a", "b", "c", "d", "e", "f"].map((name) => `fn unused_${name}() { 0 }`).join(" ")}
    main(); print("e");`;
  await site.visit(linkTo(script), async (tab) => {
    await tab.sees("d 13");
    await tab.plays(5);
    assert.deepEqual(await tab.printed(), ["a 3", "b 5", "b 7", "c 12", "d 13"]);
    await tab.click("Continue");
    await tab.sees(/^e$/);
    await tab.button("Play").waitFor();
  });
});
