// A page prints the same numbers as the command, and draws the same frames.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { linkTo, ROOT, Site } from "./harness";

const site = new Site();
after(() => site.close());

const REPORT = `
  print(random());
  for v in volumes() { print(\`\${v.position.x} \${v.position.y} \${v.position.z} \${v.speed.x} \${v.speed.y}\`); }
  print("the end");`;

async function assertAgreement(script: string) {
  site.write("scene.rhai", script);
  const printed = site.simrun("scene.rhai", "--seed", "5").trimEnd().split("\n");
  await site.visit(linkTo(script, { seed: "5" }), async (tab) => {
    await tab.sees("the end");
    assert.deepEqual(await tab.printed(), printed);
    assert.ok((await tab.download("Save last.png")).bytes.equals(site.read("last.png")), "the frames differ");
  });
}

for (const name of ["shapes", "wrecking_ball", "cloth", "jelly", "boats", "bead", "double_pendulum", "fountain", "ripples", "dissolve", "slingshot"]) {
  test(`the example ${name} agrees`, async () => {
    const script = readFileSync(join(ROOT, `scripts/${name}.rhai`), "utf8");
    await assertAgreement(script.replace(/^interaction\(\d+\);/m, 'record("last.png"); run(90);') + REPORT);
  });
}

test("arithmetic agrees to the last digit", async () => {
  await assertAgreement(`
    let functions = [|x| sin(x), |x| cos(x), |x| tan(x), |x| exp(x), |x| ln(x), |x| log(x), |x| log(x, 3.0), |x| sinh(x),
      |x| tanh(x), |x| atan(x), |x| atan(x, 2.0), |x| asin(x / 50), |x| x ** 1.7, |x| x ** 5, |x| hypot(x, 0.3), |x| x % 0.7, |x| noise(x, 1)];
    for f in functions {
      let text = "";
      for i in 0..300 { text += \`\${f.call(random() * 40)} \`; }
      print(text.sub_string(0, 9000));
    }
    print(1 << 40); print(timestamp().elapsed < 60);
    record("last.png"); image(32, 32, |x, y| rgb(sin(x), exp(-y / 9), (x / 32) ** 2.2)); run(1);
    ${REPORT}`);
});
