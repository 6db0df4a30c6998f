// The only script that the page holds as plain text. It unpacks the front end, `main.ts`, and runs it.

import { readGzipped } from "./packed";

async function load(): Promise<void> {
  const script = document.createElement("script");
  // The page's security policy names the hash of this text, and lets no other run.
  script.textContent = await readGzipped("front-end").text();
  document.body.append(script);
}

load().catch((cause) => {
  document.getElementById("alert")?.replaceChildren(`simrun cannot start in this browser: ${String(cause)}`);
});
