/** Runs the cases on a device, under plain Node: `check.js <device> [a pattern for their names]`. */
import { cases } from './index.js';

const [device, pattern = ''] = process.argv.slice(2);
const chosen = cases.filter(({ name }) => new RegExp(pattern).test(name));
if (!device || chosen.length === 0) throw new TypeError('Give a device, and perhaps a pattern that some cases match');

let failed = 0;
for (const { name, run } of chosen) {
  await run(device).catch((error: Error) => {
    failed++;
    console.log(`FAIL ${name}\n${error.message.replace(/^/gm, '    ')}`);
  });
}
console.log(`${chosen.length - failed} passed, ${failed} failed on ${device}`);
process.exitCode = failed > 0 ? 1 : 0;
