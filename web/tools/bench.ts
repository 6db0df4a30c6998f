// Measures the built page in headless Chromium, for docs/performance.md: `SIMRUN=../target/release/simrun npm run bench`.
// Names of examples may follow, to measure only those.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { linkTo, ROOT, Site, type Tab } from "../tests/harness";

const SIMULATED_FRAMES = 120;
const WARM_UP_SECONDS = 2;
const PLAYED_SECONDS = 4;
const TIMED_SECONDS = 3;

/** Runs in the page before its own script, and notes when each frame is painted. */
const NOTE_PAINTS = `
  window.paints = [];
  const paint = CanvasRenderingContext2D.prototype.putImageData;
  CanvasRenderingContext2D.prototype.putImageData = function (...args) { paints.push(performance.now()); paint.apply(this, args); };`;

interface Playing {
  firstFrameSeconds: number;
  shownPerSecond: number;
  simulatedPerSecond: number;
  size: string;
}

const site = new Site();

async function watch(tab: Tab, url: string): Promise<Playing> {
  const paints = (): Promise<number[]> => tab.page.evaluate<number[]>("paints");
  await tab.page.addInitScript(NOTE_PAINTS);
  await tab.page.goto(url);
  while ((await paints()).length === 0) await tab.page.waitForTimeout(100);
  await tab.page.waitForTimeout(WARM_UP_SECONDS * 1000);
  const [before, framesBefore, start] = [await paints(), await tab.frames(), performance.now()];
  await tab.page.waitForTimeout(PLAYED_SECONDS * 1000);
  const [shown, frames, end] = [(await paints()).slice(before.length), await tab.frames(), performance.now()];
  return {
    firstFrameSeconds: (before[0] ?? NaN) / 1000,
    shownPerSecond: (1000 * (shown.length - 1)) / ((shown.at(-1) ?? NaN) - (shown[0] ?? NaN)),
    simulatedPerSecond: (1000 * (frames - framesBefore)) / (end - start),
    size: await tab.page.evaluate<string>("picture.width + '×' + picture.height"),
  };
}

/** The milliseconds of one frame without drawing, in the command on one thread and in the page. */
async function simulationTimes(script: string): Promise<[number, number]> {
  // A browser optimises a function only after it has run for a while, so the best of several rounds counts.
  const timed = script.replace(
    /^interaction\([^]*/m,
    `let bench = #{ start: snapshot(), began: timestamp(), best: 1e9, rounds: 0 };
     while bench.rounds < 2 || bench.began.elapsed < ${TIMED_SECONDS} {
       restore(bench.start);
       let began = timestamp();
       simulate(${SIMULATED_FRAMES});
       bench.best = min(bench.best, began.elapsed * 1000 / ${SIMULATED_FRAMES});
       bench.rounds += 1;
     }
     print(\`took \${bench.best}\`);
     no dynamic;`,
  );
  const parse = (text: string): number => Number(/took (\S+)/.exec(text)?.[1]);
  site.write("timed.rhai", timed);
  let page = NaN;
  await site.visit(linkTo(timed), async (tab) => {
    await tab.sees("took");
    page = parse((await tab.printed()).join("\n"));
  });
  return [parse(site.simrun("timed.rhai", "--threads", "1")), page];
}

const chosen = process.argv.slice(2);
const names = chosen.length > 0 ? chosen : readdirSync(join(ROOT, "scripts")).map((name) => name.replace(".rhai", ""));
console.log("example | first frame, s | shown a second | simulated a second | drawn at | native ms | page ms | ratio");
for (const name of names) {
  site.simrun("--example", name, "--frames", "1", "--out", "page.html");
  const [native, page] = await simulationTimes(readFileSync(join(ROOT, `scripts/${name}.rhai`), "utf8"));
  await site.visit("about:blank", async (tab) => {
    const { firstFrameSeconds, shownPerSecond, simulatedPerSecond, size } = await watch(tab, site.fileUrl("page.html"));
    const playing = [firstFrameSeconds.toFixed(2), shownPerSecond.toFixed(0), simulatedPerSecond.toFixed(0), size];
    console.log([name, ...playing, native.toFixed(3), page.toFixed(3), (page / native).toFixed(2)].join(" | "));
  });
}
await site.close();
