// Prints the errors and warnings that Khronos's validator finds in the glTF files that are named, one on each line.
const { readFileSync } = require("node:fs");
const { validateBytes } = require("gltf-validator");

const WARNING = 1;

for (const path of process.argv.slice(2)) {
  validateBytes(new Uint8Array(readFileSync(path)), { maxIssues: 0 }).then(({ issues }) => {
    for (const { code, pointer, message } of issues.messages.filter(({ severity }) => severity <= WARNING)) {
      console.log(`${path}: ${code} at ${pointer}: ${message}`);
    }
  });
}
